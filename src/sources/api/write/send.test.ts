import { once } from "node:events";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { loopback } from "../../../../test/support/api-server.ts";
import { rawServer, TOKEN, testApi } from "../../../../test/support/connector.ts";
import { openTestApp } from "../../../../test/support/test-app.ts";

const body = { mediaType: "application/json", schema: {} };
const post = { name: "post", method: "POST", effect: "write", body, reply: { shape: "object" } };

/** Prepares and sends one write. `events` has a word for each call of `dispatching`. */
async function send(api, args = { body: { a: 1 } }, events = []) {
  const write = (await api.connection.prepareWrite("post", args, "apr_key")).value;
  return { ...(await write.send({ dispatching: () => events.push("dispatching") })), payload: write.payload, events };
}

const says =
  (status, content = "", headers = {}) =>
  (reply) =>
    reply.writeHead(status, headers).end(typeof content === "string" ? content : JSON.stringify(content));
const breaksOff = (status) => (reply) =>
  reply.writeHead(status, { "content-length": 100 }).write('{"id":', () => reply.destroy());

const FAULTS = [
  ["201", says(201, { id: 1 }), "executed"],
  ["202", says(202), "executed"],
  ["204", says(204), "executed"],
  ["200 with broken JSON", says(200, '{"id": 1'), "executed"],
  ["200 that breaks off", breaksOff(200), "executed"],
  ["200 that is too large", says(200, { text: "x".repeat(20_000) }), "executed"],
  ["200 with a web page", says(200, "<!doctype html><title>Sign in</title>"), "outcome_unknown", "web page"],
  ["200 with ok: false", says(200, { ok: false, error: "is_archived" }), "failed", "is_archived"],
  ["200 with an internal error", says(200, { ok: false, error: "internal_error" }), "outcome_unknown"],
  ["303", says(303, "", { location: "/notes/1" }), "executed"],
  ["302", says(302, "", { location: "/notes/1" }), "executed"],
  ["302 to a sign-in page", says(302, "", { location: "/user/login" }), "outcome_unknown", "/user/login"],
  ["302 to the same place", says(302, "", { location: "/notes/" }), "outcome_unknown"],
  ...[301, 307, 308].map((status) => [status, says(status, "", { location: "/v2/notes" }), "failed", "/v2/notes"]),
  ...[400, 401, 403, 404, 409, 422].map((status) => [status, says(status, { message: "No way" }), "failed", "No way"]),
  ["422 that breaks off", breaksOff(422), "failed"],
  ["429", says(429, { message: "Slow down" }, { "retry-after": "0" }), "failed", "Slow down"],
  ...[408, 500, 502, 503].map((status) => [status, says(status, "", { "retry-after": "0" }), "outcome_unknown"]),
  ["no reply", (reply) => reply.destroy(), "outcome_unknown"],
  ["silence", () => {}, "outcome_unknown", "did not answer"],
];

test("whatever a server answers, an approved write reaches it once and ends in the state that the answer proves", async () => {
  const description = {
    openapi: "3.0.3",
    info: { title: "Notes" },
    paths: { "/notes": { post: { requestBody: { content: { "application/json": {} } } } } },
  };
  const received = [];
  const origin = await rawServer(async (request, reply) => {
    if (request.url === "/openapi.json") return says(200, description)(reply);
    const content = await text(request);
    received.push(`${request.method} ${request.url} ${content}`);
    (FAULTS[JSON.parse(content || "{}").n]?.[1] ?? says(404))(reply);
  });
  const { call } = await openTestApp();
  await call("connect", { path: `${origin}/openapi.json`, name: "a", baseUrl: origin });
  await call("settings.set", { limits: { pageBytes: 10_000 } });

  for (const [n, [name, , state, words]] of FAULTS.entries()) {
    received.length = 0;
    if (name === "silence") await call("settings.set", { limits: { apiSeconds: 1 } });
    const { id, digest } = (await call("stage", { handle: "a_post_notes", args: { body: { n } } })).approval;
    const { approval } = await call("approve", { id, digest });
    expect((await call("approve", { id, digest })).ok).toBe(false);
    expect([name, approval.state, received]).toEqual([name, state, [`POST /notes {"n":${n}}`]]);
    if (words) expect(approval.problem.message).toContain(words);
  }
});

test.each([
  [{ data: { make: { id: "1" } } }, "done"],
  [{ data: { make: { id: "1", owner: null } }, errors: [{ message: "No access", path: ["make", "owner"] }] }, "done"],
  [{ data: null, errors: [{ message: "No access", path: ["make", "owner"] }] }, "done"],
  [{ data: { make: null }, errors: [{ message: "No access", path: ["make"] }] }, "refused"],
  [{ errors: [{ message: "Unknown argument" }] }, "refused"],
  [{ data: { make: { success: false } } }, "refused"],
  [{ data: { make: { thing: null, userErrors: [{ message: "Taken" }] } } }, "refused"],
  [{ errors: [{ message: "Oops", extensions: { code: "INTERNAL_SERVER_ERROR" } }] }, "lost"],
  [{ data: null, errors: [{ message: "The request timed out" }] }, "lost"],
  ["OK", "lost"],
])("a mutation that is answered %j is %s", async (answer, result) => {
  const mutation = { ...post, id: "mutation make", graphql: "mutation { make { id } }", body: undefined };
  const api = await testApi(() => answer, {}, { others: [mutation] });
  expect(await send(api, {})).toMatchObject({ result });
  expect(api.requests).toHaveLength(1);
});

test("the payload is what arrives, is the same each time, and holds the key but no credential", async () => {
  const schema = { properties: { file: { format: "binary" } } };
  const upload = { ...post, body: { mediaType: "multipart/form-data", schema }, idempotencyHeader: "X-Request-Key" };
  const profile = { headers: { "X-Version": "2", "X-Api-Key": "put-here-by-mistake" }, idempotencyHeader: "Other" };
  const auth = { type: "query", name: "key" };
  const api = await testApi(() => ({}), {}, { others: [upload], profile, auth });
  const args = { body: { 'a"\r\nb': "Zoë\r\n--", file: "text" } };
  const { payload } = await send(api, args);

  const [{ url, headers, body }] = api.requests;
  expect(payload).toEqual({
    type: "http",
    method: "POST",
    url: `${api.origin}/things`,
    headers: {
      "content-type": headers["content-type"],
      "x-request-key": "apr_key",
      "x-version": "2",
      "x-api-key": "[secret]",
    },
    body,
  });
  expect([url.searchParams.get("key"), headers]).toMatchObject([
    TOKEN,
    { "x-request-key": "apr_key", "x-version": "2" },
  ]);
  expect([...(await new Response(body, { headers }).formData())][0]).toEqual(['a"\r\nb', "Zoë\r\n--"]);
  expect((await api.open().prepareWrite("post", args, "apr_key")).value.payload).toEqual(payload);
});

test("a form's text goes out in the type that the schema asks for", async () => {
  const properties = { on: { type: "boolean" }, price: { type: "number" }, code: { type: "string" } };
  const api = await testApi(() => ({}), {}, { others: [{ ...post, body: { ...body, schema: { properties } } }] });
  await send(api, { body: { on: "false", price: "1.50", code: "007" } });
  expect(api.requests[0].body).toBe('{"on":false,"price":1.50,"code":"007"}');
});

test("a GET that changes things is sent once, with the profile's idempotency header", async () => {
  const others = [{ ...post, method: "GET", body: undefined }];
  const api = await testApi(
    () => new Response("", { status: 503 }),
    {},
    { others, profile: { idempotencyHeader: "Once" } },
  );
  expect(await send(api, {})).toMatchObject({ result: "lost" });
  expect(api.requests).toMatchObject([{ method: "GET", headers: { once: "apr_key" } }]);
});

test("a refused connection and a failed handshake are certain failures, with no dispatch", async () => {
  const [plain, stopped] = [await loopback(() => ({})), await loopback(() => ({}))];
  stopped.stop();
  for (const origin of [stopped.origin, plain.origin.replace("http", "https")]) {
    const sent = await send(await testApi(undefined, {}, { others: [post], origin }));
    expect(sent).toMatchObject({
      result: "refused",
      events: [],
      problem: { message: expect.stringMatching(/^Nothing was sent/) },
    });
  }
  expect(plain.requests).toEqual([]);
});

test("a write has a connection of its own, and no byte leaves when the dispatch cannot be recorded", async () => {
  const sockets = [];
  const origin = await rawServer((request, reply) => {
    sockets.push(request.socket);
    reply.end("[]");
  });
  const api = await testApi(
    undefined,
    {},
    { others: [post], origin, profile: { headers: { Expect: "100-continue" } } },
  );
  await api.read();
  expect(await send(api)).toMatchObject({ result: "done", events: ["dispatching"] });
  expect(new Set(sockets).size).toBe(2);

  const arriving = once(sockets[0].server, "connection").then(async ([socket]) => {
    await once(socket, "close");
    return socket.bytesRead;
  });
  const full = { push: () => expect.fail("The disk is full.") };
  expect(await send(api, undefined, full)).toMatchObject({ result: "refused" });
  expect(await arriving).toBe(0);
});

test("a short rate pause is waited out before the dispatch, and a long one sends nothing", async () => {
  const waits = ["0.05", "600"];
  const limited = () => Response.json({}, { status: 429, headers: { "retry-after": waits.shift() } });
  const api = await testApi(limited, {}, { others: [post] });
  const sent = [await send(api), await send(api), await send(api)];
  expect(sent.map(({ problem, events }) => [problem.code, events.length])).toEqual([
    ["rate_limited", 1],
    ["rate_limited", 1],
    ["rate_limited", 0],
  ]);
  expect(api.requests).toHaveLength(2);
});

test("a 401 signs the source out, unless the credential works elsewhere", async () => {
  let reads = true;
  const answer = ({ method }) => (method === "GET" && reads ? { id: 1 } : Response.json({}, { status: 401 }));
  const api = await testApi(answer, {}, { others: [post, { name: "me", path: "/me", reply: { shape: "object" } }] });
  expect((await send(api)).problem.code).toBe("source_error");
  expect(api.host.reports).not.toContain("auth_expired");
  reads = false;
  expect((await send(api)).problem.code).toBe("auth_expired");
  expect(api.host.reports.at(-1)).toBe("auth_expired");
  expect(api.requests.filter(({ method }) => method === "POST")).toHaveLength(2);
});

test("an expired token is renewed before the dispatch, and a refused one only for the next write", async () => {
  const events = [];
  let tokens = 0;
  const server = await loopback(({ url, headers }) => {
    events.push(url.pathname === "/token" ? "renew" : headers.authorization);
    return url.pathname === "/token"
      ? { access_token: `token-${++tokens}`, expires_in: 3600 }
      : Response.json({}, { status: 401 });
  });
  const auth = { type: "oauth2", flow: "client_credentials", tokenUrl: `${server.origin}/token` };
  const api = await testApi(undefined, {}, { others: [post], origin: server.origin, auth });
  api.host.credentials.save({ clientId: "client", clientSecret: "client-secret", token: "old-token", expiresAt: 1 });
  expect(await send(api, undefined, events)).toMatchObject({ result: "refused" });
  expect(events).toEqual(["renew", "dispatching", "Bearer token-1", "renew"]);
});

test("a reply is kept small, and neither it nor a problem holds the secret", async () => {
  const echo = { id: 7, message: `Bad ${encodeURIComponent(TOKEN)}`, text: "x".repeat(100_000) };
  const statuses = [200, 422];
  const api = await testApi(() => Response.json(echo, { status: statuses.shift() }), {}, { others: [post] });
  expect((await send(api)).reply).toEqual({ id: 7, message: "Bad [secret]" });
  expect((await send(api)).problem.message).toMatch(/Bad \[secret\]$/);
});
