import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scriptedModel, call as tool } from "../../test/support/scripted-model.ts";
import { openTestApp } from "../../test/support/test-app.ts";

const files = { desk: { "tickets.csv": "id,subject\n1,Refund\n2,Login\n" } };
const READ = tool("RunConnectorCommand", { connector: "desk", request: "tickets", handle: "desk_tickets" });
const BOUND = 'root = Metric("Tickets", q.total)\nq = Query("desk_tickets", {}, {rows: []})';
const compose = (lang, more = {}) => tool("ComposeUI", { title: "Tickets", lang, ...more }, "All done, and painted.");
const SEEN = { drawn: true, queries: [{ name: "q", state: "cached", rows: 2 }], errors: [] };

async function open(replies) {
  const model = await scriptedModel(replies);
  const app = await openTestApp({ files, env: model.env });
  const endOf = async ({ thread }) => (await app.call("threads.show", { id: thread })).messages.at(-1).metadata;
  return { ...app, model, endOf };
}

test("emitted, painted, paint failed and no proof owed are told apart by the ledger alone", async () => {
  const { call, endOf } = await open([READ, compose(BOUND), compose('root = TextContent("Happy holidays")')]);
  const answer = await call("ask", { text: "Tickets?" });
  const paint = (report) => call("paint", { surface: answer.surface.id, ...SEEN, ...report });
  expect(await endOf(answer)).toMatchObject({ verdict: "emitted", account: { loaded: ["desk.tickets"], staged: 0 } });

  for (const failure of [
    { drawn: false },
    { queries: [] },
    { errors: ["It threw."] },
    { queries: [{ name: "q", state: "failed", error: "Gone." }] },
  ]) {
    expect((await paint(failure)).verdict).toBe("paint_failed");
  }
  expect(await endOf(answer)).toMatchObject({
    verdict: "paint_failed",
    account: { paintFault: "The query q failed: Gone." },
  });
  await paint({});
  await paint({});
  expect((await endOf(answer)).verdict).toBe("painted");
  expect(
    (await call("activity")).receipts.filter(({ action, outcome }) => action === "paint" && outcome === "ok"),
  ).toHaveLength(1);
  expect((await call("ask", { text: "A card" })).verdict).toBe("static");
});

test("a paint failure that comes after its turn reaches the model with the next ask", async () => {
  const { call, model } = await open([READ, compose(BOUND), { text: "Sorry." }]);
  const { surface, thread } = await call("ask", { text: "Tickets?" });
  await call("paint", { surface: surface.id, ...SEEN, errors: ["Metric threw."] });
  await call("ask", { text: "I see nothing", thread });
  expect(model.requests[2].body.messages.at(-1).content).toContain("Metric threw.");
});

test("a screen over a source that the turn did not read is refused, whatever earlier turns read", async () => {
  const { call, model } = await open([READ, { text: "Two." }, compose(BOUND), READ, compose(BOUND)]);
  const { thread } = await call("ask", { text: "How many?" });
  expect(await call("ask", { text: "Show me", thread })).toMatchObject({
    verdict: "emitted",
    account: { refusals: 1 },
  });
  expect(model.requests[3].body.messages.at(-1).content).toContain("binding_drift");
});

test("notes stay with their surface and its patches, labelled, and count the rows that came later", async () => {
  const sql = "SELECT subject, why FROM desk.tickets JOIN notes.triage USING (id)";
  const notes = [{ name: "triage", table: "desk.tickets", key: "id", rows: [{ id: 2, why: "Locked out" }] }];
  const lang = `root = Table([Col("Why", q.rows.why)])\nq = Query("sql", {sql: "${sql}"}, {rows: []})`;
  const { call, folder } = await open([
    READ,
    compose(lang, { notes, app: "triage" }),
    compose('root = Table([Col("Reason", q.rows.why)])', { baseVersion: 1 }),
  ]);
  await call("ask", { text: "Triage" });
  appendFileSync(join(folder, "desk/tickets.csv"), "3,Invoice\n");
  const { surface } = await call("ask", { text: "Call it Reason", app: "triage" });

  const result = await call("read", { handle: "sql", args: { sql }, surface: surface.id });
  expect(result).toMatchObject({
    rows: [{ subject: "Login", why: "Locked out" }],
    notes: [{ name: "triage", arrived: 1 }],
  });
  expect(result.columns.map(({ byModel = false }) => byModel)).toEqual([false, true]);
  expect((await call("sql", { sql })).ok).toBe(false);
});
