import { expect, test } from "vitest";
import { openTestApp } from "../../test/support/test-app.ts";
import { PERSON } from "../contract/authority.ts";

const files = { desk: { "tickets.csv": "id,title\n1,Login\n9007199254740993,Invoice\n3,Typo\n" } };
const writtenAt = "2026-01-01T00:00:00.000Z";
const triage = {
  name: "triage",
  table: "desk.tickets",
  key: "id",
  rowsThen: 2,
  rows: [
    { id: 1, rank: 2, urgent: false },
    { id: "9007199254740993", rank: 1, urgent: true, 'why "so"': "Money" },
  ],
};
const notes = { writtenAt, tables: [triage, { ...triage, name: "unused", rows: [] }] };
const JOINED = "SELECT title, n.* FROM desk.tickets JOIN notes.triage n USING (id) ORDER BY rank";

async function open() {
  const opened = await openTestApp({ files });
  const read = (sql, context = {}) =>
    opened.app.gate.read({ caller: PERSON, notes, ...context }, { handle: "sql", args: { sql } });
  return { ...opened, read };
}

test("a note joins as a table, is labelled as the model's, and is no source", async () => {
  const { value } = await (await open()).read(JOINED);
  expect(value.rows).toEqual([
    { title: "Invoice", id: "9007199254740993", rank: 1, urgent: true, 'why "so"': "Money" },
    { title: "Login", id: "1", rank: 2, urgent: false, 'why "so"': null },
  ]);
  expect(value.columns.map(({ byModel }) => byModel)).toEqual([undefined, true, true, true, true]);
  expect(value.sources).toMatchObject([{ source: "desk", table: "tickets" }]);
  expect(value.notes).toEqual([{ name: "triage", table: "desk.tickets", writtenAt, arrived: 1 }]);
});

test("a note alone is as old as its writing, and outlives its table", async () => {
  const { read, call } = await open();
  await call("disconnect", { slug: "desk" });
  expect((await read("SELECT count(*) AS n FROM notes.triage")).value).toMatchObject({
    rows: [{ n: 2 }],
    state: "cached",
    asOf: writtenAt,
    sources: [],
    notes: [{ arrived: null }],
  });
});

test("notes exist only for their own read, and only for a caller who may read what they judge", async () => {
  const { read } = await open();
  expect((await read(JOINED)).ok).toBe(true);
  expect((await read(JOINED, { notes: undefined })).problem.message).toContain("no such table: notes.triage");
  expect((await read("SELECT * FROM notes.triage", { caller: { name: "guest" } })).problem.message).toContain(
    "no such table",
  );
  expect((await read("SELECT * FROM notes.triag")).problem.hint).toContain('Did you mean "notes.triage"');
});

test("the verbs find a screen's notes by its id", async () => {
  const { app, call } = await open();
  const { id: surface } = app.surfaces.add({ title: "Triage", lang: "", sources: [], warnings: [], notes }, PERSON);
  const sql = "SELECT urgent, count(*) AS n FROM desk.tickets JOIN notes.triage USING (id) GROUP BY 1 ORDER BY 1 DESC";
  const { rows, binding } = await call("read", { handle: "sql", args: { sql }, surface });
  const drilled = await call("drill", { binding, row: rows[0], surface });
  expect((await call("sql", { sql: drilled.sql, params: drilled.params, surface })).rows).toMatchObject([
    { title: "Invoice" },
  ]);
});
