import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scriptedModel, call as tool } from "../../../test/support/scripted-model.ts";
import { openTestApp } from "../../../test/support/test-app.ts";

const files = {
  shop: { "orders.csv": "id,customer,day\n1,7,2026-03-01\n2,8,2026-04-01\n" },
  desk: { "tickets.csv": "id,customer\n1,7\n" },
};
const query = (name, sql, params = "{}") => `${name} = Query("sql", {sql: "${sql}", params: ${params}}, {rows: []})`;
const ORDERS = query("a", "SELECT count(*) AS n, min(customer) AS first FROM shop.orders");
const TICKETS = query("b", "SELECT count(*) AS n FROM desk.tickets");
const SIDE_BY_SIDE = `root = Stack([Metric("Orders", a.rows[0].n), Metric("Tickets", b.rows[0].n)])\n${ORDERS}\n${TICKETS}`;

async function open(options = {}) {
  const app = await openTestApp({ files, ...options });
  return {
    ...app,
    warned: async (lang, save = undefined) =>
      (await app.call("compose", { lang, save })).warnings.map(({ code }) => code),
  };
}

test("sources that nothing relates are warned of; a join, an expression or an argument relates them", async () => {
  const { warned } = await open();
  expect(await warned(SIDE_BY_SIDE)).toEqual(["no_synthesis"]);
  expect(await warned(SIDE_BY_SIDE.replace("b.rows[0].n", "b.rows[0].n / a.rows[0].n"))).toEqual([]);
  expect(await warned(SIDE_BY_SIDE.replace("desk.tickets", "desk.tickets JOIN shop.orders USING (customer)"))).toEqual(
    [],
  );
  expect(
    await warned(
      SIDE_BY_SIDE.replace(
        TICKETS,
        query("b", "SELECT count(*) AS n FROM desk.tickets WHERE customer = :c", "{c: a.rows[0].first}"),
      ),
    ),
  ).toEqual([]);
});

test("the agent gets one try to relate its sources, which counts as no refusal", async () => {
  const read = (connector, table) => ({
    name: "RunConnectorCommand",
    input: { connector, request: table, handle: `${connector}_${table}` },
  });
  const compose = tool("ComposeUI", { title: "Both", lang: SIDE_BY_SIDE }, "Here.");
  const model = await scriptedModel([{ calls: [read("shop", "orders"), read("desk", "tickets")] }, compose, compose]);
  const { call } = await open({ env: model.env });
  const answer = await call("ask", { text: "Orders and tickets" });
  expect(JSON.parse(model.requests[2].body.messages.at(-1).content).error).toMatchObject({
    code: "sent_back",
    message: expect.stringContaining("side by side"),
  });
  expect(answer).toMatchObject({
    verdict: "emitted",
    account: { refusals: 0 },
    surface: { warnings: [{ code: "no_synthesis" }] },
  });
});

test("a fixed date is warned of in a saved app, unless the reader can change it", async () => {
  const { warned } = await open();
  const since = (value, more = "") =>
    `root = Stack([Metric("Orders", q.rows[0].n)${more}])\n${query("q", "SELECT count(*) AS n FROM shop.orders WHERE day > :d", `{d: ${value}}`)}`;
  expect(await warned(since('"2026-03-15"'))).toEqual([]);
  expect(await warned(since('"2026-03-15"'), "since")).toEqual(["fixed_date"]);
  expect(await warned(since("null").replace(":d", "'2026-03-15'"), "since")).toEqual(["fixed_date"]);
  expect(
    await warned(`$from = "2026-03-15"\n${since("$from", ', DatePicker("from", "single", null, $from)')}`, "since"),
  ).toEqual([]);
});

test("a number that is per hundred already is warned of when shown as a percentage", async () => {
  const { warned } = await open();
  const share = (factor) =>
    `root = Metric("Share", q.rows[0].share, "percent")\n${query("q", `SELECT ${factor} * avg(customer = 7) AS share FROM shop.orders`)}`;
  expect([await warned(share(100)), await warned(share(1))]).toEqual([["percent_scale"], []]);
});

test("a screen with no Query, an idle field, an unused part and a stale source are each named", async () => {
  const { warned, folder } = await open();
  expect(await warned('root = Stack([Input("name")])\nlost = Tag("x")')).toEqual(["no_query", "idle_field", "unused"]);
  writeFileSync(join(folder, "shop/orders.csv"), Buffer.from([0x61, 0x0a, 0xff, 0xfa]));
  expect(await warned(`root = Metric("Orders", a.rows[0].n)\n${ORDERS}`)).toEqual(["failing_source"]);
});
