import { expect, test } from "vitest";
import { applyProfile } from "./apply-profile.ts";
import { keepNames } from "./keep-names.ts";

const operation = (name, more = {}) => ({
  id: `GET /${name}`,
  name,
  method: "GET",
  path: `/${name}`,
  effect: "read",
  summary: name,
  parameters: [],
  reply: { shape: "list", columns: [{ name: "id", type: "integer" }], key: ["id"] },
  ...more,
});
const guessed = {
  from: "openapi",
  title: "Forge",
  baseUrl: "https://forge.test/api/v1",
  auth: [{ type: "basic" }, { type: "bearer" }],
  operations: [
    operation("list_repos", { table: "repos" }),
    operation("get_repo", { table: "repos" }),
    operation("list_issues", { table: "issues" }),
    operation("search_issues"),
    operation("purge", { effect: "destructive" }),
  ],
  resources: [
    {
      table: "repos",
      list: "list_repos",
      key: ["id"],
      args: {},
      usual: true,
      detail: { operation: "get_repo", params: { id: "id" } },
    },
    {
      table: "issues",
      list: "list_issues",
      key: ["id"],
      args: { state: "all" },
      usual: false,
      parent: { table: "repos", params: { repo: "name" } },
    },
  ],
};
const apply = (profile, connector = guessed) => applyProfile(connector, profile).value;
const tables = (profile) => Object.fromEntries(apply(profile).resources.map((each) => [each.table, each]));

test("an address with no path takes the description's, and one with a path is used as it is", () => {
  const { baseUrl: _, ...hostless } = { ...guessed, basePath: "/api/v2" };
  expect(apply({}).baseUrl).toBe("https://forge.test/api/v1");
  expect(apply({ baseUrl: "http://127.0.0.1:3000/" }).baseUrl).toBe("http://127.0.0.1:3000/api/v1");
  expect(apply({ baseUrl: "http://127.0.0.1:3000" }, hostless).baseUrl).toBe("http://127.0.0.1:3000/api/v2");
  expect(apply({ baseUrl: "http://127.0.0.1:3000/git" }).baseUrl).toBe("http://127.0.0.1:3000/git");
  expect(apply({}, hostless).baseUrl).toBeUndefined();
});

test("what a profile says wins, and the guess stays as it was", () => {
  const before = structuredClone(guessed);
  const connector = apply({
    auth: { type: "bearer" },
    operations: { list_issues: { method: "post", rowsAt: "result.items", paging: { type: "link" } } },
    tables: { issues: { args: { labels: "bug" }, maxRows: 5 } },
  });
  expect(connector.auth).toEqual([{ type: "bearer" }, { type: "basic" }]);
  expect(connector.operations[2]).toMatchObject({
    method: "POST",
    paging: { type: "link" },
    reply: { rowsAt: "result.items", columns: [] },
  });
  expect(connector.resources[1]).toMatchObject({ args: { state: "all", labels: "bug" }, maxRows: 5, key: [] });
  expect(tables({ tables: { issues: { args: { state: null } } } }).issues.args).toEqual({});
  expect(guessed).toEqual(before);
});

test("naming a guessed table's list renames it everywhere", () => {
  const connector = apply({ tables: { projects: { list: "list_repos" } } });
  expect(connector.resources).toMatchObject([
    { table: "projects", detail: { operation: "get_repo" } },
    { parent: { table: "projects" } },
  ]);
  expect(connector.operations.map(({ table }) => table).slice(0, 3)).toEqual(["projects", "projects", "issues"]);
});

test("one list can fill two tables, and a guess gives its name up to another list", () => {
  const two = tables({
    tables: { open: { list: "list_issues", args: { state: "open" } }, every: { list: "list_issues" } },
  });
  expect([two.open.args, two.every.args, two.issues]).toEqual([{ state: "open" }, { state: "all" }, undefined]);
  const moved = tables({ tables: { repos: { list: "search_issues" }, constructor: { list: "get_repo" } } });
  expect(moved).toMatchObject({
    repos: { list: "search_issues", key: ["id"] },
    issues: { parent: { table: "repos_2" } },
  });
  expect(moved.constructor.list).toBe("get_repo");
});

test("an operation that the profile calls a write is never synced", () => {
  expect(tables({ operations: { list_repos: { effect: "write" } } })).toEqual({});
  expect(tables({ operations: { get_repo: { effect: "write" } } }).repos.detail).toBeUndefined();
});

test.each([
  [{ operations: { list_isues: {} } }, /operations names "list_isues"/, /Did you mean "list_issues"/],
  [{ tables: { isues: {} } }, /tables names "isues"/, /Did you mean "issues".*needs a "list"/],
  [{ tables: { x: { list: "serch_issues" } } }, /tables.x.list/, /Did you mean "search_issues"/],
  [{ tables: { "My Table": { list: "search_issues" } } }, /cannot be a table's name/, /my_table/],
  [{ tables: { issues: { parent: { table: "repo", params: {} } } } }, /tables.issues.parent/, /Did you mean "repos"/],
  [{ tables: { repos: { parent: { table: "issues", params: {} } } } }, /repos → issues → repos/, /null/],
  [{ tables: { gone: { list: "purge" } } }, /purge, which is not a read/, /effect/],
  [{ tables: { repos: { detail: { operation: "purge", params: {} } } } }, /purge, which is not a read/, /effect/],
])("a mistake is named: %j", (profile, message, hint) => {
  const { problem } = applyProfile(guessed, profile);
  expect(problem).toEqual({
    code: "bad_input",
    message: expect.stringMatching(message),
    hint: expect.stringMatching(hint),
  });
});

test("a new compilation keeps old names, and a newcomer that wants one takes a number", () => {
  const renamed = JSON.parse(
    JSON.stringify(guessed).replace(/(?<!"summary":)"(list_repos|get_repo|repos)"/g, '"all_$1"'),
  );
  renamed.operations.push(operation("list_repos", { id: "GET /starred", table: "repos" }));
  renamed.resources.push({ table: "repos", list: "list_repos", key: [], args: {}, usual: false });

  const kept = keepNames(renamed, guessed);
  expect(kept.operations.slice(0, 5)).toEqual(guessed.operations);
  expect(kept.resources.slice(0, 2)).toEqual(guessed.resources);
  expect(kept.operations[5]).toMatchObject({ name: "list_repos_2", table: "repos_2" });
  expect(kept.resources[2]).toMatchObject({ table: "repos_2", list: "list_repos_2" });
});
