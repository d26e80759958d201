import fc from "fast-check";
import { expect, test } from "vitest";
import { operation, TOKEN, testApi } from "../../../../test/support/connector.ts";
import { extractRows } from "./extract.ts";
import { parseExactly } from "./json.ts";

const rows = [{ id: 1, title: "a" }];
const columns = ["id", "title", "start"].map((name) => ({ name, type: "text" }));
const unknown = { shape: "unknown" };
const at = (rowsAt, more = {}) => ({ rowsAt, ...more });

function extract(reply, body, wanted = "either", more = {}) {
  const found = extractRows({ slug: "api", operation: operation({ reply, ...more }), wanted }, 200, body);
  return found.ok ? found.value.rows : found.problem.code;
}

test.each([
  [at("a.b"), { a: { b: rows } }],
  [at("edges", { itemAt: "node" }), { edges: [{ node: rows[0] }, { node: null }] }],
  [at("wrong"), rows],
  [at("wrong"), { ok: true, channels: rows, response_metadata: {} }],
  [at("items"), { items: { data: rows } }],
  [at("", { columns }), { summary: "x", reminders: [{ minutes: 5 }], events: rows }],
  [unknown, { data: { orders: rows }, meta: {} }],
  [unknown, { _embedded: { orders: rows }, _links: {}, page: {} }],
  [unknown, { success: true, errors: [], messages: [], result: rows }],
  [unknown, { generated: "today", source: "us", things: rows }],
  [unknown, { total_count: 1, incomplete_results: false, workflows: rows }],
  [unknown, { status: "OK", data: rows[0] }, "one"],
  [{ columns }, rows[0]],
])("the rows are found with %j in %j", (reply, body, wanted = "list") => {
  expect(extract(reply, body, wanted)).toEqual(rows);
  expect(extract(reply, body)).toEqual(rows);
});

test.each([
  [unknown, { id: 7, items: rows }],
  [unknown, { name: "x", tags: ["a"] }],
  [unknown, { number: 7, customer: "c", total: 30, items: rows }],
  [unknown, { count: 5 }],
  [{ shape: "object" }, { data: rows }],
])("an entity with %j is one row, whatever arrays it has: %j", (reply, body) => {
  expect(extract(reply, body)).toEqual([body]);
});

test.each([
  [at("messages"), { resultSizeEstimate: 0 }],
  [at("messages"), {}],
  [at("messages"), { ok: true, messages: null }],
  [at("items", { columns }), { summary: "x", nextSyncToken: "t", defaultReminders: [{ minutes: 5 }] }],
  [at("_embedded.things"), { _links: {}, page: { totalElements: 0 } }],
  [{}, null],
  [unknown, { data: [] }],
])("a list that is left out means no rows: %j in %j", (reply, body) => {
  expect(extract(reply, body, "list")).toEqual([]);
});

test.each([
  [at("items"), { message: "Down for maintenance" }],
  [at("items"), { status: "maintenance" }],
  [at("items"), { items: "none" }],
  [at("items"), { ok: true }],
  [at("items"), { total_count: 0, items: { a: 1 } }],
  [at("data.items"), { data: null }],
  [at("items"), undefined],
  [{}, {}],
  [{}, "OK"],
  [unknown, { message: "Welcome" }],
  [unknown, { ok: true }],
  [unknown, { message: "Try later", errors: [], warnings: [] }],
])("a stranger is an error and never no rows: %j in %j", (reply, body) => {
  expect(extract(reply, body, "list")).toBe("source_error");
});

test("bare values become rows, and a list under a missing GraphQL node is not found", () => {
  expect(extract({}, [1, "a", [2]])).toEqual([{ value: 1 }, { value: "a" }, { value: [2] }]);
  const graphql = (data) => extract(at("data.repo.issues.nodes"), { data }, "list", { graphql: "{}" });
  expect(graphql({ repo: null })).toBe("not_found");
  expect(graphql({ repo: { issues: { nodes: null } } })).toEqual([]);
});

test("parsing keeps large integers exact and changes nothing else", () => {
  expect(parseExactly('[9007199254740993,{"a": -12345678901234567890\n},9007199254740991]')).toEqual([
    "9007199254740993",
    { a: "-12345678901234567890" },
    9007199254740991,
  ]);
  const others = '["a\\\\", "\\" 12345678901234567890 ", 0.12345678901234567890, 12345678901234567890.5, 1e21]';
  expect(parseExactly(others)).toEqual(JSON.parse(others));
  const exact = fc.property(
    fc.string(),
    fc.bigInt({ min: 2n ** 53n }),
    fc.double({ min: -1e15, max: 1e15, noNaN: true }),
    (text, big, real) => {
      const json = `[${JSON.stringify(`${text}:${big},`)},${big},${real}]`;
      expect(parseExactly(json)).toEqual([`${text}:${big},`, String(big), real + 0]);
    },
  );
  fc.assert(exact, { seed: 1 });
});

const typed = (type, body, status = 200) => new Response(body, { status, headers: { "content-type": type } });
const json = (status, body) => Response.json(body, { status });

test("an error is never data, and its code and the API's own words are passed on", async () => {
  const cases = [
    [typed("text/html", "<!doctype html><p>Sign in"), "source_error", "a web page"],
    [typed("application/json", '[{"id":1},{"id'), "source_error", "cut short"],
    [typed("application/xml", "<things/>"), "source_error", "application/xml"],
    [typed("application/json", Buffer.from('["Zo\xeb"]', "latin1")), "source_error", "not UTF-8"],
    [{ ok: false, error: "missing_scope", needed: "x" }, "source_error", "missing_scope"],
    [{ ok: false, error: "channel_not_found" }, "not_found", "channel_not_found"],
    [{ success: false, message: "No quota", data: [] }, "source_error", "No quota"],
    [{ error: { message: "Broken" }, data: null }, "source_error", "Broken"],
    [json(404, { message: "No such repo" }), "not_found", "No such repo"],
    [json(422, { errors: [{ detail: "Bad state" }] }), "bad_arguments", "Bad state"],
    [typed("text/plain", "limit\nis wrong", 400), "bad_arguments", "limit is wrong"],
    [json(403, { message: `${TOKEN} lacks a scope` }), "source_error", "[secret] lacks a scope"],
    [typed("text/html", "<h1>No</h1>", 501), "source_error", "HTTP 501."],
  ];
  const api = await testApi(() => cases[api.requests.length - 1][0]);
  for (const [, code, words] of cases) {
    expect((await api.read()).problem).toMatchObject({ code, message: expect.stringContaining(words) });
  }
  expect(api.host.reports).toEqual([]);
});

test("data is data, whatever it is served as or speaks of", async () => {
  const cases = [
    [typed("text/plain", '\ufeff[{"id":1}]'), [{ id: 1 }]],
    [typed("text/html", '[{"id":1}]'), [{ id: 1 }]],
    [typed("application/json; charset=latin1", Buffer.from('["Zo\xeb"]', "latin1")), [{ value: "Zoë" }]],
    [typed("text/plain", "Keep it simple."), [{ value: "Keep it simple." }]],
    [{ id: 4, success: false, error: "Out of memory" }, [{ id: 4, success: false, error: "Out of memory" }]],
    [{ error: null, results: [{ id: 1 }] }, [{ id: 1 }]],
    [new Response(null, { status: 204 }), []],
  ];
  const api = await testApi(() => cases[api.requests.length - 1][0], { reply: unknown });
  for (const [, expected] of cases) expect((await api.read()).rows).toEqual(expected);
});

const graphql = { method: "POST", graphql: "{things{id}}", reply: at("data.things") };

test.each([
  [{ ok: false, error: "token_revoked" }, {}],
  [{ ok: false, error: "invalid_auth" }, {}],
  [{ data: null, errors: [{ message: "No", extensions: { code: "UNAUTHENTICATED" } }] }, graphql],
  [json(400, { errors: [{ message: "No", extensions: { code: "AUTHENTICATION_ERROR" } }] }), graphql],
  [json(401, { message: "token is required" }), {}],
])("a dead credential is auth_expired, and is never reported as good: %j", async (reply, list) => {
  const api = await testApi(() => reply, list);
  expect((await api.walk()).problem.code).toBe("auth_expired");
  expect(api.host.reports).toEqual(["auth_expired"]);
});

test("a rate limit inside a 200 is waited out, and GraphQL errors beside data fail the page", async () => {
  const replies = [
    Response.json({ ok: false, error: "ratelimited" }, { headers: { "retry-after": "0" } }),
    { data: { things: rows } },
    { data: { things: rows }, errors: [{ message: "title timed out" }] },
  ];
  const api = await testApi(() => replies.shift(), graphql);
  expect((await api.walk()).rows).toEqual(rows);
  expect(await api.walk()).toMatchObject({ rows: [], problem: { message: expect.stringContaining("timed out") } });
});
