import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { expect, onTestFinished, test } from "vitest";
import { loopback } from "../../../../test/support/api-server.ts";
import { query, rawServer, TOKEN, testApi, things } from "../../../../test/support/connector.ts";
import { repeats } from "./repeats.ts";

const ALL = things(7);
const IDS = ALL.map(({ id }) => id);
/** The server gives 3 rows at most, however many are asked for. */
const size = { param: "limit", value: 100 };
const from = (offset) => ALL.slice(Number(offset ?? 0), Number(offset ?? 0) + 3);
const after = (offset) => (Number(offset ?? 0) + 3 < ALL.length ? String(Number(offset ?? 0) + 3) : null);
const withHeaders = (body, headers) => Response.json(body, { headers });
const byQuery = (answer) => (request) => answer(Object.fromEntries(request.url.searchParams), request);
const linked = byQuery(({ at }, { url }) => {
  url.searchParams.set("at", after(at));
  return withHeaders(from(at), after(at) ? { link: `</x?a=1,2>; rel="first", <${url}>; rel="next"` } : {});
});
const cursor = { paging: { type: "cursor", param: "c", at: "meta.next", size }, reply: { rowsAt: "items" } };
const cursored = byQuery(({ c }) => ({ items: from(c), meta: { next: after(c) ?? "" } }));
const paged = (first) => byQuery(({ page = first }) => from((page - first) * 3));
const page = (more = {}) => ({ paging: { type: "page", param: "page", size, ...more } });

const PLANS = {
  "a Link header": [linked, { paging: { type: "link", size } }, 3],
  "a Link header, with no plan": [linked, {}, 3],
  "a Link header, against the plan": [linked, page({ first: 1 }), 3],
  "a next URL": [
    byQuery(({ at }) => ({ items: from(at), forward: after(at) && `/things?at=${after(at)}` })),
    { paging: { type: "next_url", at: "forward" } },
    3,
  ],
  "a next URL, with no plan": [
    byQuery(({ at }) => ({ data: from(at), links: { next: after(at) && { href: `?at=${after(at)}` } } })),
    { reply: { shape: "unknown" } },
    3,
  ],
  "a nested cursor": [cursored, cursor, 3],
  "a cursor in a header": [
    byQuery(({ c }) => withHeaders(from(c), after(c) ? { "x-next": after(c) } : {})),
    { paging: { type: "cursor", param: "c", header: "x-next" } },
    3,
  ],
  "a cursor in a POST body": [
    ({ body }) => ({ items: from(JSON.parse(body).page.start), next: after(JSON.parse(body).page.start) }),
    {
      method: "POST",
      paging: { type: "cursor", param: "body.page.start", at: "next", size: { param: "body.page.size", value: 9 } },
    },
    3,
  ],
  "a Relay connection": [
    ({ body }) => {
      const { after: c } = JSON.parse(body).variables;
      const pageInfo = { endCursor: after(c) ?? "end", hasNextPage: !!after(c) };
      return { data: { things: { edges: from(c).map((node) => ({ node })), pageInfo } } };
    },
    {
      method: "POST",
      graphql: "query",
      parameters: [query("after", { in: "variable" })],
      reply: { rowsAt: "data.things.edges", itemAt: "node" },
      paging: {
        type: "cursor",
        param: "after",
        at: "data.things.pageInfo.endCursor",
        more: "data.things.pageInfo.hasNextPage",
      },
    },
    3,
  ],
  "the last id": [
    byQuery(({ last }) => ({ data: from(last), has_more: !!after(last) })),
    { paging: { type: "last_id", param: "last", field: "id", more: "has_more", size } },
    3,
  ],
  "pages from 1": [paged(1), page({ first: 1 }), 4],
  "pages from 0": [paged(0), page({ first: 0 }), 4],
  "pages that turn out to start at 1": [paged(1), page(), 6],
  "pages that turn out to start at 0": [paged(0), page(), 4],
  "an offset, to an empty page": [byQuery(({ o }) => from(o)), { paging: { type: "offset", param: "o", size } }, 4],
  "an offset, to a total": [
    byQuery(({ o }) => ({ values: from(o), n: 7 })),
    { paging: { type: "offset", param: "o", total: "n", size } },
    3,
  ],
  "an offset, to X-Total-Count": [
    byQuery(({ o }) => withHeaders(from(o), { "x-total-count": "7" })),
    { paging: { type: "offset", param: "o", size } },
    3,
  ],
  "an offset, past a total that is too low": [
    byQuery(({ o }) => ({ values: from(o), total: 2 })),
    { paging: { type: "offset", param: "o", size } },
    4,
  ],
};

test.each(Object.keys(PLANS))("every row arrives once, resumed or live, by %s", async (name) => {
  const [answer, list, requests] = PLANS[name];
  const api = await testApi(answer, list);
  const whole = await api.walk();
  expect(whole).toMatchObject({ ids: IDS, problem: undefined });
  expect(whole.last.resume).toBeUndefined();
  expect(api.requests).toHaveLength(requests);

  const rest = await api.walk({ resume: whole.pages[0].resume });
  expect(rest).toMatchObject({ ids: IDS.slice(3), problem: undefined });
  expect(await api.read()).toMatchObject({ rows: ALL, total: 7, truncated: false });
});

test("an empty page with a fresh cursor is not the end, and one that echoes its cursor is", async () => {
  const pages = { "": [[], "a"], a: [things(2), "b"], b: [[], "b"] };
  const api = await testApi(
    byQuery(({ c = "" }) => ({ items: pages[c][0], meta: { next: pages[c][1] } })),
    cursor,
  );
  expect(await api.walk()).toMatchObject({ ids: [1, 2], problem: undefined });
});

const takes = (...names) => ({
  parameters: names.map((name) => query(name, { schema: { type: "integer" } })),
  reply: { shape: "unknown" },
});
const by = (name, wrap) => [byQuery(({ [name]: at }) => wrap(from(at), after(at))), takes(name)];
const status = (code, message = "No") => Response.json({ message }, { status: code });
const numbered = (wrap) => byQuery(({ page = 1 }) => wrap(from((page - 1) * 3), Number(page)));
const offset = (more = {}) => ({ paging: { type: "offset", param: "startIndex", size, ...more } });

test.each([
  ["meta.cursor", ...by("cursor", (items, cursor) => ({ items, meta: { cursor } }))],
  ["paging.cursors.after", ...by("after", (data, after) => ({ data, paging: { cursors: { after } } }))],
  ["a bookmark", ...by("bookmark", (docs, next) => ({ docs, bookmark: next ?? "7" }))],
  ["nextPageToken", ...by("pageToken", (items, next) => ({ items, nextPageToken: next ?? undefined }))],
  ["a header", ...by("token", (rows, next) => withHeaders(rows, next ? { "x-continuation-token": next } : {}))],
  ["starting_after", ...by("starting_after", (data, next) => ({ data, has_more: !!next }))],
  ["a list of links", ...by("o", (items, o) => ({ items, links: o ? [{ rel: "next", href: `?o=${o}` }] : [] }))],
  ["a cursor that is not where the plan says", byQuery(({ c }) => ({ items: from(c), next_cursor: after(c) })), cursor],
  ["since an id", byQuery(({ since }) => from(since)), takes("since", "per_page")],
  [
    "before an id",
    byQuery(({ before = 8 }) =>
      ALL.slice(0, before - 1)
        .slice(-3)
        .reverse(),
    ),
    takes("before", "limit"),
  ],
  ["a limit alone", byQuery(({ limit = 3 }) => ALL.slice(0, limit)), takes("limit")],
  ["a total of one page", numbered((data) => ({ data, total: data.length })), page({ total: "total" })],
  ["a page 0 before the default", byQuery(({ page = 1 }) => from(page * 3)), page()],
  [
    "an offset from 1",
    byQuery(({ startIndex = 1 }) => ({ items: from(startIndex - 1), startIndex })),
    { ...offset(), parameters: [query("startIndex")] },
  ],
  ["a 404 past the last page", numbered((rows) => (rows.length > 0 ? rows : status(404))), page()],
  [
    "a last page that repeats",
    byQuery(({ page = 1 }) => ({ items: from(Math.min(page, 3) * 3 - 3), total_pages: 3 })),
    page({ first: 1 }),
  ],
  ["a size that is refused", byQuery(({ limit, startIndex }) => (limit ? status(400) : from(startIndex))), offset()],
  [
    "a size that GraphQL refuses",
    ({ body }) =>
      JSON.parse(body).variables.first > 50 ? { errors: [{ message: "first must be <= 50" }] } : { data: ALL },
    {
      method: "POST",
      graphql: "query",
      parameters: [query("first", { in: "variable", fallback: 100 })],
      reply: { rowsAt: "data" },
      paging: { type: "link", size: { param: "first", value: 100 } },
    },
  ],
])("what the description leaves out or gets wrong is learnt from the replies: %s", async (_, answer, list) => {
  const api = await testApi(answer, list);
  const { ids, problem, last, pages } = await api.walk();
  expect([ids.toSorted(), problem, last.resume, last.unconfirmed]).toEqual([IDS, undefined, undefined, undefined]);
  expect((await api.walk({ resume: pages[0].resume })).problem).toBeUndefined();
  expect(await api.read()).toMatchObject({ total: 7, truncated: false });
});

test("a 404 after a full page is the end only if the next page is missing too, and proves no row gone", async () => {
  const missing = (isMissing) =>
    testApi(
      numbered((rows, at) => (isMissing(at) ? status(404) : rows)),
      page(),
    );
  expect((await (await missing((at) => at === 2)).walk()).problem.code).toBe("not_found");
  expect(await (await missing((at) => at > 2)).walk()).toMatchObject({
    problem: undefined,
    last: { unconfirmed: true },
  });
});

test("pages of different rows that share their ids are all read", async () => {
  const lines = numbered((_, order) => (order > 3 ? [] : things(2).map((line) => ({ ...line, order }))));
  const { ids, problem } = await (await testApi(lines, page({ first: 1 }))).walk();
  expect([ids, problem]).toEqual([[1, 2, 1, 2, 1, 2], undefined]);
});

test.each([
  [{ code: 500, msg: "internal error", data: [] }, "source_error"],
  [{ code: 10002, msg: "query failed", data: null }, "source_error"],
  [{ status: "fail", data: [] }, "source_error"],
  [{ status: "OVER_QUERY_LIMIT", error_message: "quota", data: [] }, "source_error"],
  [Response.json({}, { status: 202 }), "source_error"],
  [{}, "unconfirmed"],
  [{ data: null }, "unconfirmed"],
  [{ resultSizeEstimate: 0 }, "empty"],
  [{ data: null, meta: { total: 0 } }, "empty"],
  [{ code: 1, msg: "no error", data: [] }, "empty"],
  [{ status: "ZERO_RESULTS", data: [] }, "empty"],
])("a reply with no rows, %j, counts as %s", async (reply, verdict) => {
  const { problem, last } = await (await testApi(() => reply, { reply: { rowsAt: "data" } })).walk();
  expect(problem?.code ?? (last.unconfirmed ? "unconfirmed" : "empty")).toBe(verdict);
});

test("a key that the server copies into a row is blanked", async () => {
  const answer = ({ url }) => [{ id: 1, links: { self: url.search }, key: TOKEN }];
  const { rows } = await (await testApi(answer, {}, { auth: { type: "query", name: "key" } })).walk();
  expect(rows).toEqual([{ id: 1, links: { self: "?key=[secret]" }, key: "[secret]" }]);
});

let tick = 0;
test.each([
  ["points back", byQuery(({ c = 0 }) => ({ items: things(1, tick++), meta: { next: (c % 3) + 1 } })), cursor],
  ["points back", () => withHeaders(things(1, tick++), { link: "</things>; rel=next" }), {}],
  ["same page again", () => [{ id: 1, price: tick++ }], page()],
  ["same page again", () => ({ items: ALL, meta: { next: `c${tick++}` } }), cursor],
  ["only empty pages", () => ({ items: [], meta: { next: `c${tick++}` } }), cursor],
  ["there is more", () => ({ data: ALL, has_more: true }), {}],
  ["there is more", () => ({ data: ALL, has_more: true }), { paging: { type: "none" } }],
  ["counts 90 rows", () => ({ data: ALL, meta: { total: 90 } }), {}],
  ["counts 90 rows", () => withHeaders(ALL, { "x-total-count": "90" }), { paging: { type: "link" } }],
  ["gives a cursor", () => ({ data: ALL, nextPageToken: "abc" }), {}],
  ["gives a cursor", () => withHeaders(ALL, { "x-next-cursor": "abc" }), {}],
  ["counts 6 pages", () => ({ data: ALL, page: 1, total_pages: 6 }), {}],
  ["counts 90 rows", () => Response.json(ALL, { status: 206, headers: { "content-range": "0-6/90" } }), {}],
  ["there is more", () => Response.json(ALL, { status: 206 }), {}],
  ["there is more", () => ({ data: ALL, truncated: true }), {}],
  ["one page is full", () => ALL, { parameters: [query("limit", { schema: { default: 7 } })] }],
  ["one page is full", byQuery(({ limit }) => things(Math.min(limit, 100))), { parameters: [query("limit")] }],
])("a walk that cannot get on is partial: %s", async (cause, answer, list) => {
  const api = await testApi(answer, { ...list, incremental: { type: "since", param: "s", format: "date" } });
  const { problem, last, ids } = await api.walk();
  expect(problem).toMatchObject({ code: "partial", message: expect.stringContaining(cause) });
  expect(problem.hint).toContain("operations.list.paging");
  expect(new Set(ids).size).toBe(ids.length);
  expect([typeof last.resume, last.watermark]).toEqual(["string", undefined]);
  expect(await api.read()).toMatchObject({ truncated: true });
});

test("a cycle longer than what is remembered is noticed, and only once it is one", () => {
  const isRepeat = repeats();
  let count = 0;
  while (count < 100_000 && !isRepeat(String(count % 10_001))) count++;
  expect(count).toBeGreaterThanOrEqual(10_001);
  expect(count).toBeLessThan(100_000);
});

test("a server that ignores the page but gave its whole count is complete", async () => {
  const api = await testApi(() => ({ items: ALL, total: 7 }), page({ first: 1 }));
  expect(await api.walk()).toMatchObject({ ids: IDS, problem: undefined });
});

test("with paging set to none, a total is not taken for a count of rows", async () => {
  const api = await testApi(() => ({ items: ALL, total: 1500 }), { paging: { type: "none" } });
  expect(await api.read()).toMatchObject({ total: 7, truncated: false });
});

test("a key that the server copies into its links is in no resume, and goes to no other origin", async () => {
  const foreign = await loopback(() => things(1, 9));
  const answer = byQuery(({ at }, { url }) => {
    const next = at ? `${foreign.origin}/${url.search}` : `${url}&at=1`;
    return withHeaders(things(1, Number(at ?? 0)), { link: `<${next}>; rel="next"` });
  });
  const api = await testApi(answer, {}, { auth: { type: "query", name: "key" } });
  const { pages, ids } = await api.walk();
  expect(ids).toEqual([1, 2, 10]);
  expect(JSON.stringify([pages, foreign.requests])).not.toContain("s3cret");
  expect((await api.walk({ resume: pages[0].resume })).ids).toEqual([2, 10]);
  expect(api.requests.map(({ url }) => url.searchParams.getAll("key"))).toEqual([[TOKEN], [TOKEN], [TOKEN]]);
});

test("the next page is being served while the consumer holds the thread", async () => {
  const served = new Int32Array(new SharedArrayBuffer(4));
  const server = `
    const { workerData: served, parentPort } = require("node:worker_threads");
    const server = require("node:http").createServer((_, response) => {
      const id = Atomics.add(served, 0, 1);
      Atomics.notify(served, 0);
      response.end(JSON.stringify({ items: [{ id }], meta: { next: id < 3 ? id + 1 : null } }));
    }).listen(0, "127.0.0.1", () => parentPort.postMessage(server.address().port));`;
  const worker = new Worker(server, { eval: true, workerData: served });
  onTestFinished(() => worker.terminate());
  const api = await testApi(undefined, cursor, { origin: `http://127.0.0.1:${(await once(worker, "message"))[0]}` });
  const counts = [];
  for await (const { value } of api.table.walk({ args: {} }, api.signal)) {
    if (value.resume) Atomics.wait(served, 0, counts.length + 1, 10_000);
    counts.push(Atomics.load(served, 0));
  }
  expect(counts).toEqual([2, 3, 4, 4]);
});

const since = (more = {}) => ({ ...cursor, incremental: { type: "since", param: "s", format: "datetime", ...more } });
const SERVER_NOW = Date.parse("2020-05-05T12:00:00Z");

test.each([
  ["datetime", "2020-05-05T12:00:00Z"],
  ["date", "2020-05-04"],
  ["epoch_seconds", SERVER_NOW / 1000],
  ["epoch_ms", SERVER_NOW],
])("since goes as %s, inside a nested argument, beside the table's own", async (format, gte) => {
  const list = { method: "POST", graphql: "query", parameters: [query("filter", { in: "variable" })] };
  const incremental = { type: "since", param: "filter.updatedAt.gte", format };
  const api = await testApi(() => [], { ...list, incremental }, { resource: { args: { filter: { team: "a" } } } });
  await api.walk({ since: new Date(SERVER_NOW).toISOString() });
  expect(JSON.parse(api.requests[0].body).variables).toEqual({ filter: { team: "a", updatedAt: { gte } } });
  expect(api.table.args).toEqual({ filter: { team: "a" } });
});

test("the watermark is just before the walk began by the server's clock, however long it took and was resumed", async () => {
  let elapsed = 0;
  const answer = (request) => withHeaders(cursored(request), { date: new Date(SERVER_NOW + elapsed).toUTCString() });
  const api = await testApi(answer, since(), { now: () => new Date(Date.parse("2031-01-01") + elapsed) });
  const begun = await api.walk({}, 1);
  expect(begun.last.watermark).toBeUndefined();
  elapsed = 3_600_000;
  expect((await api.walk({ resume: begun.last.resume })).last.watermark).toBe("2020-05-05T11:59:00.000Z");
});

test.each([
  ["at", "2020-05-05T11:59:00.000Z"],
  [undefined, "2030-12-31T23:45:00.000Z"],
])("with no Date header and the field %s, the watermark is %s", async (field, watermark) => {
  const origin = await rawServer((_, response) => {
    response.sendDate = false;
    response.end(JSON.stringify({ items: [{ at: "2020-05-05T12:00:00Z" }, { at: "2019-01-01T00:00:00Z" }] }));
  });
  const api = await testApi(undefined, since({ field }), { origin, now: () => new Date("2031-01-01") });
  expect((await api.walk({ since: "2018-01-01T00:00:00.000Z" })).last.watermark).toBe(watermark);
});

test("times with no zone widen the overlap, and a walk that finds no change keeps it", async () => {
  const date = new Date(SERVER_NOW).toUTCString();
  const answer = byQuery(({ s }) => withHeaders({ items: s ? [] : [{ at: "2020-05-05 07:00:00" }] }, { date }));
  const api = await testApi(answer, since({ field: "at" }), { now: () => new Date(SERVER_NOW) });
  const { watermark } = (await api.walk()).last;
  expect(watermark).toBe("2020-05-04T23:59:00.000Z");
  expect((await api.walk({ since: watermark })).last.watermark).toBe(watermark);
});

test("changes that fall short of a total for the whole list lead to a whole walk", async () => {
  const api = await testApi(
    byQuery(({ s }) => ({ items: s ? from(6) : ALL, total: 7 })),
    since(),
  );
  const walked = await api.walk({ since: "2020-01-01T00:00:00Z" });
  expect(walked).toMatchObject({ ids: IDS, problem: undefined, last: { restarted: true } });
});

test("a token brings changes and deletions, and one that is gone starts the walk over", async () => {
  const answer = byQuery(({ t, c }) => {
    if (t === "old") return Response.json({ error: { message: "Gone" } }, { status: 410 });
    if (t) return { items: [{ id: 1 }, { id: 2, status: "cancelled" }], token: "newer" };
    return { items: from(c), meta: { next: after(c) }, token: after(c) ? undefined : "new" };
  });
  const list = { ...cursor, incremental: { type: "token", param: "t", at: "token" } };
  const api = await testApi(answer, list, { resource: { deleted: { field: "status", value: "cancelled" } } });
  expect((await api.walk({ since: "new" })).last).toMatchObject({
    rows: [{ id: 1 }],
    removed: [{ id: 2 }],
    watermark: "newer",
  });
  const over = await api.walk({ since: "old" });
  expect(over).toMatchObject({ ids: IDS, last: { watermark: "new" } });
  expect(over.pages.map(({ restarted }) => restarted)).toEqual([true, undefined, undefined]);
  expect((await api.walk({ since: "old", resume: over.pages[0].resume })).ids).toEqual(IDS.slice(3));
});

test("a resume that is refused or unreadable starts over, and one that meets a 403 does not", async () => {
  const refusals = [];
  const api = await testApi((request) => refusals.shift() ?? cursored(request), cursor);
  const { resume } = (await api.walk()).pages[0];
  refusals.push({ ok: false, error: "invalid_cursor" });
  for (const text of [resume, "nonsense"]) {
    const { ids, pages } = await api.walk({ resume: text });
    expect([ids, pages[0].restarted]).toEqual([IDS, true]);
  }
  refusals.push(Response.json({}, { status: 403 }));
  expect(await api.walk({ resume })).toMatchObject({ pages: [], problem: { code: "source_error" } });
});
