import { expect, test } from "vitest";
import { loopback } from "../../../../test/support/api-server.ts";
import { openApiApp } from "../../../../test/support/open-api-app.ts";

const ORDERS = Array.from({ length: 7 }, (_, at) => ({ id: at + 1, total: at * 1.5 }));
const from = (start) => ORDERS.slice(start, start + 3);
const after = (start) => (start + 3 < ORDERS.length ? start + 3 : null);

test.each([
  ["one list", "", () => ORDERS],
  ["GeoJSON", "", () => ({ type: "FeatureCollection", bbox: [1, 2, 3, 4], features: ORDERS })],
  ["an envelope of its own", "", () => ({ title: "Shop", generated: "today", sales: ORDERS })],
  [
    "Link headers",
    "",
    ({ at = 0 }) =>
      Response.json(from(+at), { headers: after(+at) ? { link: `<?at=${after(+at)}>; rel="next"` } : {} }),
  ],
  [
    "next URLs",
    "",
    ({ at = 0 }) => ({ count: 7, next: after(+at) && `/v1/orders.json?at=${after(+at)}`, results: from(+at) }),
  ],
  [
    "a cursor",
    "",
    ({ cursor = 0 }) => ({ data: from(+cursor), meta: { next_cursor: after(+cursor)?.toString() ?? null } }),
  ],
  [
    "a page token",
    "",
    ({ pageToken = 0 }) => ({ orders: from(+pageToken), nextPageToken: after(+pageToken)?.toString() }),
  ],
  ["numbered pages", "", ({ page = 1 }) => ({ page: +page, total_pages: 3, data: from(3 * (page - 1)) })],
  ["an offset", "", ({ skip = 0 }) => ({ orders: from(+skip), skip: +skip, limit: 3, total: 7 })],
  ["a later page in the URL", "?page=2&per_page=3", ({ page = 1 }) => from(3 * (page - 1))],
  [
    "a filter in the URL",
    "?shop=007&tag=a+b&tag=c",
    (_, { search }) => (search === "?shop=007&tag=a%20b&tag=c" || search === "?shop=007&tag=a+b&tag=c" ? ORDERS : []),
  ],
  ["JSON Lines", "", () => new Response(ORDERS.map((order) => JSON.stringify(order)).join("\n"))],
  [
    "CSV",
    "?out=csv",
    ({ out }) =>
      out && new Response(`\ufeffid;total\r\n${ORDERS.map(({ id, total }) => `${id};${total}\r\n`).join("")}`),
  ],
])("a URL that answers with %s becomes a whole table", async (_, query, answer) => {
  const app = await openApiApp();
  const api = await loopback(({ url }) => answer(Object.fromEntries(url.searchParams), url));
  expect(await app.connect(`${api.origin}/v1/orders.json${query}`)).toMatchObject({ ok: true });
  expect(await app.sync()).toMatchObject({ tables: [{ name: "orders", rows: 7, complete: true }] });
  expect(await app.rows("SELECT id, total FROM a.orders ORDER BY id")).toEqual(ORDERS);
});

test("each list of records at a URL is a table", async () => {
  const app = await openApiApp();
  const api = await loopback(() => ({ title: "Shop", users: from(0), sales: ORDERS }));
  await app.connect(`${api.origin}/export.json`);
  const { tables } = await app.sync();
  expect(Object.fromEntries(tables.map(({ name, rows }) => [name, rows]))).toEqual({ users: 3, sales: 7 });
});

test("a base URL may hold the start of the path, and one object is a table of one row", async () => {
  const app = await openApiApp();
  const api = await loopback(({ url }) =>
    url.pathname === "/v1/Daily%20Rates" ? { base: "EUR", usd: 1.1 } : undefined,
  );
  await app.connect(`${api.origin}/v1/Daily Rates`, { baseUrl: `${api.origin}/v1` });
  await app.sync();
  expect(await app.rows("SELECT base, usd FROM a.daily_rates")).toEqual([{ base: "EUR", usd: 1.1 }]);
});

test("an error inside a 200, or a page in place of a file, is not taken for data", async () => {
  const app = await openApiApp();
  const api = await loopback(({ url }) =>
    url.pathname === "/orders" ? { ok: false, error: "invalid_auth" } : new Response('<html><input type="password">'),
  );
  expect((await app.connect(`${api.origin}/orders`)).error.code).toBe("auth_expired");
  expect((await app.connect(`${api.origin}/orders.csv`)).error.message).toContain("sign-in page");
});
