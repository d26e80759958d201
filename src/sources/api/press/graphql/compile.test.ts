import { buildSchema, graphql, introspectionFromSchema, parse, validate } from "graphql";
import { expect, test } from "vitest";
import { loopback } from "../../../../../test/support/api-server.ts";
import { openApiApp } from "../../../../../test/support/open-api-app.ts";
import { compileGraphql } from "./compile.ts";
import { FORGE, TRACKER } from "./test-schemas.ts";

function serve(sdl, rootValue, onGet = () => new Response("Method not allowed", { status: 405 })) {
  const schema = buildSchema(sdl);
  return loopback(({ method, body }) => {
    if (method !== "POST") return onGet(schema);
    const { query, variables } = JSON.parse(body);
    return graphql({ schema, source: query, variableValues: variables, rootValue });
  });
}

/** Insists on `first` and gives two rows at most, as real servers insist and cap. */
const connection = (rowsOf) => (args) => {
  if (!args.first) throw new Error("Give first.");
  const [rows, start] = [rowsOf(args), Number(args.after ?? 0)];
  const nodes = rows.slice(start, start + 2);
  const pageInfo = { hasNextPage: start + 2 < rows.length, endCursor: String(start + nodes.length) };
  return { nodes, edges: nodes.map((node) => ({ node })), pageInfo, totalCount: rows.length };
};
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const day = (at) => `2026-01-0${at + 1}T00:00:00.000Z`;

function tracker() {
  const users = times(3, (at) => ({ id: `u${at}`, name: `User ${at}`, email: "" }));
  const issues = times(5, (at) => ({
    ...{ id: `i${at}`, title: `Issue ${at}`, priority: "LOW", labels: ["bug"], updatedAt: day(at), assignee: users[0] },
    comments: connection(() => times(3, (n) => ({ id: `c${at}${n}`, body: "Yes" }))),
  }));
  const root = {
    issues: connection(({ filter, includeArchived }) =>
      issues.slice(includeArchived ? 0 : 1).filter(({ updatedAt }) => updatedAt >= (filter?.updatedAt?.gte ?? "")),
    ),
    issue: ({ id }) => issues.find((issue) => issue.id === id),
    users: ({ limit, offset }) => users.slice(offset, offset + Math.min(limit, 2)),
    viewer: users[0],
    version: "1.2",
  };
  return { issues, root };
}

test.each([TRACKER, FORGE])("every generated document is valid, and SDL and introspection agree (%#)", (sdl) => {
  const schema = buildSchema(sdl);
  const connector = compileGraphql(sdl, "API");
  expect(connector.operations.flatMap((operation) => validate(schema, parse(operation.graphql)))).toEqual([]);
  expect(compileGraphql({ data: introspectionFromSchema(schema) }, "API")).toEqual(connector);
});

test("a row has its own values and the names of what it points at, and a mutation is never a read", () => {
  const { operations, resources } = compileGraphql(TRACKER, "API");
  const named = Object.fromEntries(operations.map((operation) => [operation.name, operation]));
  expect(named.query_issue.graphql).toBe(
    "query($id: String!) { issue(id: $id) { id title priority labels updatedAt bounty { amount currency } assignee { id name } parent { id title } } }",
  );
  expect(operations.filter(({ effect }) => effect !== "read").map(({ name, effect }) => [name, effect])).toEqual([
    ["mutation_issue_create", "write"],
    ["mutation_issue_delete", "destructive"],
    ["mutation_sync", "write"],
  ]);
  expect(named.query_viewer.graphql).toBe("query { viewer { id name email } }");
  expect(resources.find(({ table }) => table === "newest")).toMatchObject({ usual: false, maxRows: 5 });
});

test("an endpoint syncs whole, archived rows and children too, and then only what changed", async () => {
  const { issues, root } = tracker();
  const [app, api] = [await openApiApp(), await serve(TRACKER, root)];
  await app.connect(`${api.origin}/api`);
  expect((await app.read("query_version")).rows).toEqual([{ version: "1.2" }]);
  await app.call("profile.set", { slug: "a", sync: ["issues", "users", "comments"] });
  const { tables } = await app.sync();
  expect(Object.fromEntries(tables.map(({ name, rows, complete }) => [name, complete && rows]))).toEqual({
    issues: 5,
    users: 3,
    comments: 15,
  });

  Object.assign(issues[1], { title: "Edited", updatedAt: new Date().toISOString() });
  api.requests.length = 0;
  await app.sync();
  expect(await app.rows("SELECT title, assignee ->> 'name' AS who FROM a.issues WHERE id = 'i1'")).toEqual([
    { title: "Edited", who: "User 0" },
  ]);
  const asked = api.requests.map(({ body }) => JSON.parse(body)).filter(({ query }) => query.includes("issues("));
  expect(asked.map(({ variables }) => typeof variables.filter.updatedAt.gte)).toContain("string");
});

test("a schema file reaches lists through viewer, node and a scope", async () => {
  const events = [
    { __typename: "Closed", id: "e1", actor: { __typename: "Bot", login: "tidy" } },
    { __typename: "Reviewed", id: "e2", state: "fine", stars: 4 },
  ];
  const issues = times(3, (at) => ({
    __typename: "Issue",
    id: `i${at}`,
    title: "",
    state: "OPEN",
    updatedAt: day(at),
    timeline: connection(() => (at ? [] : events)),
  }));
  const repositories = times(3, (at) => ({
    __typename: "Repository",
    id: `r${at}`,
    name: `repo${at}`,
    owner: events[0].actor,
    issues: connection(() => (at ? [] : issues)),
  }));
  const root = {
    viewer: { id: "u", login: "ada", repositories: connection(() => repositories) },
    node: ({ id }) => [...repositories, ...issues].find((each) => each.id === id),
    repository: ({ name }) => repositories.find((each) => each.name === name),
  };
  const [app, api] = [await openApiApp(), await serve(FORGE, root)];
  await app.connect(app.file("forge.graphql", FORGE), { baseUrl: `${api.origin}/graphql` });
  await app.call("profile.set", { slug: "a", sync: ["timeline"] });
  expect(await app.sync()).toMatchObject({ ok: true });

  expect(await app.rows("SELECT count(*) AS n, owner ->> 'login' AS owner FROM a.repositories")).toEqual([
    { n: 3, owner: "tidy" },
  ]);
  expect(
    await app.rows('SELECT "__typename" AS kind, "state_Reviewed" AS state, stars FROM a.timeline ORDER BY 1'),
  ).toEqual([
    { kind: "Closed", state: null, stars: null },
    { kind: "Reviewed", state: "fine", stars: 4 },
  ]);
  expect(await app.read("query_repository_issues", { owner: "ada", name: "repo0" })).toMatchObject({ total: 3 });
  expect(app.operation("query_node_repository_issues").incremental).toMatchObject({ param: "filterBy.since" });
});

test.each([
  ["a playground", () => new Response("<html><title>GraphiQL</title>")],
  ["an error", () => ({ errors: [{ message: "Must provide query string." }] })],
  ["its own schema", (schema) => ({ data: introspectionFromSchema(schema) })],
])("an endpoint that answers a GET with %s is recognised", async (_, onGet) => {
  const [app, api] = [await openApiApp(), await serve(TRACKER, tracker().root, onGet)];
  await app.connect(`${api.origin}/api`);
  expect((await app.read("query_issue", { id: "i2" })).rows).toMatchObject([{ title: "Issue 2" }]);
});

test("a hidden, broken or missing schema is named", async () => {
  const app = await openApiApp();
  const api = await loopback(() =>
    Response.json({ errors: [{ message: "Introspection is disabled" }] }, { status: 400 }),
  );
  expect((await app.connect(`${api.origin}/graphql`)).error).toMatchObject({
    message: expect.stringContaining("Introspection is disabled"),
    hint: expect.stringContaining("schema file"),
  });
  expect((await app.connect(app.file("a.graphql", "type Query {\n a: }"))).error.message).toContain("line 2");
  expect((await app.connect(app.file("a.gql", "{ issues { id } }"))).error.message).toContain("no Query type");
});
