import fc from "fast-check";
import { expect, test } from "vitest";
import { faultsOf } from "../../../../../bench/corpus-parts.mjs";
import { loopback } from "../../../../../test/support/api-server.ts";
import { openTestApp } from "../../../../../test/support/test-app.ts";
import { compileOpenApi } from "./compile.ts";

const [string, integer, boolean] = ["string", "integer", "boolean"].map((type) => ({ type }));
const object = (properties) => ({ type: "object", properties });
const array = (items) => ({ type: "array", items });
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const json = (schema) => ({ content: { "application/json": { schema } } });
const query = (name, schema = string, more = {}) => ({ name, in: "query", schema, ...more });
const get = (schema, parameters = [], more = {}) => ({
  get: { parameters, responses: { 200: json(schema) }, ...more },
});
const row = object({ id: integer, name: string, updated_at: string });
const described = (paths, more = {}) => ({ openapi: "3.1.0", info: { title: "Test" }, paths, ...more });

async function compile(paths, more = {}, from = undefined) {
  const { value } = await compileOpenApi(described(paths, more), from && new URL(from));
  const connector = JSON.parse(JSON.stringify(value));
  expect(faultsOf(connector)).toEqual([]);
  return connector;
}
const only = async (item, more = {}, path = "/things") => (await compile({ [path]: item }, more)).operations[0];

test.each([
  [
    [{ url: "https://{zone}.x.test/{v}/", variables: { zone: { default: "eu" }, v: { enum: ["v2"] } } }],
    undefined,
    "https://eu.x.test/v2",
  ],
  [[{ url: "http://x.test" }, { url: "https://x.test" }], undefined, "https://x.test"],
  [[{ url: "x.test/api" }], undefined, "https://x.test/api"],
  [[{ url: "/api" }], "http://h.test:81/docs/spec.json?key=1", "http://h.test:81/api"],
  [[{ url: "v1" }], "http://h.test/docs/spec.json", "http://h.test/docs/v1"],
  [undefined, "http://h.test/docs/spec.json", "http://h.test"],
  [[{ url: "https://{tenant}.x.test" }], "http://h.test/spec.json", undefined],
  [undefined, "file:///spec.json", undefined],
])("the servers %j, read from %s, are at %s", async (servers, from, baseUrl) => {
  expect((await compile({ "/a": get(row) }, { servers }, from)).baseUrl).toBe(baseUrl);
});

test("Swagger 2 keeps its path, its list formats, its body and its key's prefix, and opens no other file", async () => {
  const server = await loopback(() => row);
  const list = (name, collectionFormat) => ({ name, in: "query", type: "array", items: string, collectionFormat });
  const swagger = {
    swagger: 2,
    basePath: "/api/v1",
    definitions: { Row: row },
    securityDefinitions: {
      basic: { type: "basic" },
      sudo: { type: "apiKey", in: "header", name: "Sudo" },
      key: { type: "apiKey", in: "header", name: "Authorization", description: 'Must be prepended with "token".' },
    },
    paths: {
      "/rows": {
        get: {
          parameters: [list("a"), list("b", "multi"), list("c", "pipes")],
          responses: { 200: { schema: { $ref: `${server.origin}/row.json` } } },
        },
        post: { parameters: [{ name: "row", in: "body", schema: { $ref: "#/definitions/Row" } }] },
      },
    },
  };
  const before = structuredClone(swagger);
  const { value } = await compileOpenApi(swagger);
  expect([value.baseUrl, value.basePath]).toEqual([undefined, "/api/v1"]);
  expect(value.auth).toEqual([{ type: "header", name: "Authorization", prefix: "token" }, { type: "basic" }]);
  expect(value.operations[0].parameters).toMatchObject([
    { style: "form", explode: false },
    { explode: true },
    { style: "pipeDelimited" },
  ]);
  expect(value.operations[1].body).toMatchObject({ mediaType: "application/json", schema: row });
  expect((await compileOpenApi(swagger, new URL("http://h.test/s.json"))).value.baseUrl).toBe("http://h.test/api/v1");
  expect([server.requests, swagger]).toEqual([[], before]);
});

test.each([null, "text", { name: "data" }, described({})])("%j is refused, with the cause", async (document) => {
  expect((await compileOpenApi(document)).problem).toMatchObject({
    code: "bad_file",
    message: expect.stringMatching(/not an OpenAPI|no operations/),
  });
});

test("cycles, broken references and awkward names cost only the schemas that have them", async () => {
  const schemas = {
    Loop: ref("Loop"),
    Base: { allOf: [ref("Tree"), object({ id: integer })] },
    Tree: {
      allOf: [ref("Base")],
      properties: {
        children: array(ref("Tree")),
        loop: ref("Loop"),
        lost: ref("Nowhere"),
        away: { $ref: "other.yaml#/Row" },
        when: { type: ["string", "null"], format: "date-time" },
        size: { oneOf: [integer, { type: "null" }] },
        ["__proto__"]: string,
      },
    },
  };
  const post = { requestBody: json(ref("Tree")), responses: { 200: json(ref("Tree")) }, parameters: [{ $ref: "#/x" }] };
  const { reply, body } = await only({ post }, { components: { schemas } });
  expect(reply.columns.map(({ name, type }) => `${name} ${type}`).join()).toBe(
    "children json,loop json,lost json,away json,when datetime,size integer,__proto__ text,id integer",
  );
  expect(Object.keys(body.schema.properties)).toContain("__proto__");
  expect(body.schema.properties.size).toEqual({ type: "integer", nullable: true });
  expect(JSON.stringify(body).length).toBeLessThan(5_000);
});

test("any part of a description may be the wrong kind of value, and nothing throws", async () => {
  const components = {
    schemas: { Row: { allOf: [row], required: ["id"] } },
    securitySchemes: { o: { type: "oauth2", flows: { clientCredentials: { tokenUrl: "/t", scopes: { read: "" } } } } },
  };
  const paths = {
    "/rows": get(
      object({ data: array(ref("Row")), next: string }),
      [
        query("page", { ...integer, maximum: 5, enum: [1], default: 1 }),
        query("limit", { default: 5, enum: [1] }),
        query("state", { enum: ["all"] }),
      ],
      { tags: ["a"], security: [{ o: ["read"] }] },
    ),
    "/rows/{id}": {
      put: { operationId: "put", requestBody: json(ref("Row")) },
      parameters: [{ name: "id", in: "path" }],
    },
  };
  const text = JSON.stringify(
    described(paths, { components, servers: [{ url: "/{v}", variables: { v: { default: 1 } } }] }),
  );
  const junk = fc.constantFrom(null, 7, true, "", "{", [], [null], {}, { $ref: "#/paths" }, { toString: 1 }, [
    { toString: 1, valueOf: 1 },
  ]);
  let places = 0;
  JSON.parse(text, () => places++);
  const spoilt = fc.asyncProperty(fc.nat(places), junk, async (place, value) => {
    let at = 0;
    const compiled = await compileOpenApi(JSON.parse(text, (_, old) => (at++ === place ? value : old)));
    if (compiled.ok) expect(faultsOf(compiled.value)).toEqual([]);
    else expect(compiled.problem.code).toBe("bad_file");
  });
  await fc.assert(spoilt, { seed: 1, numRuns: 1_500 });
});

test("arguments keep their names, and credentials and the client's own headers are not among them", async () => {
  const header = (name) => ({ name, in: "header", required: true, schema: string });
  const post = {
    requestBody: { content: { "application/xml": {}, "application/json": { schema: row } } },
    parameters: [
      query("id"),
      query("body"),
      query("view", integer),
      query("key", string, { description: "The setting's key." }),
      query("version", { enum: ["2"] }, { required: true }),
      { name: "where", in: "query", ...json(row) },
      ...["X-API-Key", "Content-Type", "Idempotency-Key"].map(header),
    ],
  };
  const { auth, operations } = await compile({ "/things/{id}?fixed=1": { parameters: [query("view")], post } });
  expect(auth).toEqual([{ type: "header", name: "X-API-Key" }]);
  expect(operations[0]).toMatchObject({
    path: "/things/{id}?fixed=1",
    idempotencyHeader: "Idempotency-Key",
    body: { mediaType: "application/json" },
    parameters: [
      { name: "id", in: "path", required: true },

      { name: "id_query", wireName: "id" },
      { name: "body_query", wireName: "body" },
      { name: "view", schema: integer },
      { name: "key" },
      { name: "version", fallback: "2" },
      { name: "where", style: "json" },
    ],
  });
});

test.each([
  ["/things", object({ result: object({ things: array(row), total: integer }), ok: boolean }), "list", "result.things"],
  ["/things", object({ reminders: array(row), items: array(row), nextPageToken: string }), "list", "items"],
  ["/things", object({ errors: array(row), "a.b": array(row) }), "list", ["a.b"]],
  ["/things/{id}", object({ data: row, meta: object({ took: integer }) }), "object", "data"],
  ["/issues/{id}", object({ id: integer, labels: array(row) }), "object", undefined],
  ["/orders/{id}", object({ orderId: integer, total: integer, items: array(row) }), "object", undefined],
  ["/settings", object({ theme: string, font: string, plugins: array(row) }), "object", undefined],
])("the reply of %s (case %#) is found in its envelope", async (path, schema, shape, rowsAt) => {
  const { reply } = await only(get(schema), {}, path);
  expect([reply.shape, reply.rowsAt]).toEqual([shape, rowsAt]);
});

test("a reply may be CSV, or be described by an example alone", async () => {
  const reply = async (content) => (await only({ get: { responses: { 200: { content } } } })).reply;
  expect(await reply({ "text/html": {}, "text/csv": {} })).toEqual({
    shape: "list",
    mediaType: "text/csv",
    columns: [],
  });
  expect(await reply({ "application/json": { example: { things: [{ id: "a" }] } } })).toMatchObject({
    rowsAt: "things",
    key: ["id"],
  });
});

test.each([
  [["name", "uuid"], ["uuid"]],
  [["owner_id", "name", "thing_id"], ["thing_id"]],
  [["owner_id", "name"], undefined],
])("rows with the fields %j are told apart by %j", async (fields, key) => {
  const { reply } = await only(get(array(object(Object.fromEntries(fields.map((name) => [name, string]))))));
  expect(reply.key).toEqual(key);
});

test.each([
  [[query("page", { ...integer, minimum: 1 })], {}, { type: "page", param: "page", first: 1 }],
  [[query("page", { ...integer, default: 0 })], {}, { type: "page", param: "page" }],
  [
    [query("page", object({ number: integer, size: integer }))],
    {},
    { type: "page", param: "page.number", size: { param: "page.size", value: 100 } },
  ],
  [
    [query("skip", integer), query("top", { maximum: 2 ** 31 })],
    {},
    { type: "offset", param: "skip", size: { param: "top", value: 1000 } },
  ],
  [
    [query("after")],
    { meta: object({ next_cursor: string }) },
    { type: "cursor", param: "after", at: "meta.next_cursor" },
  ],
  [[], { "@odata.nextLink": string }, { type: "next_url", at: ["@odata.nextLink"] }],
  [[query("after_id")], { has_more: boolean }, { type: "last_id", param: "after_id", field: "id", more: "has_more" }],
  [[query("after", { ...string, format: "date-time" }), query("start", integer)], {}, undefined],
])("paging, case %#", async (parameters, beside, paging) => {
  expect((await only(get(object({ data: array(row), ...beside }), parameters))).paging).toEqual(paging);
});

test.each([
  [query("updated_after"), { param: "updated_after", format: "datetime", field: "updated_at" }],
  [query("modifiedSince", integer, { description: "Unix time in ms" }), { format: "epoch_ms" }],
  [query("updated", object({ gt: integer, gte: integer })), { param: "updated.gte", format: "epoch_seconds" }],
  [query("created_after"), undefined],
  [query("updated_before"), undefined],
  [query("since", string, { description: "Only things created after this time." }), undefined],
])("only a parameter that means updated since is incremental, case %#", async (parameter, wanted) => {
  const { incremental } = await only(get(array(row), [parameter]));
  expect(incremental).toEqual(wanted && expect.objectContaining(wanted));
});

test("a clash takes a parent segment and then a number, and no operation has a table's name", async () => {
  const list = (operationId) => get(array(row), [], { operationId });
  const { operations, resources } = await compile({
    "/teams": list("teams"),
    "/teams/{id}/users": list("listUsers"),
    "/users": list("listUsers"),
    "/users/{id}": get(row),
    "/a": list("x"),
    "/a/": list("x"),
    "/a//": list("x"),
  });
  expect(operations.map(({ name }) => name)).toEqual([
    "get_teams",
    "list_users",
    "get_list_users",
    "get_users_id",
    "x",
    "a_x",
    "a_x_2",
  ]);
  expect(resources.map(({ table }) => table).sort()).toEqual(["a", "a_2", "a_3", "teams", "teams_users", "users"]);
  expect(resources.every(({ usual }) => usual)).toBe(true);
});

test("children and details sync when their paths call an ancestor's id by other names", async () => {
  const paths = {
    "/projects": get(array(row)),
    "/projects/{id}/tasks": get(array(object({ id: integer }))),
    "/projects/{project}/tasks/{id}": get(row),
    "/projects/{pid}/tasks/{id}/notes": get(array(row)),
  };
  const replies = {
    "/spec.json": described(paths),
    "/projects": [{ id: 1 }],
    "/projects/1/tasks": [{ id: 20 }],
    "/projects/1/tasks/20": { id: 20, name: "In full" },
    "/projects/1/tasks/20/notes": [{ id: 300 }],
  };
  const server = await loopback(({ url }) => replies[url.pathname]);
  const { call } = await openTestApp();
  await call("connect", { path: `${server.origin}/spec.json`, name: "p" });
  expect(await call("sync", { slug: "p" })).toMatchObject({ ok: true });
  const { rows } = await call("sql", { sql: "SELECT t.name, n.pid, n.id FROM p.tasks t, p.notes n" });
  expect(rows).toMatchObject([{ name: "In full", pid: 1, id: 300 }]);
});
