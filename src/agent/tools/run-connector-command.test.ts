import { expect, test } from "vitest";
import { scriptedModel, call as tool } from "../../../test/support/scripted-model.ts";
import { openTestApp } from "../../../test/support/test-app.ts";

const rows = Array.from({ length: 37 }, (_, i) => `${i + 1},paid,${100 * i},${i % 2 ? "USD" : "JPY"}`);
const files = {
  shop: {
    "orders.csv": `id,status,amount_cents,currency\n${rows.join("\n")}\n`,
    "items.csv": "order_id,sku\n2,a\n2,b\n",
  },
  hr: { "staff.csv": "name,status\nKim,away\n" },
};
const read = (sql, more = {}) => tool("RunConnectorCommand", { connector: "shop", request: "a look", sql, ...more });

async function open(replies) {
  const model = await scriptedModel([...replies, { text: "Done." }, { text: "Done." }]);
  const app = await openTestApp({ files, env: model.env });
  await app.call("settings.set", { limits: { sqlSeconds: 100 } });
  const seen = (request) => JSON.parse(model.requests[request].body.messages.at(-1).content);
  const define = (slug, term, meaning) => app.call("definitions.set", { slug, term, meaning });
  return { ...app, model, seen, define };
}

test("the model is told the extent in words, and not its own SQL again, which the thread keeps", async () => {
  const sql = "SELECT id FROM shop.orders";
  const { call, model, seen } = await open([read(sql), read(`${sql} LIMIT 5`), read(sql, { args: { limit: 30 } })]);
  const { thread } = await call("ask", { text: "Orders?" });

  expect(Object.keys(seen(1).operations[0])).toEqual([
    "tables",
    "state",
    "asOf",
    "total",
    "note",
    "columns",
    "untrustedRows",
  ]);
  expect([1, 2, 3].map((request) => seen(request).operations[0].note)).toEqual([
    "You see 20 of 37 rows. A Query with this binding gets all 37.",
    "The SQL's own LIMIT was reached, so more rows than total may match.",
    "You see 20 of 37 rows. A Query with this binding gets only 30 of them, so count and add up in SQL.",
  ]);
  const { parts } = (await call("threads.show", { id: thread })).messages[1];
  expect(parts.find(({ output }) => output).output.operations[0].binding).toEqual({ handle: "sql", args: { sql } });

  await call("ask", { text: "And?", thread });
  const results = model.requests.at(-1).body.messages.filter(({ role }) => role === "tool");
  expect(results.map(({ content }) => content.includes(sql))).toEqual([false, false, false]);
});

test("the model sees how a join matched, its warnings, and what to do with each format", async () => {
  const { call, seen } = await open([
    read("SELECT currency, sum(amount_cents) AS spent FROM shop.orders JOIN shop.items ON order_id = id GROUP BY 1"),
  ]);
  await call("ask", { text: "Spent?" });
  expect(seen(1)).toMatchObject({
    operations: [
      {
        columns: ["currency text", "spent integer (minor:@currency)"],
        joins: ["Before any filter, 2 of 2 shop.items rows match shop.orders on order_id = id"],
        warnings: [{ code: "join_multiplies" }],
      },
    ],
    formats: { "minor:@currency": expect.stringContaining('major(x, "currency")') },
  });
});

test("a read brings the definitions that bear on it, the asked one first, within a bound", async () => {
  const { call, seen, define } = await open([read("SELECT count(*) FROM shop.orders", { request: "best sellers" })]);
  await define("shop", "best seller", "whatever sold most");
  await define("shop", "revenue", "amount_cents where status is paid");
  await define("shop", "bundle", "a sku that starts with b");
  await define("hr", "absent", "status is away");
  for (let i = 0; i < 10; i++) await define("shop", `rule ${i}`, `about orders ${"x".repeat(400)}`);
  await call("ask", { text: "Best sellers?" });

  const definitions = seen(1).definitionsInThePersonsOwnWords;
  expect(definitions[0]).toEqual({ source: "shop", term: "best seller", meaning: "whatever sold most" });
  const terms = definitions.map(({ term }) => term);
  expect(terms.filter((term) => !term.startsWith("rule"))).toEqual(["best seller", "revenue"]);
  expect(JSON.stringify(definitions).length).toBeLessThan(2_500);
});

test("the inner loop knows its own source's definitions, formats and credit before it reads", async () => {
  const { app, call, model, seen, define, file } = await open([
    tool("RunConnectorCommand", { connector: "till", request: "takings of the absent" }),
    tool("sql", { sql: "SELECT * FROM till.days", final: true }),
  ]);
  await app.sources.connect({
    path: file("days.csv", "cash_cents\n5\n"),
    name: "till",
    credit: "A cash register's log",
  });
  await define("till", "takings", "cash before refunds");
  await define("hr", "absent", "status is away");
  await call("ask", { text: "Takings?" });

  const [{ content }] = model.requests[1].body.messages;
  expect(content).toMatch(/A cash register's log.*minor units.*cash before refunds/);
  expect(content).not.toContain("status is away");
  expect(seen(2).about).toEqual({ till: "A cash register's log" });
});
