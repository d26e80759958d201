import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { ok } from "../../../contract/outcome.ts";
import { openMirror, readCatalog } from "../../../mirror/catalog.ts";
import { Unreadable } from "../../../mirror/incoming.ts";
import type { SnapshotTable } from "../kind.ts";
import { fakeTable, numberedRows, refusal, testMirror } from "./test-source.ts";

const typesOf = (mirror, name: string) =>
  Object.fromEntries(mirror.record(name).columns.map((it) => [it.name, it.type]));

test("rows keep their names, types, formats and exact integers, and nothing else shows", async () => {
  const row = JSON.parse(`{"id":"9007199254740993","Tag":"a","tag":"b","paid":true,"amount":1050,"user":{"a":[1]},
    "zip":"00420","day":"2026-01-02","__proto__":"p","constructor":"c","_rowid_":5,"a\\"b":1.5}`);
  const columns = [
    { name: "id", type: "integer" },
    { name: "amount", type: "integer", format: "minor:USD" },
  ] as const;
  const mirror = testMirror(fakeTable("items", { rows: [row, { id: 2 }], columns: [...columns] }));
  expect(await mirror.sync()).toEqual(ok(undefined));

  const { tag, _rowid_, ...rest } = row;
  const [first, second] = mirror.rows("items");
  expect(new Map(Object.entries(first))).toEqual(new Map(Object.entries({ ...rest, tag_2: "b", _rowid__2: 5 })));
  expect(Object.values(second).filter((value) => value !== null)).toEqual([2]);
  expect(typesOf(mirror, "items")).toMatchObject({ paid: "boolean", user: "json", zip: "text", day: "date" });
  expect(mirror.record("items")).toMatchObject({ rows: 2, primaryKey: ["id"], asOf: mirror.wait(0) });
  expect(mirror.record("items").columns[1].format).toBe("minor:USD");
  expect(mirror.db().prepare("SELECT id - 9007199254740992 FROM items").pluck().get()).toBe(1);
});

test.each([
  ["integer", [1, 2.5], "real", [1, 2.5]],
  ["integer", ["9007199254740993", 2.5], "text", ["9007199254740993", "2.5"]],
  ["integer", [7, "007"], "text", ["7", "007"]],
  ["integer", [1, "99999999999999999999"], "text", ["1", "99999999999999999999"]],
  ["real", [1, "n/a"], "text", ["1", "n/a"]],
  ["boolean", [true, "maybe"], "text", ["true", "maybe"]],
  ["date", ["2026-01-02", "2026-01-02 09:30"], "datetime", ["2026-01-02T00:00:00", "2026-01-02T09:30:00"]],
  ["datetime", ["", 1767225600], "integer", [null, 1767225600]],
  ["json", ["cus_1", { id: "cus_2" }], "text", ["cus_1", '{"id":"cus_2"}']],
  ["text", [null, { a: 1 }], "json", [null, { a: 1 }]],
  [undefined, [null, 3], "integer", [null, 3]],
  [undefined, [null, "2026-01-02T09:30:00Z"], "datetime", [null, "2026-01-02T09:30:00Z"]],
])("a column declared %s that is given %j page by page becomes %s", async (declared, values, type, stored) => {
  const rows = values.map((value, id) => ({ id, value }));
  const columns = declared ? [{ name: "value", type: declared }] : [];
  const mirror = testMirror(fakeTable("items", { rows, columns, pageSize: 1 }));
  await mirror.sync();
  const { version } = mirror.record("items");
  await mirror.sync();

  expect(typesOf(mirror, "items").value).toBe(type);
  expect(mirror.rows("items").map(({ value }) => value)).toEqual(stored);
  expect(mirror.record("items").version).toBe(version);
});

test("datetimes sort by their instant, whatever offsets they came in", async () => {
  const times = ["2026-03-01T09:00:00+09:00", "2026-03-01T01:00:00.250Z", "2026-02-28T23:30:00.5-0800"];
  const mirror = testMirror(fakeTable("events", { rows: times.map((at, id) => ({ id, at })) }));
  await mirror.sync();
  expect(mirror.rows("events", "at")).toEqual([
    { id: 0, at: "2026-03-01T00:00:00Z" },
    { id: 1, at: "2026-03-01T01:00:00.250Z" },
    { id: 2, at: "2026-03-01T07:30:00.5Z" },
  ]);
});

test("the version moves with rows and columns alone, and a field that is gone is emptied", async () => {
  const items = fakeTable("items", { rows: numberedRows(3) });
  const mirror = testMirror(items);
  const versions = [];
  const edits = [
    () => {},
    () => {},
    () => (items.rows[0].extra = 1),
    () => delete items.rows[0].extra,
    () => items.rows.pop(),
  ];
  for (const edit of edits) {
    edit();
    mirror.wait(1);
    await mirror.sync();
    versions.push(mirror.record("items").version);
  }
  expect(versions.map((version) => versions.indexOf(version))).toEqual([0, 0, 2, 3, 4]);
  expect(mirror.rows("items").map(({ extra }) => extra)).toEqual([null, null]);
});

test("fields past the column limit are left out with a warning, but never the key", async () => {
  const mirror = testMirror(fakeTable("items", { rows: [{ a: 1, b: 2, c: 3, id: 4 }, { id: 5 }, { id: 6, d: 1 }] }));
  mirror.workspace.settings.set("limits", { fileColumns: 3 });
  await mirror.sync();
  expect(mirror.rows("items")[0]).toEqual({ a: 1, b: 2, id: 4 });
  expect(mirror.warnings("items")).toEqual(["column_limit"]);
});

test("a value nested too deeply to store is the table's problem", async () => {
  const deep = JSON.parse(`${"[".repeat(100_000)}${"]".repeat(100_000)}`);
  const items = fakeTable("items", {
    async *walk() {
      yield ok({ rows: [{ id: 1, deep }] });
    },
  });
  const mirror = testMirror(items);
  await mirror.sync();
  expect(mirror.record("items").problem?.code).toBe("too_large");
});

test("an empty list is a complete table with its declared columns, and takes real ones later", async () => {
  const bare = fakeTable("bare");
  const mirror = testMirror(fakeTable("declared", { columns: [{ name: "id", type: "integer" }] }), bare);
  await mirror.sync();
  expect(mirror.record("declared")).toMatchObject({ rows: 0, asOf: mirror.wait(0), primaryKey: ["id"] });
  expect(mirror.record("declared").partial).toBeUndefined();
  expect([mirror.ids("declared"), mirror.rows("bare")]).toEqual([[], []]);

  bare.rows = [{ id: 1 }];
  await mirror.sync();
  expect(mirror.rows("bare")).toEqual([{ id: 1 }]);
});

test.each([
  [
    "a key that two rows share",
    ["name"],
    [
      { name: "a", n: 1 },
      { name: "b", n: 2 },
      { name: "a", n: 3 },
    ],
  ],
  [
    "rows that lack the key",
    ["name"],
    [
      { name: "a", n: 1 },
      { name: null, n: 2 },
      { name: null, n: 3 },
    ],
  ],
  ["no key, and rows that are alike", [], [{ n: 1 }, { n: 1 }, { n: 1 }, { n: 3 }]],
])("%s loses no row, warns, and is replaced by each sync", async (_, key, rows) => {
  const items = fakeTable("items", { key, rows, incremental: true });
  const mirror = testMirror(items);
  await mirror.sync();
  const { version, warnings, primaryKey } = mirror.record("items");
  expect(mirror.rows("items", "n")).toEqual(rows);
  expect([primaryKey, warnings[0].message]).toEqual([[], expect.stringContaining("tables.items.key")]);

  await mirror.sync();
  expect(mirror.record("items").version).toBe(version);
  items.rows = rows.slice(1);
  await mirror.sync();
  expect(mirror.rows("items", "n")).toEqual(rows.slice(1));

  items.key = ["n"];
  await mirror.sync();
  expect(mirror.record("items")).toMatchObject({ primaryKey: ["n"], warnings: [], rows: 2 });
});

test("a row that is edited and met again further on is one row", async () => {
  const items = fakeTable("items", { rows: numberedRows(4) });
  items.before = ({ offset }) => {
    if (offset === 2 && items.requests.length === 2) items.rows.push({ ...items.rows.shift(), title: "edited" });
  };
  const mirror = testMirror(items);
  await mirror.sync();
  expect(mirror.rows("items", "id")).toEqual([{ id: 1, title: "edited" }, ...numberedRows(4).slice(1)]);
  expect(mirror.record("items")).toMatchObject({ primaryKey: ["id"], warnings: [] });
});

test("a mirror that was vacuumed still has each row under its key", async () => {
  const items = fakeTable("items", { rows: numberedRows(4) });
  const mirror = testMirror(items);
  await mirror.sync();
  items.rows.shift();
  await mirror.sync();
  mirror.db().exec("VACUUM");
  items.rows.shift();
  await mirror.sync();
  expect(mirror.rows("items")).toEqual(items.rows);
});

test("a mirror of the first format opens with its tables, and can be synced", async () => {
  const mirror = testMirror(fakeTable("items", { rows: numberedRows(1) }));
  const path = mirror.workspace.mirrorPath("api");
  const old = new Database(path);
  old.exec(`CREATE TABLE _snappy_tables (name TEXT PRIMARY KEY, record TEXT NOT NULL);
    CREATE TABLE _snappy_retired (path TEXT NOT NULL, member TEXT NOT NULL, PRIMARY KEY (path, member));
    CREATE TABLE orders (id INTEGER); INSERT INTO orders VALUES (7);
    INSERT INTO _snappy_tables VALUES ('orders', '{"name":"orders","rows":1}'); PRAGMA user_version = 1`);
  old.close();

  const { value: db } = openMirror(path);
  expect(readCatalog(db).tables).toEqual([{ name: "orders", rows: 1 }]);
  db.close();
  await mirror.sync();
  expect([mirror.ids("orders"), mirror.ids("items")]).toEqual([[7], [1]]);
});

test("a snapshot replaces its table at once, keeps its version while nothing differs, and survives a failure", async () => {
  let cells = [["1"], ["2"]];
  let fault: "refused" | "unreadable" | undefined;
  let freed = 0;
  const incoming = {
    delimiter: ",",
    async *batches() {
      yield { fields: [{ key: "id", label: "id" }], rows: cells, fraction: null };
      if (fault) throw new Unreadable("bad_file", "it ends in the middle of a row.", "Export it again.");
    },
  };
  const table: SnapshotTable = {
    ...{ name: "prices", summary: "", columns: [], key: [], usual: true, feed: "snapshot" },
    snapshot: async () => (fault === "refused" ? refusal("forbidden") : ok({ incoming, done: () => void freed++ })),
  };
  const mirror = testMirror(table);
  await mirror.sync();
  const { version } = mirror.record("prices");
  const asOf = mirror.wait(1);
  await mirror.sync();
  expect(mirror.record("prices")).toMatchObject({ version, asOf, rows: 2 });

  cells = [["1"], ["3"]];
  mirror.wait(1);
  for (const [kind, code] of [
    ["refused", "forbidden"],
    ["unreadable", "bad_file"],
  ]) {
    fault = kind;
    await mirror.sync();
    expect(mirror.record("prices")).toMatchObject({ version, asOf, problem: { code } });
    expect(mirror.ids("prices")).toEqual([1, 2]);
  }
  fault = undefined;
  await mirror.sync();
  expect([mirror.ids("prices"), mirror.record("prices").problem, freed]).toEqual([[1, 3], undefined, 4]);
  expect(mirror.record("prices").version).not.toBe(version);
});
