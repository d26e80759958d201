import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { operation, query, testApi, things } from "../../../test/support/connector.ts";
import { ancestryKey } from "../../mirror/keyed/layout.ts";

const inPath = (name, more = {}) => query(name, { in: "path", required: true, ...more });
const paging = { type: "offset", param: "offset", size: { param: "limit", value: 10 } };
const offsets = { paging, parameters: [query("offset"), query("limit")] };
const serving =
  (count, headers = {}) =>
  ({ url: { searchParams } }) => {
    const [offset, limit] = [Number(searchParams.get("offset")), Number(searchParams.get("limit") ?? 4)];
    return Response.json(things(count).slice(offset, offset + limit), { headers });
  };

test("a write is refused by read and by a walk, and nothing is sent", async () => {
  const api = await testApi(() => [], { effect: "write", path: "/auth.revoke" });
  expect((await api.read()).problem.code).toBe("wrong_lane");
  expect((await api.walk()).problem.code).toBe("wrong_lane");
  expect(await api.connection.probe()).toMatchObject([{ result: "skipped" }]);
  expect(api.requests).toEqual([]);
});

test("opening describes operations and tables, and sends nothing", async () => {
  const parameters = [
    inPath("user", { fallback: "me" }),
    inPath("repo"),
    query("state", { required: true }),
    query("since", { required: true }),
    query("team"),
    query("limit", { required: true }),
  ];
  const body = { mediaType: "application/json", required: true, schema: { type: "object" } };
  const resource = { args: { state: "all" }, parent: { table: "repos", params: { repo: "name", team: "team" } } };
  const others = [{ name: "make", effect: "write", body, reply: { shape: "object" } }];
  const { connection, table, requests } = await testApi(() => [], { parameters, paging }, { resource, others });
  expect(connection.operations).toMatchObject([
    { many: true, table: "things", pagingArgs: ["offset", "limit"], input: { required: ["repo", "state", "since"] } },
    { many: false, input: { properties: { body: { type: "object" } }, required: ["body"] } },
  ]);
  expect(table).toMatchObject({ feed: "pages", parameters: ["repo", "since", "team"], incremental: false });
  expect(requests).toEqual([]);
});

test("with no address, a read and a probe say how to give one", async () => {
  const connection = (await testApi(() => [])).open({ baseUrl: undefined });
  const hint = expect.stringContaining("snappy-os profile set api --base-url");
  expect((await connection.read("list", {}, { limit: 1 })).problem).toMatchObject({ hint });
  expect(await connection.probe()).toMatchObject([{ result: "failed", hint }]);
});

test("a table's arguments go with every walk, with their dates filled in", async () => {
  const resource = { args: { state: "all", from: "{today-1d}" } };
  const list = { path: "/{repo}/things", parameters: [inPath("repo")] };
  const api = await testApi(() => [], list, { resource, now: () => new Date("2030-03-01") });
  await api.walk({ args: { repo: "web" } });
  expect(api.requests[0].url.href).toBe(`${api.origin}/web/things?state=all&from=2030-02-28`);
});

test.each([
  [25, {}, 15, { total: null, truncated: true }],
  [25, {}, 20, { total: null, truncated: true }],
  [25, { "x-total-count": "25" }, 15, { total: 25, truncated: true }],
  [20, {}, 20, { total: 20, truncated: false }],
])("of %i rows with the headers %j, a read of %i says %j", async (count, headers, limit, extent) => {
  const api = await testApi(serving(count, headers), offsets);
  expect(await api.read({}, limit)).toMatchObject({ rows: things(limit), ...extent });
});

test("a paging argument gives exactly that page", async () => {
  const api = await testApi(serving(25), offsets);
  expect(await api.read({ offset: 5 })).toMatchObject({ rows: things(4, 5), total: null, truncated: true });
  expect(await api.read({ limit: 2 })).toMatchObject({ rows: things(2), total: null, truncated: true });
  expect(api.requests).toHaveLength(2);
  const small = await testApi(serving(3, { "x-total-count": "3" }), offsets);
  expect(await small.read({ limit: 5 })).toMatchObject({ total: 3, truncated: false });
});

test("a live read stops after 25 requests, and says so", async () => {
  const api = await testApi(serving(999), offsets);
  expect(await api.read()).toMatchObject({ rows: things(250), truncated: true, warnings: [{ code: "page_limit" }] });
});

test("every row has every column, and the values correct the declared types", async () => {
  const declared = { id: "integer", code: "integer", score: "integer", never: "date", size: "text", day: "datetime" };
  const columns = Object.entries(declared).map(([name, type]) => ({ name, type }));
  const text = `[{"id":9007199254740993,"code":"a1","score":1.5,"size":3,"day":"soon","__proto__":{"a":1}},
    {"id":2,"code":7,"score":2,"constructor":true,"at":"2030-01-01T00:00:00+01:00"}]`;
  const api = await testApi(() => new Response(text), { reply: { columns } });
  const result = await api.read();
  expect(result.columns.map(({ name, type }) => `${name} ${type}`).join()).toBe(
    "id integer,code text,score real,never date,size integer,day text,__proto__ json,constructor boolean,at datetime",
  );
  expect(result.rows.map(Object.values)).toEqual([
    ["9007199254740993", "a1", 1.5, null, 3, "soon", { a: 1 }, null, null],
    [2, "7", 2, null, null, null, null, true, "2030-01-01T00:00:00+01:00"],
  ]);
});

function mailbox(count, broken = undefined) {
  const answer = ({ url }) => {
    const id = Number(url.pathname.split("/")[3]);
    if (!id) return { messages: things(count) };
    if (id === broken) return Response.json({ message: "Not yours" }, { status: 403 });
    return id === 2 ? undefined : { id, at: "1700000000000", headers: [{ name: "Subject", value: `Mail ${id}` }] };
  };
  const parameters = [inPath("user", { fallback: "me" }), query("q")];
  const reply = { shape: "object", columns: [{ name: "at", type: "text" }] };
  const get = { name: "get", path: "/{user}/things/{id}", parameters: [...parameters, inPath("id")], reply };
  const resource = {
    detail: { operation: "get", params: { id: "id" }, args: { format: "metadata" } },
    fields: { subject: "headers[name=subject].value" },
    formats: { at: "epoch_ms" },
  };
  return testApi(answer, { path: "/{user}/things", parameters }, { resource, others: [get] });
}
const mail = (id) => ({ id, subject: `Mail ${id}`, at: 1_700_000_000_000 });
const AT = { name: "at", type: "integer", format: "epoch_ms" };

test("a thin list is filled in, with the resource's fields and formats on every road", async () => {
  const api = await mailbox(3);
  const listed = await api.read({ user: "ann", q: "unread" });
  expect(listed).toMatchObject({ rows: [mail(1), mail(3)], total: 2, truncated: false });
  expect(api.requests.map(({ url }) => url.pathname + url.search)).toContain("/ann/things/1?format=metadata");
  const one = await api.read({ id: 3 }, 1, "get");
  expect(one.rows).toMatchObject([mail(3)]);
  for (const { columns } of [listed, one, api.table]) expect(columns).toContainEqual(AT);
  expect((await api.table.detail({ id: 1 }, {}, api.signal)).value).toMatchObject(mail(1));
  expect(await api.table.detail({ id: 2 }, {}, api.signal)).toEqual({ ok: true, value: undefined });
});

test("a detail takes an argument that its list calls by another name", async () => {
  const list = { path: "/projects/{id}/things", parameters: [inPath("id")] };
  const get = { name: "get", path: "/projects/{project}/things/{id}", parameters: [inPath("project"), inPath("id")] };
  const resource = { detail: { operation: "get", params: { project: [ancestryKey("id")], id: "id" } } };
  const answer = ({ url }) => (url.pathname.endsWith("things") ? things(1) : { id: 1, path: url.pathname });
  const api = await testApi(answer, list, { resource, others: [get] });
  expect((await api.read({ id: 9 })).rows).toEqual([{ id: 1, path: "/projects/9/things/1" }]);
});

test("a field with the format date is a column of dates", async () => {
  const resource = { fields: { day: "start.date" }, formats: { day: "date" } };
  const api = await testApi(() => [{ id: 1, start: {} }], {}, { resource });
  for (const { columns } of [api.table, await api.read()])
    expect(columns).toContainEqual({ name: "day", type: "date" });
});

test("a live read fills in 50 rows at most, and fails when a detail does", async () => {
  const api = await mailbox(80);
  expect(await api.read()).toMatchObject({ truncated: true, warnings: [{ code: "detail_limit" }] });
  expect(api.requests).toHaveLength(51);
  expect((await (await mailbox(80, 3)).read()).problem.message).toContain("Not yours");
});

test.each([
  ["text/csv", "text/plain", '\ufeffzip;price\r\n007;"1,50"\r\n010;2,25\r\n'],
  ["text/tab-separated-values", "text/tab-separated-values", "zip\tprice\n007\t1.5\n010\t2.25"],
  ["application/x-ndjson", "application/json", '{"zip":"007","price":1.5}\n{"zip":"010","price":2.25}\n'],
])("%s is a snapshot, and a live read of it gives typed rows", async (mediaType, served, text) => {
  const api = await testApi(() => new Response(text, { headers: { "content-type": served } }), {
    reply: { mediaType },
  });
  expect(await api.read({}, 1)).toMatchObject({ rows: [{ zip: "007", price: 1.5 }], total: 2, truncated: true });

  const { incoming, done } = (await api.table.snapshot(api.signal)).value;
  const zips = [];
  for await (const { rows } of incoming.batches(() => {})) zips.push(...rows.map(([zip]) => zip));
  expect(zips).toEqual(["007", "010"]);
  done();
  expect(readdirSync(join(api.host.workspace.home, "downloads"))).toEqual([]);
});

test.each([
  [() => new Response("<html>Sign in</html>"), "a web page"],
  [() => new Response('{"error":"Quota used up"}'), "Quota used up"],
  [() => new Response("Not here", { status: 404 }), "Not here"],
  [() => new Response("a\n1", { headers: { link: "<?p=2>; rel=next" } }), "comes in pages"],
])("a snapshot takes no error or first page for the table", async (answer, words) => {
  const api = await testApi(answer, { reply: { mediaType: "text/csv" } });
  expect((await api.table.snapshot(api.signal)).problem.message).toContain(words);
  expect(readdirSync(join(api.host.workspace.home, "downloads"))).toEqual([]);
});

test("a probe prefers the account's own read, and claims no more than it saw", async () => {
  let statuses = {};
  const answer = ({ url }) => Response.json([], { status: statuses[url.pathname] ?? 200 });
  const api = await testApi(answer, offsets, { others: [{ name: "me", path: "/v1/users/me" }] });
  const probe = async (given, connection = api.connection) => {
    statuses = given;
    return (await connection.probe()).map(({ name, result, message }) => `${name} ${result}: ${message}`).at(-1);
  };
  expect(await probe({})).toBe("credential ok: GET /v1/users/me answered with it.");
  expect(await probe({ "/v1/users/me": 403 })).toMatch(/^credential ok: GET \/things .* open to anyone/);
  expect(api.requests.at(-1).url.search).toBe("?limit=1");
  expect(await probe({ "/v1/users/me": 401 })).toMatch(/^credential failed/);
  expect(await probe({ "/v1/users/me": 404, "/things": 404 })).toMatch(/^credential warning: .*nothing is known/);
  expect(await probe({}, api.open({ operations: [operation({ parameters: [inPath("id")] })] }))).toMatch(
    /^server skipped/,
  );
  api.host.credentials.save(undefined);
  expect(await probe({}, api.open())).toMatch(/^credential warning: There is none/);
  api.stop();
  expect(await probe({})).toMatch(/^server failed: No answer came/);
});

test("one operation's 401 does not sign the source out while the account can still be read", async () => {
  let revoked = false;
  const refusal = () => Response.json({ message: "Use a signed app token" }, { status: 401 });
  const answer = ({ url }) => (url.pathname === "/user" && !revoked ? { id: 1 } : refusal());
  const api = await testApi(answer, {}, { others: [{ name: "me", path: "/user", reply: { shape: "object" } }] });
  expect((await api.read()).problem).toMatchObject({ code: "source_error", message: expect.stringContaining("app") });
  revoked = true;
  expect((await api.read()).problem.code).toBe("auth_expired");
  expect(api.host.reports).toEqual(["accepted", "auth_expired"]);
});
