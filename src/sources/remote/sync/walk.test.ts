import { expect, test } from "vitest";
import { ok } from "../../../contract/outcome.ts";
import { fakeTable, numberedRows, refusal, testMirror } from "./test-source.ts";

const failAt =
  (at: number, code = "source_error") =>
  ({ offset }) =>
    offset === at ? refusal(code) : undefined;
/** The pages asked for since the last call, with a star on those of an incremental walk. */
const asked = (table) =>
  table.requests
    .splice(0)
    .map(({ offset, since }) => `${offset}${since ? "*" : ""}`)
    .join(" ");

async function synced(count: number, options = {}) {
  const items = fakeTable("items", { rows: numberedRows(count), ...options });
  const mirror = testMirror(items);
  await mirror.sync();
  asked(items);
  return { items, mirror, asOf: mirror.wait(0) };
}

test("readers watch rows arrive, and a failed first sync goes on from its last page", async () => {
  const items = fakeTable("items", { rows: numberedRows(6), steady: true });
  const mirror = testMirror(items);
  const began = mirror.wait(0);
  const seen = [];
  items.before = ({ offset }) => {
    if (offset > 0)
      seen.push([mirror.record("items").rows, mirror.ids("items").length, mirror.record("items").partial]);
    return failAt(4)({ offset });
  };
  expect(await mirror.sync()).toEqual(ok(undefined));
  expect(seen).toEqual([
    [2, 2, true],
    [4, 4, true],
  ]);
  expect(mirror.record("items")).toMatchObject({ asOf: began, partial: true, problem: { code: "source_error" } });

  items.before = undefined;
  asked(items);
  mirror.wait(5);
  await mirror.sync();
  const { rows, asOf, partial, problem } = mirror.record("items");
  expect([asked(items), rows, asOf, partial, problem]).toEqual(["4", 6, began, undefined, undefined]);
});

test("a first sync that stores nothing leaves its problem and no table", async () => {
  const { mirror } = await synced(2, { before: failAt(0, "forbidden") });
  expect(mirror.record("items")).toMatchObject({ asOf: null, columns: [], problem: { code: "forbidden" } });
  expect(() => mirror.ids("items")).toThrow("no such table");
});

test.each([
  [0, "source_error", undefined],
  [0, "partial", true],
  [2, "source_error", true],
])("a later sync that fails at row %i with %s sweeps nothing and keeps its time", async (at, code, partial) => {
  const { items, mirror, asOf } = await synced(5);
  items.rows.pop();
  items.before = failAt(at, code);
  mirror.wait(1);
  await mirror.sync();
  expect(mirror.record("items")).toMatchObject({ asOf, rows: 5, problem: { code } });
  expect(mirror.record("items").partial).toBe(partial);
});

test("an incremental walk brings edits and removals, sweeps nothing, and moves its watermark only at its end", async () => {
  const { items, mirror } = await synced(6, { incremental: true });
  for (const row of items.rows.slice(0, 3)) items.touch(Object.assign(row, { title: "edited" }));
  items.before = failAt(2);
  await mirror.sync();
  items.before = undefined;
  await mirror.sync();
  await mirror.sync();
  expect(items.requests.map(({ since, offset }) => [since, offset])).toEqual([
    ["0", 0],
    ["0", 2],
    ["0", 2],
    ["3", 0],
  ]);
  expect(mirror.rows("items")).toEqual(items.rows);

  items.walk = async function* () {
    yield ok({ rows: [], removed: [{ id: "2" }, { id: 99 }], watermark: "4" });
  };
  await mirror.sync();
  expect([mirror.ids("items"), mirror.record("items").rows]).toEqual([[1, 3, 4, 5, 6], 5]);
});

test("a source that counts its rows has a deletion swept by the next sync, at the cost of one page otherwise", async () => {
  const { items, mirror } = await synced(5, { incremental: true, totals: true });
  await mirror.sync();
  expect(asked(items)).toBe("0* 0");
  items.rows.splice(1, 1, items.touch({ id: 6, title: "new" }));
  await mirror.sync();
  expect([asked(items), mirror.ids("items")]).toEqual(["0* 0 2 4", [1, 3, 4, 5, 6]]);
});

test.each([
  ["a day has passed", (_, mirror) => void mirror.wait(25)],
  ["the sync is full", () => ({ full: true })],
  ["someone has signed in", () => ({ signIns: 1 })],
  ["the arguments change", (items) => void Object.assign(items, { args: { state: "all" } })],
  ["the key changes", (items) => void Object.assign(items, { key: ["title"] })],
  ["a column is declared", (items) => void items.columns.push({ name: "subject", type: "text" })],
])("the walk is whole when %s", async (_, change) => {
  const { items, mirror } = await synced(4, { incremental: true, steady: true });
  items.rows.pop();
  await mirror.sync();
  expect([asked(items), mirror.ids("items")]).toEqual(["0*", [1, 2, 3, 4]]);
  await mirror.sync(change(items, mirror));
  expect([asked(items), mirror.ids("items")]).toEqual(["0 2", [1, 2, 3]]);
  expect(mirror.record("items").scope ?? {}).toEqual(items.args);
});

test("a walk that the source restarts is whole, and sweeps", async () => {
  const { items, mirror } = await synced(3, { incremental: true });
  items.walk = async function* () {
    yield ok({ rows: items.rows.slice(1), restarted: true, watermark: "9" });
  };
  await mirror.sync();
  expect(mirror.ids("items")).toEqual([2, 3]);
});

test("a cursor that the source refuses is given up, but not while the source is down", async () => {
  const { items, mirror } = await synced(6, { before: failAt(4) });
  items.before = () => refusal("source_error");
  await mirror.sync();
  expect(asked(items)).toBe("4 0");
  items.before = ({ resume }) => (resume ? refusal("bad_arguments") : undefined);
  await mirror.sync();
  expect([asked(items), mirror.record("items").problem]).toEqual(["4 0 2 4", undefined]);
});

test("a row that a deletion shifts past the walk is not swept", async () => {
  const { items, mirror } = await synced(6, { totals: true });
  items.before = ({ offset }) => void (offset === 2 && items.rows.length === 6 && items.rows.shift());
  await mirror.sync();
  expect([mirror.ids("items"), mirror.record("items").partial]).toEqual([[2, 3, 4, 5, 6], undefined]);

  items.before = ({ offset }) => void (offset === 2 && items.rows.shift());
  await mirror.sync();
  expect(mirror.ids("items")).toEqual([2, 3, 4, 5, 6]);
  expect([mirror.record("items").partial, mirror.warnings("items")]).toEqual([true, ["rows_missing"]]);
});

test("nor is one that shifts across a resume, though the source counts nothing", async () => {
  const { items, mirror } = await synced(6);
  items.before = failAt(2);
  await mirror.sync();
  items.before = undefined;
  items.rows.shift();
  await mirror.sync();
  expect(mirror.ids("items")).toEqual([2, 3, 4, 5, 6]);
});

test("a first sync that resumes by position, with nothing counted, gets the rows that moved past it", async () => {
  const { items, mirror } = await synced(6, { before: failAt(4) });
  items.before = undefined;
  items.rows.shift();
  await mirror.sync();
  expect([mirror.ids("items"), mirror.record("items").partial]).toEqual([[2, 3, 4, 5, 6], undefined]);
});

test.each([
  [1, [2, 3, 4, 5, 6, 7, 8]],
  [2, [3, 4, 5, 6, 7, 8]],
])("with nothing counted, deletions during %i passes sweep no live row", async (passes, ids) => {
  const { items, mirror } = await synced(8);
  items.before = ({ offset }) => void (offset === 2 && items.rows.length > 8 - passes && items.rows.shift());
  await mirror.sync();
  expect(mirror.ids("items")).toEqual(expect.arrayContaining(ids));
  await mirror.sync();
  expect(mirror.ids("items")).toEqual(ids);
});

test("a row that a resumed first sync missed, while the count stayed the same, comes with the next", async () => {
  const { items, mirror } = await synced(5, { incremental: true, totals: true, before: failAt(2) });
  items.before = undefined;
  items.rows.shift();
  items.rows.push(items.touch({ id: 6 }));
  await mirror.sync();
  await mirror.sync();
  expect(mirror.ids("items")).toEqual([2, 3, 4, 5, 6]);
});

test("a source that gives fewer rows than it counts leaves the table partial, and nothing is swept", async () => {
  const { items, mirror } = await synced(3);
  items.walk = async function* () {
    yield ok({ rows: items.rows.slice(0, 2), total: 3 });
  };
  await mirror.sync();
  const warnings = [{ code: "rows_missing", message: "The source counts 3 rows of items, but gave 2." }];
  expect(mirror.record("items")).toMatchObject({ rows: 3, partial: true, warnings });
});

test.each([
  [3, true, true],
  [4, true, true],
  [5, false, true],
  [5, true, undefined],
])(
  "maxRows of %i in a list of 5, counted: %s, is no problem, and says whether it may have cut",
  async (maxRows, totals, partial) => {
    const { mirror } = await synced(5, { maxRows, totals });
    const record = mirror.record("items");
    expect([record.rows, record.partial, record.problem]).toEqual([maxRows, partial, undefined]);
    expect(mirror.warnings("items")).toEqual(partial ? ["max_rows"] : []);
  },
);

test("rows that fall outside maxRows are kept, and said to be unchecked", async () => {
  const { items, mirror } = await synced(5, { maxRows: 2 });
  items.rows.unshift({ id: 9 });
  await mirror.sync();
  expect(mirror.ids("items")).toEqual([1, 2, 9]);
  expect(mirror.record("items").warnings[0].message).toContain("did not check the 1 row");
});

test("a forbidden table reports it, and the rest sync", async () => {
  const mirror = testMirror(
    fakeTable("a", { before: failAt(0, "forbidden") }),
    fakeTable("b", { rows: numberedRows(1) }),
  );
  const done = [];
  expect(await mirror.sync({ onTable: (name) => done.push(name) })).toEqual(ok(undefined));
  expect([mirror.record("a").problem?.code, mirror.ids("b"), done]).toEqual(["forbidden", [1], ["a", "b"]]);
});

test.each(["auth_expired", "no_credential", "rate_limited", "interrupted"])("%s stops the whole sync", async (code) => {
  const stopper = new AbortController();
  const before = code === "interrupted" ? ({ offset }) => void (offset && stopper.abort()) : failAt(2, code);
  const later = fakeTable("b");
  const mirror = testMirror(fakeTable("a", { rows: numberedRows(4), before }), later);
  expect(await mirror.sync({ signal: stopper.signal })).toMatchObject({ ok: false, problem: { code } });

  const recorded = code === "rate_limited" ? code : undefined;
  expect(mirror.record("a")).toMatchObject({ rows: 2, partial: true });
  expect([mirror.record("a").problem?.code, mirror.record("b")?.problem?.code]).toEqual([recorded, recorded]);
  expect(later.requests).toEqual([]);
});

function withDetail(rows, listed) {
  const fetched = [];
  const faults = new Map();
  let active = 0;
  let most = 0;
  const items = fakeTable("items", {
    pageSize: 10,
    rowsFor: () => rows.map(listed),
    async detail({ id }) {
      fetched.push(id);
      most = Math.max(most, ++active);
      await new Promise(setImmediate);
      active--;
      return faults.get(id) ?? ok(rows.find((row) => row.id === id));
    },
  });
  return { mirror: testMirror(items), fetched, faults, most: () => most };
}

test("details are fetched a few at a time, for new and changed rows, and kept when that fails", async () => {
  const rows = numberedRows(8).map((row) => ({ ...row, body: "long", user: { id: 1, name: "Ada" } }));
  const { mirror, fetched, faults, most } = withDetail(rows, ({ id, title }) => ({ id, title, user: { id: 1 } }));
  await mirror.sync({ profile: { concurrency: 3 } });
  expect([fetched.splice(0).length, most()]).toEqual([8, 3]);

  Object.assign(rows[0], { title: "edited", body: "longer" });
  faults.set(1, refusal("source_error"));
  await mirror.sync();
  expect(mirror.rows("items")).toEqual([{ ...rows[0], body: "long" }, ...rows.slice(1)]);
  expect(mirror.record("items")).toMatchObject({ partial: true, problem: { code: "partial" } });

  faults.clear();
  await mirror.sync();
  expect([fetched, mirror.rows("items"), mirror.record("items").partial]).toEqual([[1, 1], rows, undefined]);
});

test.each([
  [{ name: "Inbox" }, 2],
  [{ name: "Inbox", updatedAt: "2026-01-01" }, 1],
])("a row listed as %j has its detail read %i times in two days", async (fields, times) => {
  const { mirror, fetched } = withDetail([{ id: 1, unread: 3 }], ({ id }) => ({ id, ...fields }));
  for (const hours of [0, 1, 24, 1]) {
    mirror.wait(hours);
    await mirror.sync();
  }
  expect(fetched).toHaveLength(times);
});

test("a list of ids has every detail read again, and a row that has gone meanwhile is removed", async () => {
  const rows = [1, 2].map((id) => ({ id, threadId: "t", labelIds: ["UNREAD"] }));
  const { mirror, faults } = withDetail(rows, ({ id, threadId }) => ({ id, threadId }));
  await mirror.sync();
  rows[0].labelIds = [];
  faults.set(2, ok(undefined));
  await mirror.sync();
  expect(mirror.rows("items")).toEqual([rows[0]]);
});

test("a reply with no list sweeps nothing until a full sync confirms it", async () => {
  const { items, mirror } = await synced(3);
  items.walk = async function* () {
    yield ok({ rows: [], unconfirmed: true });
  };
  await mirror.sync();
  expect(mirror.record("items")).toMatchObject({ rows: 3, partial: true });
  await mirror.sync({ full: true });
  expect(mirror.record("items").rows).toBe(0);
  await mirror.sync();
  expect(mirror.record("items").partial).toBeFalsy();
});
