import { setTimeout as sleep } from "node:timers/promises";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { loopback } from "../../../../test/support/api-server.ts";
import { rawServer, TOKEN, testHost } from "../../../../test/support/connector.ts";
import { openClient } from "./client.ts";
import { askedWait } from "./rate-limit.ts";

function clientFor(origin, { limits, ...options } = {}) {
  const host = testHost({ limits });
  const client = openClient({ host, baseUrl: new URL(origin), auth: { type: "bearer" }, ...options });
  const get = (path = "/", send = {}) => client.read({ method: "GET", url: new URL(path, origin) }, send);
  return { host, client, get };
}
const status = (code, headers = {}, body = {}) => Response.json(body, { status: code, headers });
const textOf = (reply) => Buffer.from(reply.value.bytes).toString();
const inTurn =
  (...replies) =>
  () =>
    replies.shift() ?? { fine: true };

test("no more requests run at once than the concurrency allows", async () => {
  let [running, most] = [0, 0];
  const { origin } = await loopback(async () => {
    most = Math.max(most, ++running);
    await sleep(20);
    running--;
    return {};
  });
  const { get } = clientFor(origin, { concurrency: 2 });
  const replies = await Promise.all(Array.from({ length: 8 }, () => get()));
  expect(replies.every(({ ok }) => ok)).toBe(true);
  expect(most).toBe(2);
});

test.each([{ type: "bearer" }, { type: "query", name: "key" }, { type: "header", name: "x-key" }])(
  "a $type credential and the profile's headers follow a redirect only within the origin",
  async (auth) => {
    const foreign = await loopback(({ url }) => status(302, { location: `${own.origin}/back${url.search}` }));
    const own = await loopback(({ url }) => {
      const to = { "/": "/moved", "/moved": `${foreign.origin}/away` }[url.pathname];
      return to ? status(307, { location: to + url.search }) : {};
    });
    const { get, host } = clientFor(own.origin, { auth, headers: { "x-tenant": "acme" } });
    const reply = await get("/?q=a,b");

    const carried = ({ url, headers }) => [
      decodeURIComponent(JSON.stringify([url, headers])).includes(TOKEN),
      "x-tenant" in headers,
    ];
    expect(own.requests.slice(0, 2).flatMap(carried)).toEqual([true, true, true, true]);
    expect(foreign.requests.map(carried)).toEqual([[false, false]]);
    expect(carried(own.requests[2])[0]).toBe(false);
    expect(reply.value.url.href).toBe(`${own.origin}/back?q=a,b`);
    expect(host.reports).toEqual([]);
  },
);

test("another origin's 401 says nothing of the credential", async () => {
  const foreign = await loopback(() => status(401));
  const { origin } = await loopback(() => status(301, { location: foreign.origin }));
  const { get, host } = clientFor(origin);
  expect((await get()).problem).toMatchObject({ code: "source_error", hint: expect.stringContaining("--base-url") });
  expect(host.reports).toEqual([]);
});

test.each([
  ["/", "redirects more than 10 times"],
  ["data:,hello", "not http or https"],
])("a redirect to %s fails", async (location, message) => {
  const { origin } = await loopback(() => status(302, { location }));
  expect((await clientFor(origin).get()).problem.message).toContain(message);
});

test("compressed replies are unpacked, and one that unpacks past the limit is refused", async () => {
  const packed = { "/gzip": gzipSync("[1]"), "/br": brotliCompressSync("[2]"), "/big": gzipSync(Buffer.alloc(5e6)) };
  const { origin } = await loopback(({ url: { pathname } }) => {
    return new Response(packed[pathname], { headers: { "content-encoding": pathname === "/br" ? "br" : "gzip" } });
  });
  const { get } = clientFor(origin, { limits: { pageBytes: 100_000 } });
  expect([textOf(await get("/gzip")), textOf(await get("/br"))]).toEqual(["[1]", "[2]"]);
  expect((await get("/big")).problem).toMatchObject({ code: "too_large", hint: expect.stringContaining("pageBytes") });
});

test("an empty reply that names a coding is empty", async () => {
  const origin = await rawServer((_, response) => response.writeHead(204, { "content-encoding": "gzip" }).end());
  expect(textOf(await clientFor(origin).get())).toBe("");
});

test("an endless reply is cut off at the limit", async () => {
  const origin = await rawServer((_, response) => {
    const more = () => response.write(Buffer.alloc(65_536), (error) => error || setImmediate(more));
    more();
  });
  expect((await clientFor(origin, { limits: { pageBytes: 1e6 } }).get()).problem.code).toBe("too_large");
});

test("a server that stalls, before or during its reply, is given up at the time limit", async () => {
  const origin = await rawServer(({ url }, response) => url === "/during" && response.write("["));
  const { get } = clientFor(origin, { limits: { apiSeconds: 1 } });
  for (const { problem } of await Promise.all([get("/before"), get("/during")])) {
    expect(problem).toMatchObject({ code: "source_error", message: expect.stringContaining("within 1 s") });
  }
});

test("a read is repeated after a dropped connection, a cut reply and a 5xx", async () => {
  const faults = [
    (response) => response.destroy(),
    (response) => response.writeHead(200, { "content-length": 99 }).write("[", () => response.destroy()),
    (response) => response.writeHead(502).end(),
  ];
  const origin = await rawServer((_, response) => (faults.shift() ?? ((it) => it.end("[]")))(response));
  expect(textOf(await clientFor(origin).get("/", { patient: true }))).toBe("[]");
});

test("a lasting 5xx is tried three times for a reader, and a 404 once", async () => {
  const { origin, requests } = await loopback(({ url }) => status(Number(url.pathname.slice(1))));
  const { get } = clientFor(origin);
  expect([(await get("/500")).value.status, (await get("/404")).value.status]).toEqual([500, 404]);
  expect(requests.map(({ url }) => url.pathname)).toEqual(["/500", "/500", "/500", "/404"]);
});

test("a wait is read as seconds, a date, an epoch or a delta, on the server's clock", () => {
  const date = "Tue, 01 Jan 2030 00:00:00 GMT";
  const at = Date.parse(date);
  const wait = (headers) => askedWait(new Headers({ date, ...headers }));
  expect(wait({ "retry-after": "7", "x-ratelimit-reset": "99" })).toBe(7_000);
  expect(wait({ "retry-after": "Tue, 01 Jan 2030 00:00:30 GMT" })).toBe(30_000);
  expect(wait({ "x-ratelimit-reset": String(at / 1000 + 40) })).toBe(40_000);
  expect(wait({ "x-ratelimit-reset": String(at + 1500) })).toBe(1_500);
  expect(wait({ "ratelimit-reset": "12" })).toBe(12_000);
  expect(wait({ ratelimit: '"default";r=0;t=9' })).toBe(9_000);
  expect(wait({ "x-ratelimit-reset": String(at / 1000 - 5) })).toBe(0);
  expect(wait({ "retry-after": "soon" })).toBeUndefined();
});

test.each([
  [429, { "retry-after": "0.05" }, {}],
  [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "0.05" }, {}],
  [403, {}, { error: { errors: [{ reason: "userRateLimitExceeded" }], message: "Slow down" } }],
])("a short rate limit is waited out: %i %j", async (code, headers, body) => {
  const { origin, requests } = await loopback(inTurn(status(code, headers, body)));
  expect((await clientFor(origin).get()).value.status).toBe(200);
  expect(requests).toHaveLength(2);
});

test("a long rate limit says when to retry, and holds back every other request", async () => {
  const { origin, requests } = await loopback(() => status(429, { "retry-after": "600" }));
  const { get } = clientFor(origin, { concurrency: 1 });
  for (const { problem } of await Promise.all([get(), get(), get("/", { patient: true })])) {
    expect(problem).toMatchObject({ code: "rate_limited", hint: expect.stringContaining("in 10 minutes") });
  }
  expect(requests).toHaveLength(1);
});

test("once none remain nothing is sent: a reader is told, and a sync waits until it is stopped", async () => {
  const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "60" };
  const { origin, requests } = await loopback(() => status(200, spent));
  const { get } = clientFor(origin, { concurrency: 1 });
  expect((await get()).ok).toBe(true);
  const stop = new AbortController();
  const sync = get("/", { patient: true, signal: stop.signal });
  expect((await get()).problem.code).toBe("rate_limited");
  stop.abort();
  expect((await sync).problem.code).toBe("interrupted");
  expect(requests).toHaveLength(1);
});

test("a server that always says to retry at once is not asked for ever", async () => {
  const { origin, requests } = await loopback(() => status(429, { "retry-after": "0" }));
  expect((await clientFor(origin).get()).problem.code).toBe("rate_limited");
  expect(requests).toHaveLength(5);
});

test("a 401 takes up a renewed credential once, and is otherwise auth_expired", async () => {
  const { origin, requests } = await loopback(({ headers }) => {
    if (requests.length === 1) host.credentials.save({ token: "the-renewed-token" });
    return requests.length === 2 && headers.authorization.endsWith("renewed-token")
      ? {}
      : status(401, {}, { message: "invalid token" });
  });
  const { get, host } = clientFor(origin);
  expect((await get()).ok).toBe(true);
  expect((await get()).problem).toMatchObject({
    code: "auth_expired",
    message: expect.stringContaining("invalid token"),
    hint: expect.stringContaining("snappy-os signin api"),
  });
  expect(host.reports).toEqual(["accepted", "auth_expired"]);
  expect(requests).toHaveLength(3);
});

test("an echoed secret is blanked in data and in messages, even where the message is cut", async () => {
  const { origin } = await loopback(({ url, headers }) =>
    url.search ? status(401, {}, { message: `${"x".repeat(url.search.slice(1))}${TOKEN} is bad` }) : headers,
  );
  const { get } = clientFor(origin);
  expect(JSON.parse(textOf(await get())).authorization).toBe("Bearer [secret]");
  for (let padding = 290; padding < 400; padding += 10) {
    expect((await get(`/?${padding}`)).problem.message).not.toContain(TOKEN.slice(0, 5));
  }
});
