import { chmodSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { rowWrites } from "../../../test/support/row-writes.ts";
import { openTestApp } from "../../../test/support/test-app.ts";
import { PERSON } from "../../contract/authority.ts";
import { approvalLines } from "../../doors/cli/print-approval.ts";
import { sqliteKind } from "./kind.ts";

const TASKS = `CREATE TABLE tasks (id INTEGER PRIMARY KEY, title TEXT NOT NULL UNIQUE, done BOOLEAN NOT NULL DEFAULT 0);
  INSERT INTO tasks VALUES (1, 'first', 0), (2, 'second', 0);`;
const UNTOUCHED = [
  [1, "first", 0],
  [2, "second", 0],
];

/** `db` is another program's connection to the file. */
async function writable(sql: string) {
  const app = await openTestApp();
  const db = new Database(join(app.folder, "own.db"));
  onTestFinished(() => void db.close());
  db.exec(sql);
  expect((await app.call("connect", { path: db.name, name: "s", writable: true })).error).toBeUndefined();
  const held = (from: string) => db.prepare(`SELECT * FROM ${from}`).raw().all();
  return { ...app, ...rowWrites(app.call), db, held };
}

test.each(["delete", "wal"])("a row is added, changed and deleted, and the next read shows it (%s)", async (mode) => {
  const { call, stage, approve, write, db, held } = await writable(`PRAGMA journal_mode = ${mode}; ${TASKS}`);
  const read = async () => (await call("read", { handle: "s_tasks", args: { where: { id: 3 } } })).rows;
  const title = "it's'); DROP TABLE tasks; --";

  const staged = await stage("s_tasks_insert", { values: { title } });
  expect(staged.payload).toEqual({
    type: "sql",
    database: db.name,
    sql: 'INSERT INTO "tasks" ("title") VALUES (?) RETURNING "id"',
    params: [title],
  });
  expect(held("tasks")).toEqual(UNTOUCHED);
  const row = { id: 3, title, done: false };
  expect((await approve(staged)).approval).toMatchObject({ state: "verified", proof: "read_back", after: row });
  expect((await approve(staged)).error.code).toBe("conflict");
  expect(await read()).toEqual([row]);

  expect(await write("s_tasks_update", { key: { id: "3" }, values: { done: "true" } })).toMatchObject({
    state: "verified",
    before: row,
    changes: [{ field: "done", before: false, after: true }],
  });
  expect(await read()).toEqual([{ ...row, done: true }]);
  expect(held("tasks")).toEqual([...UNTOUCHED, [3, title, 1]]);

  expect(await write("s_tasks_delete", { key: { id: 3 } })).toMatchObject({ state: "verified", risk: "destructive" });
  expect(await read()).toEqual([]);
  expect(held("tasks")).toEqual(UNTOUCHED);
  expect(db.pragma("journal_mode", { simple: true })).toBe(mode);
});

test("the next read shows a write although the file's size and times do not", async () => {
  const fingerprint = vi.spyOn(sqliteKind, "fingerprint").mockReturnValue("within one tick of a coarse clock");
  onTestFinished(() => fingerprint.mockRestore());
  const { call, write } = await writable(TASKS);
  await write("s_tasks_update", { key: { id: 2 }, values: { done: true } });
  expect((await call("sql", { sql: "SELECT id FROM s.tasks WHERE done" })).rows).toEqual([{ id: 2 }]);
});

test("a row that is written as it was read is stored as it was, under the file's own names", async () => {
  const { call, write, held } = await writable(`
    CREATE TABLE "Odd ""Things""" (id INTEGER PRIMARY KEY, "two  words" TEXT, "constructor" TEXT, "__proto__" TEXT, big INT,
      untyped, price REAL, flag BOOLEAN, doc JSON, day DATE, plain DATETIME, zulu TEXT, local TIMESTAMP, bytes BLOB);
    INSERT INTO "Odd ""Things""" VALUES (1, '007', 'c', 'p', 9223372036854775807, -9007199254740993, 0.1, 1, '{"a":[1,null]}',
      '2024-02-29', '2026-01-02 03:04:05', '2026-01-02T03:04:05.120Z', '2026-01-02 03:04:05+02:00', x'00ff')`);
  const [row] = (await call("read", { handle: "s_odd_things" })).rows;
  expect(row).toMatchObject({ "two words": "007", big: "9223372036854775807", flag: true, bytes: "00FF" });

  const copied = await write("s_odd_things_insert", { values: { ...row, id: 2 } });
  expect(copied).toMatchObject({ state: "verified", after: { big: row.big, doc: row.doc, plain: row.plain } });
  const stored = held("pragma_table_info('Odd \"Things\"')").map(([, name]) => `quote("${name}")`);
  const [first, second] = held(`(SELECT ${stored.slice(1)} FROM "Odd ""Things""")`);
  expect(second).toEqual(first);

  const values = { plain: "2026-03-01T00:30+01:00", zulu: "2026-03-01", price: " 2.50", big: "", doc: '{"n": 1e400}' };
  expect((await write("s_odd_things_update", { key: { id: 1 }, values })).state).toBe("verified");
  expect(held(`(SELECT plain, zulu, price, big, doc, "constructor" FROM "Odd ""Things""" WHERE id = 1)`)).toEqual([
    ["2026-02-28 23:30:00", "2026-03-01T00:00:00.000Z", 2.5, null, '{"n": 1e400}', "c"],
  ]);
});

test("values that do not fit are refused at staging, each by name", async () => {
  const { call, refusal, stage } = await writable(`
    CREATE TABLE t (code TEXT PRIMARY KEY, n INT NOT NULL, twice INT AS (n * 2), day DATE, flag BOOL, bytes BLOB, note TEXT);
    INSERT INTO t (code, n, note) VALUES ('a', 1, '2026-01-01')`);
  const key = { code: "a" };
  for (const [args, said] of [
    [{ key: { code: null }, values: { n: 1 } }, "key.code: Give the value"],
    [{ key: { code: "" }, values: { n: 1 } }, `"code" is in the row's key`],
    [{ key: { n: 1 }, values: { n: 1 } }, '"n" is not in the key'],
    [{ key, values: {} }, "at least one column"],
    [{ key, values: { m: 1 } }, '"m" is not a column'],
    [{ key, values: { code: null } }, `"code" is in the row's key`],
    [{ key, values: { n: "" } }, '"n" cannot be empty'],
    [{ key, values: { n: 1.5 } }, '"n" takes a whole number'],
    [{ key, values: { n: 2 ** 53 } }, "as a string, beyond 2^53"],
    [{ key, values: { n: "9223372036854775808" } }, "at most 64 bits"],
    [{ key, values: { twice: 4 } }, '"twice" is generated'],
    [{ key, values: { day: "2026-02-30" } }, '"day" takes a date'],
    [{ key, values: { day: "03/04/2026" } }, '"day" takes a date'],
    [{ key, values: { note: { a: 1 } } }, '"note" takes'],
    [{ key, values: { flag: "maybe", bytes: "abc" } }, 'true or false, not "maybe". "bytes" takes bytes'],
  ]) {
    expect(await refusal("s_t_update", args)).toMatchObject({
      code: "bad_arguments",
      message: expect.stringContaining(said),
    });
  }
  expect((await refusal("s_t_insert", { values: { flag: true } })).message).toBe('A new row needs "code", "n".');
  expect((await refusal("s_t_delete", { key: { code: "b" } })).code).toBe("not_found");
  expect((await call("approvals.list")).approvals).toEqual([]);

  // The column is declared as text, so one date in it does not shut other text out.
  expect((await stage("s_t_update", { key, values: { note: "soon" } })).warnings).toEqual([
    '"note" holds only dates so far, and "soon" is not like them.',
  ]);
});

test("composite keys, WITHOUT ROWID and a changed key find their row, and a table with no key takes inserts", async () => {
  const { write, refusal, held } = await writable(`
    CREATE TABLE pairs (v TEXT, a BLOB, b INT, PRIMARY KEY (b, a)) WITHOUT ROWID; CREATE TABLE log (line TEXT, rowid TEXT);
    INSERT INTO pairs VALUES ('x', x'01', 9007199254740993), ('y', x'01', 9007199254740992), ('z', x'02', 9007199254740993)`);
  const key = { a: "01", b: "9007199254740993" };
  expect((await refusal("s_pairs_delete", { key: { a: "01" } })).message).toContain("key.b");
  expect(await write("s_pairs_update", { key, values: { a: "0a" } })).toMatchObject({
    state: "verified",
    after: { ...key, v: "x", a: "0A" },
  });
  expect(held("(SELECT v, hex(a) FROM pairs ORDER BY v)").join(" ")).toBe("x,0A y,01 z,02");

  expect((await write("s_log_insert", { values: { line: "hello" } })).state).toBe("verified");
  expect(held("log")).toEqual([["hello", null]]);
  expect((await refusal("s_log_delete", { key: {} })).code).toBe("unknown_handle");
});

test("what the database refuses, or would do to another number of rows, fails and changes nothing", async () => {
  const { write, held } = await writable(`${TASKS}
    CREATE TABLE tags (name TEXT PRIMARY KEY ON CONFLICT REPLACE, task INT REFERENCES tasks DEFERRABLE INITIALLY DEFERRED);
    CREATE TRIGGER keep BEFORE DELETE ON tags BEGIN UPDATE tasks SET done = 1; SELECT RAISE(IGNORE); END;
    INSERT INTO tags VALUES ('a', 1), ('b', 2)`);
  for (const [handle, args, said] of [
    ["s_tasks_insert", { values: { title: "first" } }, "UNIQUE constraint failed: tasks.title"],
    ["s_tags_insert", { values: { name: "a", task: 2 } }, "UNIQUE"],
    ["s_tags_update", { key: { name: "b" }, values: { name: "a" } }, "UNIQUE"],
    ["s_tasks_delete", { key: { id: 1 } }, "FOREIGN KEY"],
    ["s_tags_delete", { key: { name: "a" } }, "0 rows and not one"],
  ]) {
    const problem = { message: expect.stringContaining(said) };
    expect(await write(handle, args)).toMatchObject({ state: "failed", problem });
  }
  expect(held("tasks")).toEqual(UNTOUCHED);
  expect(held("tags").join(" ")).toBe("a,1 b,2");
});

test("the person is told of cascades and triggers, and none that they were not told of is set off", async () => {
  const { stage, approve, db, held } = await writable(`${TASKS}
    CREATE TABLE steps (id INTEGER PRIMARY KEY, task REFERENCES TASKS ON DELETE CASCADE ON UPDATE CASCADE,
      after REFERENCES steps (ID) ON DELETE SET NULL);
    CREATE TABLE seen (what TEXT PRIMARY KEY); INSERT INTO seen VALUES ('step');
    CREATE TRIGGER "on insert" AFTER DELETE ON Steps BEGIN INSERT OR IGNORE INTO seen VALUES ('step'); END;
    INSERT INTO steps VALUES (1, 1, NULL), (2, 2, 1)`);
  const renamed = await stage("s_tasks_update", { key: { id: 2 }, values: { title: "other" } });
  expect(renamed.warnings).toBeUndefined();
  expect((await stage("s_tasks_update", { key: { id: 2 }, values: { id: 5 } })).warnings).toEqual([
    'It also changes task in any rows of "steps" that refer to a changed row of "tasks" (ON UPDATE CASCADE).',
  ]);
  const deleted = await stage("s_tasks_delete", { key: { id: 1 } });
  expect(deleted.warnings).toEqual([
    'It also deletes any rows of "steps" that refer to a deleted row of "tasks" (ON DELETE CASCADE).',
    'It may set off the trigger "on insert" on "steps", which can change other rows.',
    'It also clears after in any rows of "steps" that refer to a deleted row of "steps" (ON DELETE SET NULL).',
  ]);
  expect(approvalLines(deleted)).toContain(`  ${deleted.warnings[0]}`);
  expect((await approve(deleted)).approval.state).toBe("verified");

  db.exec("CREATE TRIGGER wipe AFTER UPDATE ON tasks BEGIN DELETE FROM steps; END");
  expect((await approve(renamed)).error.message).toContain('trigger "wipe"');
  expect(held("steps")).toEqual([[2, 2, null]]);
});

test("a write waits for another program's lock, and is refused if that program changed its row", async () => {
  const { stage, approve, db, held } = await writable(TASKS);
  async function behindLock(id: number, meanwhile: string) {
    const staged = await stage("s_tasks_update", { key: { id }, values: { done: true } });
    db.exec(`BEGIN IMMEDIATE; ${meanwhile}`);
    const approving = approve(staged);
    // This timer fires only if the wait leaves the event loop free.
    await sleep(100);
    db.exec("COMMIT");
    return (await approving).approval;
  }
  const rename = (title: string) => `UPDATE tasks SET title = '${title}' WHERE id = 1`;
  expect(await behindLock(1, rename("theirs"))).toMatchObject({ state: "failed", problem: { code: "conflict" } });
  expect((await behindLock(2, rename("again"))).state).toBe("verified");
  expect(held("tasks").join(" ")).toBe("1,again,0 2,second,1");
});

test("a reader that never lets go, a read-only file and a missing one each fail the write for certain", async () => {
  const { call, stage, approve, write, db, held, folder } = await writable(TASKS);
  const add = ["s_tasks_insert", { values: { title: "third" } }] as const;
  expect((await call("settings.set", { limits: { sqlSeconds: 1 } })).ok).toBe(true);
  db.exec("BEGIN; SELECT * FROM tasks");
  expect(await write(...add)).toMatchObject({ state: "failed", problem: { code: "busy" } });
  db.exec("COMMIT");

  const staged = await stage("s_tasks_delete", { key: { id: 1 } });
  chmodSync(db.name, 0o444);
  expect(await write(...add)).toMatchObject({ state: "failed", problem: { message: `${db.name} is read-only.` } });
  expect(held("tasks")).toEqual(UNTOUCHED);

  rmSync(db.name);
  expect((await approve(staged)).approval).toMatchObject({ state: "failed", problem: { code: "not_found" } });
  expect(readdirSync(folder).filter((name) => name.startsWith("own.db"))).toEqual([]);
});

test("the new row's key is handed over before COMMIT, and nothing is committed if it cannot be stored", async () => {
  const { app, db, held } = await writable(TASKS);
  const operation = app.gate.resolve({ caller: PERSON }, "s_tasks_insert", "stage").value;
  const write = (await app.sources.prepareWrite(operation, { values: { title: "third" } }, "key")).value;
  function dispatching(evidence: string) {
    throw new Error(evidence);
  }
  await expect(write.send({ dispatching })).rejects.toThrow('{"key":[3]}');
  expect(held("tasks")).toEqual(UNTOUCHED);
  expect(existsSync(`${db.name}-journal`)).toBe(false);
});
