import { expect, test } from "vitest";
import { openTestApp } from "../../../test/support/test-app.ts";

const records = [
  [1, "Oslo", "2026-01-05", true, 1, "9007199254740993", '{"a": 1}'],
  [2, "oslo", "2026-01-20", false, 2, "9007199254740992", '{"a": 2}'],
  [3, null, "2026-02-01", true, 4, "9007199254740993", '{"a": 1}'],
  [4, "x' OR 1 --", "2026-02-02", true, 8, "5", '{"a": 2}'],
  [5, null, "2026-02-03", false, 16, "5", "null"],
].map(
  ([id, city, day, paid, total, account, meta]) =>
    `${JSON.stringify({ id, city, day, paid, total }).slice(0, -1)},"account":${account},"meta":[${meta}]}`,
);
const files = { shop: { "orders.jsonl": records.join("\n"), "cities.csv": "city,country\nOslo,Norway\n" } };
const binding = (sql, params = {}) => ({ handle: "sql", args: { sql, params } });

test("the rows behind each figure add up to it", async () => {
  const { call } = await openTestApp({ files });
  const figures = "count(*) AS n, sum(total) AS sum";
  for (const sql of [
    `SELECT ${figures} FROM shop.orders WHERE paid OR total > :key1`,
    `SELECT city, paid, ${figures} FROM shop.orders WHERE id = 1 OR total > :key1 GROUP BY 1, orders.paid`,
    `SELECT strftime('%m', o.day), ${figures} FROM shop.orders o GROUP BY STRFTIME( '%m', day ) HAVING n > 1 ORDER BY 2 LIMIT 5`,
    `SELECT total > 2 OR paid AS big, ${figures} FROM shop.orders WHERE big IS NOT NULL GROUP BY big`,
    `SELECT upper(city) AS city, ${figures} FROM shop.orders GROUP BY 1`,
    `SELECT city, ${figures} FROM shop.orders GROUP BY city COLLATE NOCASE`,
    `SELECT account + 0 AS account2, ${figures} FROM shop.orders GROUP BY 1`,
    `SELECT meta, ${figures} FROM shop.orders GROUP BY 1`,
    `SELECT total / 3.0 AS third, ${figures} FROM shop.orders GROUP BY 1`,
    `WITH o AS (SELECT * FROM shop.orders WHERE total > :key1 - 2) SELECT c.*, ${figures} FROM o LEFT JOIN shop.cities c USING (city) GROUP BY 1, 2;`,
    `WITH g AS (SELECT city, ${figures} FROM shop.orders GROUP BY 1) SELECT n, sum, city AS place FROM g WHERE n > 0`,
  ]) {
    const read = await call("read", binding(sql, { key1: 2 }));
    expect(read.drillable, sql).toBe(true);
    expect(read.rows.length).toBeGreaterThan(0);
    for (const row of read.rows) {
      const drilled = await call("drill", { binding: read.binding, row });
      const { rows, error } = await call("sql", { sql: drilled.sql, params: drilled.params });
      expect(error, drilled.sql).toBeUndefined();
      expect([rows.length, rows.reduce((sum, { total }) => sum + total, 0)], drilled.sql).toEqual([row.n, row.sum]);
    }
  }
});

test("what has no plain rows behind it says why, and is not called drillable", async () => {
  const { call } = await openTestApp({ files });
  for (const [sql, why] of [
    ["SELECT * FROM shop.orders", "no aggregate"],
    ["SELECT count(*) FROM shop.orders UNION SELECT count(*) FROM shop.cities", "several SELECTs"],
    ["SELECT count(*) FROM shop.orders GROUP BY city", "groups by city"],
    ["SELECT upper(city) AS city, count(*) FROM shop.orders GROUP BY city", "groups by city"],
    ["SELECT (SELECT count(*) FROM shop.orders)", "reads no table"],
  ]) {
    expect((await call("read", binding(sql))).drillable, sql).toBeUndefined();
    expect((await call("drill", { binding: binding(sql), row: {} })).error.message).toContain(why);
  }
  const grouped = binding("SELECT city, count(*) FROM shop.orders GROUP BY 1");
  expect((await call("drill", { binding: grouped })).error.message).toContain("lacks city");
  expect((await call("drill", { binding: binding("SELECT count(*) FROM shop.orders") })).sql).toBe(
    "SELECT *\nFROM shop.orders",
  );
  expect((await call("drill", { binding: binding("SELECT count(totl) FROM shop.orders") })).error.hint).toContain(
    '"total"',
  );
  expect((await call("drill", { binding: { handle: "shop_orders", args: {} } })).error.code).toBe("bad_input");
  expect((await call("drill", { binding: grouped, row: { city: "Oslo" } }, { name: "guest" })).error.code).toBe(
    "not_granted",
  );
});
