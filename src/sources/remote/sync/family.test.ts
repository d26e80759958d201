import { describe, expect, test } from "vitest";
import { heldWalk } from "./held-walk.ts";
import { planTables } from "./plan.ts";
import { fakeTable, numberedRows, refusal, testMirror } from "./test-source.ts";
import { writeThrough } from "./write-through.ts";

/** Every repository has the issues 1 and 2, and every issue one comment. */
function family() {
  const repos = fakeTable("repos", {
    rows: ["a/x", "a/y", "b/z"].map((path, id) => ({ id, owner: { login: path[0] }, name: path[2] })),
  });
  const issues = fakeTable("issues", {
    parameters: ["owner", "repo"],
    parent: { table: "repos", params: { owner: "owner.login", repo: "name" } },
    args: { state: "all" },
    rows: numberedRows(2),
  });
  const comments = fakeTable("comments", {
    parameters: ["owner", "repo", "id"],
    parent: { table: "issues", params: { id: "id" } },
    rows: [{ id: 1, body: "hi" }],
  });
  const tables = [comments, issues, repos];
  const mirror = testMirror(...tables);
  const reposIn = (name: string) => [...new Set(mirror.rows(name, "repo").map(({ repo }) => repo))].join(" ");
  const walked = () =>
    issues.requests
      .splice(0)
      .map(({ args }) => args.repo)
      .join(" ");
  return { repos, issues, comments, tables, mirror, reposIn, walked };
}

const failFor =
  (repo: string, code: string) =>
  ({ args }) =>
    args.repo === repo ? refusal(code) : undefined;

describe("the plan", () => {
  const chosen = (tables, profile) => planTables(tables, profile).value.chosen.map(({ name }) => name);

  test.each([
    [{}, ["repos", "issues", "comments"]],
    [{ sync: ["comments"] }, ["repos", "issues", "comments"]],
    [{ sync: ["comments"], scope: { owner: "a" } }, ["repos", "issues", "comments"]],
    [{ sync: ["comments"], scope: { owner: "a", repo: ["x", "y"] } }, ["issues", "comments"]],
    [{ sync: ["issues"], scope: [{ owner: "a", repo: "x" }, { calendar: "c" }] }, ["issues"]],
    [{ sync: ["issues"], scope: [{ owner: "a", repo: "x" }, { owner: "b" }] }, ["repos", "issues"]],
    [{ sync: [] }, []],
  ])("for %j is %j", (profile, names) => expect(chosen(family().tables, profile)).toEqual(names));

  test("leaves out a table that nothing supplies, with its children, and says what they need", () => {
    const { issues, comments } = family();
    expect(planTables([issues, comments], { scope: { owner: "a" } }).value).toMatchObject({
      chosen: [],
      choices: [{ needs: ["repo"] }, { parent: "issues", parameters: ["owner", "repo", "id"], needs: ["repo"] }],
    });
  });

  test("takes tables that are each other's parents as unsupplied", () => {
    const of = (name, table) => fakeTable(name, { parameters: ["p"], parent: { table, params: { p: "id" } } });
    expect(chosen([of("a", "b"), of("b", "a")], {})).toEqual([]);
  });

  test("refuses an unknown name", () => {
    const { problem } = planTables(family().tables, { sync: ["isues"] });
    expect(problem).toMatchObject({ code: "not_found", hint: expect.stringContaining('Did you mean "issues"') });
  });
});

test("children carry their ancestry in their key, and go with their parent", async () => {
  const { repos, mirror, reposIn } = family();
  await mirror.sync();
  expect(mirror.rows("comments")[0]).toEqual({ owner: "a", repo: "x", parent_id: 1, id: 1, body: "hi" });
  expect(mirror.record("comments")).toMatchObject({ rows: 6, primaryKey: ["owner", "repo", "parent_id", "id"] });

  repos.rows.pop();
  await mirror.sync();
  expect([reposIn("issues"), reposIn("comments"), mirror.record("comments").rows]).toEqual(["x y", "x y", 4]);
});

test("ancestry gives way to a field that first shows after an empty walk", async () => {
  const { issues, mirror } = family();
  issues.rowsFor = ({ repo }) => (repo === "z" ? [{ id: 1, repo: "own" }] : []);
  await mirror.sync({ profile: { concurrency: 1 } });
  expect(mirror.rows("issues")).toEqual([{ owner: "b", parent_repo: "z", id: 1, repo: "own" }]);
});

test("a scope filters the parents, reaches beyond them, and takes the rows outside it away", async () => {
  const { mirror, reposIn } = family();
  await mirror.sync({ profile: { scope: { owner: "a" } } });
  expect([reposIn("comments"), mirror.record("issues").scope]).toEqual(["x y", { state: "all", owner: "a" }]);
  await mirror.sync({ profile: { scope: [{ owner: "c", repo: "far" }, { owner: "b" }, { owner: "b", repo: "z" }] } });
  expect([reposIn("comments"), mirror.record("issues").rows]).toEqual(["far z", 4]);
  await mirror.sync({ profile: { scope: { owner: "typo" } } });
  expect([reposIn("issues"), mirror.warnings("issues")]).toEqual(["", ["no_parents"]]);
});

test("a chosen table that cannot be listed says what it lacks", async () => {
  const { issues, tables, mirror } = family();
  await mirror.sync({ tables: [issues], profile: { sync: ["issues"] } });
  expect(mirror.record("issues").problem?.message).toBe("issues cannot be listed without owner and repo.");
  issues.parent.params.repo = "slug";
  await mirror.sync({ tables });
  expect(mirror.record("issues").problem?.message).toContain('no field "slug"');
  expect(mirror.record("comments")).toMatchObject({ asOf: null, problem: { code: "bad_input" } });
});

test("walks run a few at a time, and each list once", async () => {
  const { repos, issues, mirror } = family();
  Object.assign(repos, {
    pageSize: 500,
    rows: numberedRows(450).map(({ id }) => ({ id, owner: { login: "a" }, name: id % 300 })),
  });
  let [active, most] = [0, 0];
  issues.before = async () => {
    most = Math.max(most, ++active);
    await new Promise(setImmediate);
    active--;
  };
  await mirror.sync({ profile: { sync: ["issues"], concurrency: 3 } });
  expect([most, issues.requests.length, mirror.record("issues").rows]).toEqual([3, 300, 600]);
});

test("one forbidden parent leaves the table partial, and its siblings go on being refreshed", async () => {
  const { issues, mirror, reposIn, walked } = family();
  issues.before = failFor("x", "forbidden");
  await mirror.sync();
  await mirror.sync();
  expect([reposIn("issues"), walked()]).toEqual(["y z", "x y z x y z"]);
  const problem = { code: "partial", message: expect.stringContaining('owner "a", repo "x"') };
  expect(mirror.record("issues")).toMatchObject({ partial: true, problem });
  expect([mirror.record("comments").partial, mirror.warnings("comments")]).toEqual([true, ["parent_incomplete"]]);
});

test.each([
  ["rate_limited", 1, {}, "y z"],
  ["rate_limited", 3, {}, "x y z"],
  ["rate_limited", 1, { full: true }, "x y z"],
  ["source_error", 1, {}, "y"],
])("after %s, %i hours and %j, the next sync walks %s", async (code, hours, request, expected) => {
  const { issues, mirror, walked } = family();
  const profile = { concurrency: 1 };
  const began = mirror.wait(0);
  issues.before = failFor("y", code);
  await mirror.sync({ profile });
  issues.before = undefined;
  walked();
  const now = mirror.wait(hours);
  await mirror.sync({ profile, ...request });
  expect([walked(), mirror.record("issues").rows]).toEqual([expected, 6]);
  expect(mirror.record("issues").asOf).toBe(expected === "x y z" ? now : began);
});

test("a source that is down is not asked once for every parent, and no rows are lost", async () => {
  const { repos, issues, mirror } = family();
  Object.assign(repos, {
    pageSize: 100,
    rows: numberedRows(100).map(({ id }) => ({ id, owner: { login: "a" }, name: id })),
  });
  const profile = { sync: ["issues"], concurrency: 1 };
  await mirror.sync({ profile });
  issues.before = ({ args }) => (args.repo > 1 ? refusal("source_error") : undefined);
  await mirror.sync({ profile });
  expect([issues.requests.length, mirror.record("issues").rows]).toEqual([126, 200]);
});

test("a missing list is no rows for a parent that had none, and an error otherwise", async () => {
  const { issues, mirror, reposIn } = family();
  issues.before = failFor("x", "not_found");
  await mirror.sync();
  expect([mirror.record("issues").partial, mirror.warnings("issues")]).toEqual([undefined, ["no_list"]]);

  issues.before = failFor("y", "not_found");
  await mirror.sync();
  expect([reposIn("issues"), mirror.record("issues").problem?.code]).toEqual(["x y z", "partial"]);
  await mirror.sync({ full: true });
  expect([reposIn("issues"), mirror.record("issues").problem]).toEqual(["x z", undefined]);

  await mirror.sync({ profile: { scope: { owner: "a", repo: "y" } } });
  expect(mirror.record("issues").problem?.code).toBe("not_found");
});

test("the child of an incomplete parent keeps the rows of parents that were not seen", async () => {
  const { repos, tables, mirror, reposIn } = family();
  await mirror.sync({ profile: { sync: ["issues"], scope: { owner: ["a", "b"], repo: "z" } } });
  repos.maxRows = 1;
  await mirror.sync({ tables, profile: { scope: { owner: ["a"] } } });
  expect(mirror.rows("issues", "repo").map(({ owner, repo }) => owner + repo)).toEqual(["ax", "ax", "az", "az"]);
  expect([reposIn("comments"), mirror.record("issues").partial]).toEqual(["x z", true]);
});

test("only one table is synced, after any parent that never was, and a full sync drops the unchosen", async () => {
  const { repos, mirror } = family();
  await mirror.sync({ only: "issues" });
  await mirror.sync({ only: "comments" });
  expect([repos.requests.length, mirror.record("comments").rows]).toEqual([2, 6]);
  const profile = { sync: ["repos"] };
  expect(await mirror.sync({ profile, only: "issues" })).toMatchObject({ problem: { code: "not_found" } });

  await mirror.sync({ profile });
  expect(mirror.record("issues").rows).toBe(6);
  await mirror.sync({ profile, full: true });
  expect(mirror.record("issues")).toBeUndefined();
  expect(mirror.db().prepare("SELECT count(*) FROM _snappy_rows").pluck().get()).toBe(3);
});

test("a walk is held once it is complete, and while the table is asked for in the same way", async () => {
  const { issues, comments, mirror } = family();
  const held = (table, args) => heldWalk({ ...mirror, table, args });
  expect(held(issues, { owner: "a", repo: "x" })).toBeUndefined();
  issues.pageSize = 1;
  issues.before = ({ args, offset }) => (args.repo === "y" && offset > 0 ? refusal("source_error") : undefined);
  await mirror.sync();

  expect(held(comments, { owner: "a", repo: "x", id: "2" })).toEqual({
    where: { owner: "a", repo: "x", parent_id: 2 },
    ancestry: ["owner", "repo", "parent_id"],
  });
  for (const args of [{ owner: "a", repo: "y" }, { owner: "a", repo: "far" }, { owner: "a" }]) {
    expect(held(issues, args)).toBeUndefined();
  }
  expect(held({ ...issues, args: {} }, { owner: "a", repo: "x" })).toBeUndefined();
});

test("a parameter that is taken away takes its walks along, and selects no rows any more", async () => {
  const { issues, mirror } = family();
  const profile = { sync: ["issues"] };
  await mirror.sync({ profile });
  Object.assign(issues, { parameters: ["owner"], parent: { table: "repos", params: { owner: "owner.login" } } });
  await mirror.sync({ profile });
  expect(mirror.record("issues")).toMatchObject({ rows: 4, primaryKey: ["owner", "id"] });
  expect(heldWalk({ ...mirror, table: issues, args: { owner: "a" } })?.where).toEqual({ owner: "a" });
});

describe("a live read", () => {
  const args = { owner: "a", repo: "x" };

  test("updates the fields that it has, and says nothing of time or extent", async () => {
    const { issues, mirror } = family();
    const write = (rows) => writeThrough({ ...mirror, table: issues, args, rows, listed: false });
    expect(write([{ id: 1, title: "early" }])).toBe(false);
    issues.rows[0].state = "open";
    issues.before = failFor("y", "forbidden");
    await mirror.sync();
    const before = mirror.record("issues");
    mirror.wait(1);

    expect(write([{ id: "1", title: "live", state: { expanded: true }, unknown: 1 }, { id: 9 }])).toBe(true);
    expect(write([{ id: 1, title: "live" }])).toBe(false);
    expect(mirror.rows("issues").filter(({ title }) => title === "live")).toEqual([
      { ...args, id: 1, title: "live", state: "open" },
    ]);
    expect({ ...mirror.record("issues"), version: before.version }).toEqual(before);
    expect(mirror.record("issues").version).not.toBe(before.version);
  });

  test.each([
    [{ state: "all" }, { ...args, state: "closed" }, true],
    [{ state: "all" }, { owner: "a", repo: "far" }, false],
    [{ state: "open" }, { ...args, state: "open" }, true],
    [{ state: "open" }, { ...args, state: "closed" }, false],
    [{ state: "open" }, args, false],
  ])("of a table synced with %j, listed with %j, inserts: %s", async (own, sent, inserts) => {
    const { issues, mirror } = family();
    issues.args = own;
    await mirror.sync();
    expect(writeThrough({ ...mirror, table: issues, args: sent, rows: [{ id: 9 }], listed: true })).toBe(inserts);
    expect([mirror.record("issues").rows, mirror.ids("issues").length]).toEqual(inserts ? [7, 7] : [6, 6]);
  });

  test("during a walk adds a row that this walk's sweep spares, and the next one's does not", async () => {
    const items = fakeTable("items", { rows: numberedRows(4), totals: true });
    const mirror = testMirror(items);
    await mirror.sync();
    items.before = ({ offset }) =>
      void (offset && writeThrough({ ...mirror, table: items, args: {}, rows: [{ id: 9 }], listed: true }));
    await mirror.sync();
    expect([mirror.ids("items"), mirror.record("items").rows]).toEqual([[1, 2, 3, 4, 9], 5]);
    items.before = undefined;
    await mirror.sync();
    expect(mirror.ids("items")).toEqual([1, 2, 3, 4]);
  });
});
