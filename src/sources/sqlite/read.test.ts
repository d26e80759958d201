import { readFileSync } from "node:fs";
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { refused, succeeded, testSources } from "../test-sources.ts";

function withDatabase(sql: string) {
  const home = testSources();
  const path = home.write("shop.data", "");
  const db = new Database(path).exec(sql);
  onTestFinished(() => void db.close());
  return { ...home, path, db };
}

test("values, types and keys arrive exact, and the file is not changed", async () => {
  const { sources, path, rows } = withDatabase(`
    CREATE TABLE OrderLines (
      line INT, "order" INT, photo BLOB, paid BOOLEAN, price DECIMAL(9,2), day TEXT, at DATETIME, zip TEXT, odd INT,
      twice AS (line * 2), PRIMARY KEY ("order", line)) WITHOUT ROWID;
    INSERT INTO OrderLines VALUES
      (1, 9007199254740993, x'00ff', 1, 5, '2026-03-01', '2026-03-01 09:30:00', '420', 5),
      (2, 9007199254740993, NULL, 0, 5.25, NULL, NULL, '00420', 'five');`);
  const before = readFileSync(path);
  const source = succeeded(await sources.connect({ path, name: "s", writable: true }));

  expect(source).toMatchObject({
    kind: "sqlite",
    writable: true,
    tables: [{ name: "order_lines", primaryKey: ["order", "line"] }],
  });
  expect(source.tables[0]?.columns.map(({ type, format }) => format ?? type).join(" ")).toBe(
    "integer integer hex boolean real date datetime text text integer",
  );
  expect(rows("order_lines").map(Object.values)).toEqual([
    [1, 9007199254740993n, "00FF", 1, 5, "2026-03-01", "2026-03-01T09:30:00", "420", "5", 2],
    [2, 9007199254740993n, null, 0, 5.25, null, null, "00420", "five", 4],
  ]);
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("views are imported, and what cannot be is named without failing the rest", async () => {
  const { sources, path, db, rows, tables } = withDatabase(`
    CREATE TABLE t (id INTEGER PRIMARY KEY, paid BOOLEAN, doc TEXT); INSERT INTO t VALUES (1, 1, '{'), (2, 0, '{}');
    CREATE VIEW paid AS SELECT id, paid, id * 1.5 AS due FROM t WHERE paid;
    CREATE VIEW recent AS SELECT id FROM t WHERE date('now') > '2000';
    CREATE VIEW own AS SELECT app_hash(id) FROM t;
    CREATE VIEW torn AS SELECT doc ->> 'a' FROM t;
    CREATE VIRTUAL TABLE words USING fts5(text);`);
  const source = succeeded(await sources.connect({ path, name: "s" }));

  expect(tables().map(({ name, view, warnings }) => [name, view, warnings[0]?.code])).toEqual([
    ["paid", true, undefined],
    ["recent", true, "clock_view"],
    ["t", undefined, undefined],
  ]);
  expect(tables()[0]?.columns.map(({ type }) => type)).toEqual(["integer", "boolean", "real"]);
  expect(source.warnings?.map(({ message }) => message)).toEqual([
    'Skipped the view "own": no such function: app_hash.',
    'Skipped the view "torn": malformed JSON.',
    'Skipped the virtual table "words": its rows belong to an extension.',
  ]);

  db.exec("UPDATE t SET paid = 1");
  await sources.freshen(["s"]);
  expect(rows("paid").map(({ due }) => due)).toEqual([1.5, 3]);
});

test("a commit that is only in the log is noticed, and an open transaction is not copied", async () => {
  const { sources, path, db, rows } = withDatabase("PRAGMA journal_mode = WAL; CREATE TABLE t (n INT)");
  succeeded(await sources.connect({ path, name: "s" }));
  db.exec("INSERT INTO t VALUES (1); BEGIN; INSERT INTO t VALUES (2)");
  await sources.freshen(["s"]);
  expect(rows("t")).toEqual([{ n: 1 }]);
});

test("reading a database in WAL mode does not count as a change to it", async () => {
  const { sources, path, db, tables } = withDatabase("PRAGMA journal_mode = WAL; CREATE TABLE t (n INT)");
  db.close();
  const source = succeeded(await sources.connect({ path, name: "s" }));
  await sources.freshen(["s"]);
  expect(tables()).toEqual(source.tables);
});

test("a new table appears, and a dropped one is stale until a full sync", async () => {
  const { sources, path, db, tables } = withDatabase("CREATE TABLE a (n); INSERT INTO a VALUES (1)");
  succeeded(await sources.connect({ path, name: "s" }));
  db.exec("DROP TABLE a; CREATE TABLE b (m)");
  await sources.freshen(["s"]);
  expect(tables()).toMatchObject([
    { name: "a", state: "stale" },
    { name: "b", state: "empty" },
  ]);
  expect(succeeded(await sources.sync("s", { full: true }))).toMatchObject([{ name: "b" }]);
});

test("text that is not UTF-8 is refused, not replaced", async () => {
  const { sources, path } = withDatabase(
    "CREATE TABLE t (name TEXT); INSERT INTO t VALUES (CAST(x'4a6f73e9' AS TEXT))",
  );
  expect(refused(await sources.connect({ path })).code).toBe("bad_encoding");
});

test("a column with a collation that only its application has is copied", async () => {
  const { sources, path, db, rows } = withDatabase(
    "CREATE TABLE t (day TEXT COLLATE NOCASE, n INT); CREATE INDEX i ON t (day); INSERT INTO t VALUES ('2026-03-01', 1)",
  );
  db.unsafeMode().exec(
    "PRAGMA writable_schema = 1; UPDATE sqlite_schema SET sql = replace(sql, 'NOCASE', 'LOCALIZED')",
  );
  succeeded(await sources.connect({ path, name: "s" }));
  expect(rows("t")).toEqual([{ day: "2026-03-01", n: 1 }]);
});

test("no file can join a database's source", async () => {
  const { sources, path, connect } = withDatabase("CREATE TABLE t (n)");
  succeeded(await sources.connect({ path, name: "s" }));
  expect(refused(await connect("more.csv", "a\n1\n")).code).toBe("conflict");
});
