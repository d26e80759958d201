import { expect, test } from "vitest";
import { loopback } from "../../../test/support/api-server.ts";
import { openTestApp } from "../../../test/support/test-app.ts";

const rows = { type: "array", items: { properties: { id: { type: "integer" }, name: { type: "string" } } } };
const get = (schema?, ...parameters) => ({
  get: { parameters, responses: { 200: { content: schema && { "application/json": { schema } } } } },
});
const query = (name, schema) => ({ name, in: "query", schema });
const ids = (...list) => list.map((id) => ({ id }));
const STATES = { type: "string", enum: ["open", "closed", "deleted"] };
const since = query("since", { type: "string", format: "date-time" });

/** `replies` are by path and query, and may be changed between syncs. */
async function connected(paths, replies) {
  const asked: string[] = [];
  const server = await loopback(({ url }) => {
    if (url.pathname === "/spec.json") return { openapi: "3.1.0", info: { title: "Test" }, paths };
    asked.push(url.pathname + url.search);
    return replies[url.pathname + url.search] ?? replies[`${url.pathname}?*`];
  });
  const { call } = await openTestApp();
  await call("connect", { path: `${server.origin}/spec.json`, name: "p" });
  return {
    asked,
    call,
    async sync() {
      asked.length = 0;
      const { tables } = await call("sync", { slug: "p", only: "tasks" });
      const { rows, complete, warnings = [] } = tables.find(({ name }) => name === "tasks");
      return [rows, complete, ...warnings.map(({ code }) => code)];
    },
  };
}

const family = (slot) => ({ "/projects": get(rows), [`/projects/{${slot}}/tasks`]: get(rows) });
const projects = { "/projects": [{ id: 1, name: "A" }] };
const filtered = (schema) => ({ "/tasks": get(rows, query("state", schema)) });

// biome-ignore format: one case to a line
test.each([
  ["a parent's id", family("project"), { ...projects, "/projects/1/tasks": ids(1, 2), "/projects/A/tasks": [] }, [2, true]],
  ["a parent's id, called pid", family("pid"), { ...projects, "/projects/1/tasks": ids(1, 2) }, [2, true]],
  ["a parent's name, when its id is not found", family("project"), { ...projects, "/projects/A/tasks": ids(1, 2) }, [2, true]],
  ["neither its id nor its name", family("project"), projects, [0, false, "no_list"]],
  ["one state at a time", filtered({ ...STATES, default: "open" }), { "/tasks?state=open": ids(1, 2), "/tasks?state=closed": ids(3) }, [3, true]],
  ["a default that only its words give", filtered({ ...STATES, description: "Defaults to open." }), { "/tasks?state=open": ids(1, 2), "/tasks?state=closed": ids(3) }, [3, true]],
  ["a list of states", filtered({ type: "array", items: STATES, default: ["open"] }), { "/tasks?state=open&state=closed": ids(1, 2, 3) }, [3, true]],
  ["a state with no others described", filtered({ type: "string", default: "open" }), { "/tasks?state=open": ids(1) }, [1, true, "default_filter"]],
  ["only a limit, and cuts it to 30", { "/tasks": get(rows, query("limit", { type: "integer" })) }, { "/tasks?*": ids(...Array(30).keys()) }, [30, false]],
  ["a page, and repeats its short last one", { "/tasks": get(rows, query("page", { type: "integer", minimum: 1 })) }, { "/tasks?page=1": ids(1, 2), "/tasks?*": ids(3) }, [3, true]],
  ["no schema", { "/tasks": get() }, { "/tasks": ids(1, 2) }, [2, true]],
  ["no schema, and no id", { "/tasks": get() }, { "/tasks": [{ a: 1 }, { a: 1 }] }, [2, true, "no_key"]],
])("a list that takes %s has all its rows, or says that it has not", async (_, paths, replies, expected) => {
  const { sync } = await connected(paths, replies);
  expect([await sync(), await sync()]).toEqual([expected, expected]);
});

test("the field of a parent that worked is the first to be tried next time", async () => {
  const { sync, asked } = await connected(family("project"), { ...projects, "/projects/A/tasks": ids(1) });
  await sync();
  await sync();
  expect(asked).not.toContain("/projects/1/tasks");
});

test("a list that is read state by state resumes in the state where it failed", async () => {
  const replies = { "/tasks?state=open": ids(1, 2) };
  const { sync, asked } = await connected(filtered({ ...STATES, default: "open" }), replies);
  expect(await sync()).toEqual([2, false]);
  replies["/tasks?state=closed"] = ids(2, 3);
  expect([await sync(), asked[0]]).toEqual([[3, true], "/tasks?state=closed"]);
});

test("with no schema, mere ids are filled in, whole rows are not, and a singular list is on offer", async () => {
  const replies = { "/tasks": [{ id: 1 }, { id: 2, name: "listed" }, { id: 3 }], "/tasks/1": { id: 1, name: "full" } };
  const { sync, call, asked } = await connected(
    { "/tasks": get(), "/tasks/{id}": get(), "/inventory": get() },
    replies,
  );
  await sync();
  const { rows } = await call("sql", { sql: "SELECT name FROM p.tasks ORDER BY id" });
  expect([rows.map(({ name }) => name), asked.includes("/tasks/2")]).toEqual([["full", "listed", null], false]);
  expect((await call("profile.show", { slug: "p" })).tables.at(-1)).toMatchObject({ name: "inventory", chosen: false });
});

test.each([
  [{ id: 1, updated_at: "2026-01-01T00:00:00Z" }, true],
  [{ id: 1, created_at: "2026-01-01T00:00:00Z" }, false],
])("a plain `since` over rows like %j is used: %s", async (row, used) => {
  const { sync, asked } = await connected({ "/tasks": get(undefined, since) }, { "/tasks?*": [row] });
  await sync();
  await sync();
  expect(asked[0].includes("since=")).toBe(used);
});
