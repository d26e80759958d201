import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openTestApp } from "../../../test/support/test-app.ts";

const files = {
  shop: {
    "orders.csv": "id,customer,zip,paid,total\n1,7,00420,true,10.5\n2,7,5,false,4\n3,8,90210,true,20\n",
    "order.csv": "order,note\n1,first\n",
  },
  crm: { "customers.csv": "id,name\n7,Åsa\n8,Kite\n" },
};
const FOREVER = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";

async function open(options = {}) {
  const app = await openTestApp({ files, ...options });
  return { ...app, sql: (sql, more = {}) => app.call("sql", { sql, ...more }) };
}

test("a join across sources keeps both id columns, their types, and names every table behind it", async () => {
  const { sql } = await open();
  const result = await sql(
    "SELECT o.id, c.id, c.name, o.paid FROM shop.orders o JOIN crm.customers c ON c.id = o.customer ORDER BY 1; -- done",
  );
  expect(result.rows[0]).toEqual({ id: 1, id_2: 7, name: "Åsa", paid: true });
  expect(result.columns.map(({ type }) => type)).toEqual(["integer", "integer", "text", "boolean"]);
  expect(result.sources.map(({ source, table }) => `${source}.${table}`).sort()).toEqual([
    "crm.customers",
    "shop.orders",
  ]);
  expect(result).toMatchObject({ total: 3, truncated: false, state: "cached", complete: true });
});

test("truncated is about the reply, and limited is about the statement's own LIMIT", async () => {
  const { sql } = await open();
  expect(await sql("SELECT * FROM shop.orders", { limit: 2 })).toMatchObject({ total: 3, truncated: true });
  expect(await sql("SELECT * FROM shop.orders LIMIT :n", { params: { n: 2 } })).toMatchObject({
    total: 2,
    truncated: false,
    limited: true,
  });
  expect((await sql("SELECT * FROM shop.orders LIMIT 9")).limited).toBeUndefined();
  expect((await sql("SELECT * FROM (SELECT * FROM shop.orders LIMIT 1)")).limited).toBeUndefined();
  expect(await sql("SELECT * FROM shop.orders WHERE 0")).toMatchObject({ rows: [], total: 0, state: "cached" });
  expect(await sql("SELECT 1", { limit: 10_001 })).toMatchObject({ error: { code: "too_large" } });
});

test("rows stop at the byte limit and say so, and endless rows have an unknown total", async () => {
  const { sql, call } = await open();
  await call("settings.set", { limits: { readBytes: 1000 } });
  const result = await sql(`${FOREVER} SELECT hex(zeroblob(200)) AS wide FROM n`);
  expect(result).toMatchObject({ truncated: true, total: null, warnings: [{ code: "too_large" }] });
  expect(result.rows).toHaveLength(2);
  expect(await sql("SELECT zeroblob(5000)")).toMatchObject({ error: { code: "too_large" } });
});

test("parameters keep their kind, and large integers their digits", async () => {
  const { sql } = await open();
  const rows = async (...args) => (await sql(...args)).rows;
  expect(await rows("SELECT id FROM shop.orders WHERE zip = :zip", { params: { zip: 5 } })).toEqual([{ id: 2 }]);
  expect(await rows("SELECT id FROM shop.orders WHERE paid = :paid", { params: { paid: false } })).toEqual([{ id: 2 }]);
  expect(await rows("SELECT sum(value) AS n FROM json_each(:ids)", { params: { ids: [1, 2] } })).toEqual([{ n: 3 }]);
  expect(await rows("SELECT 9007199254740993 AS big")).toEqual([{ big: "9007199254740993" }]);
  expect(
    await rows(
      "SELECT major(1050, 'usd') AS a, major(1050, 'JPY') AS b, major(1050, 'KWD') AS c, major(NULL, 'USD') AS d",
    ),
  ).toEqual([{ a: 10.5, b: 1050, c: 1.05, d: null }]);
});

test("a value keeps its meaning in a compound, as a parameter and under a computed LIMIT", async () => {
  const { sql, call } = await open();
  expect((await sql("SELECT * FROM (SELECT 1 AS n UNION ALL SELECT paid FROM shop.orders) LIMIT 1")).rows).toEqual([
    { n: 1 },
  ]);
  expect(
    (
      await sql("SELECT 9007199254740993 = :id AS same, major('', 'USD') AS blank", {
        params: { id: "9007199254740993" },
      })
    ).rows,
  ).toEqual([{ same: 1, blank: null }]);
  expect((await sql("SELECT * FROM shop.orders LIMIT 1 + 10")).limited).toBeUndefined();
  expect((await sql("SELECT * FROM shop.orders LIMIT (2) OFFSET 1")).limited).toBe(true);
  expect((await sql("SELCT 1")).error.code).toBe("bad_arguments");
  expect((await call("settings.set", { limits: { sqlSeconds: 9_999_999 } })).error.code).toBe("bad_input");
});

test(":today and :now are the person's", async () => {
  const { sql, call } = await open({ now: () => new Date("2026-03-01T02:00:00Z") });
  const clock = "SELECT :today AS today, :now AS now, datetime('2026-03-01 02:00', 'localtime') AS local";
  await call("settings.set", { timeZone: "America/Los_Angeles" });
  expect((await sql(clock)).rows).toEqual([
    { today: "2026-02-28", now: "2026-02-28T18:00:00", local: "2026-02-28 18:00:00" },
  ]);
  await call("settings.set", { timeZone: "pacific/auckland" });
  expect((await sql(clock)).rows).toEqual([
    { today: "2026-03-01", now: "2026-03-01T15:00:00", local: "2026-03-01 15:00:00" },
  ]);
});

test("nothing but one SELECT over content tables runs", async () => {
  const { sql, home, folder } = await open();
  const refused = {
    wrong_lane: [
      "DELETE FROM shop.orders",
      "WITH x AS (SELECT 1) DELETE FROM shop.orders RETURNING id",
      "SELECT 1; DROP TABLE shop.orders",
      `ATTACH '${join(home, "snappy.db")}' AS home`,
      `VACUUM INTO '${join(folder, "copy.db")}'`,
      "/* select */ PRAGMA query_only = 0",
      "EXPLAIN SELECT 1",
    ],
    bad_arguments: [
      "SELECT * FROM pragma_database_list",
      "SELECT * FROM dbstat",
      "SELECT * FROM shop.sqlite_schema",
      "SELECT * FROM shop._snappy_tables",
      "SELECT (SELECT count(*) FROM shop._snappy_tables) FROM json_each('[1]')",
      "SELECT * FROM settings",
      "SELECT load_extension('x')",
    ],
  };
  for (const [code, statements] of Object.entries(refused)) {
    for (const statement of statements) expect((await sql(statement)).error?.code, statement).toBe(code);
  }
  expect((await sql("SELECT count(*) AS n FROM shop.orders")).rows).toEqual([{ n: 3 }]);
  expect(readdirSync(folder)).not.toContain("copy.db");
});

test("a mistake names the nearest real table, column or parameter", async () => {
  const { sql } = await open();
  expect((await sql("SELECT * FROM customers")).error.hint).toContain('Did you mean "crm.customers"');
  expect((await sql("SELECT o.totl FROM shop.orders o")).error.hint).toContain('Did you mean "total"');
  expect((await sql("SELECT :who")).error.hint).toContain('{"who"');
});

describe("a runaway statement is killed", () => {
  test("at the time limit, while other reads go on", async () => {
    const { sql, call } = await open();
    await call("settings.set", { limits: { sqlSeconds: 5 } });
    const order = [];
    const runaway = sql(`${FOREVER} SELECT count(*) FROM n`).finally(() => order.push("runaway"));
    expect((await sql("SELECT count(*) AS n FROM shop.orders").finally(() => order.push("quick"))).rows).toEqual([
      { n: 3 },
    ]);
    expect((await runaway).error).toMatchObject({ code: "timed_out", message: expect.stringContaining("5 s") });
    expect(order).toEqual(["quick", "runaway"]);
    expect((await sql("SELECT 1 AS one")).rows).toEqual([{ one: 1 }]);
  });

  test.each([
    [
      "memory",
      { sqlMemoryBytes: 32 * 1024 * 1024 },
      `${FOREVER} SELECT length(group_concat(hex(randomblob(500)))) FROM n`,
    ],
    [
      "temporary files",
      { sqlTempBytes: 8 * 1024 * 1024 },
      `${FOREVER} SELECT hex(randomblob(500)) AS r FROM n ORDER BY r`,
    ],
  ])("at the limit of %s", async (what, limits, statement) => {
    const { sql, call } = await open();
    await call("settings.set", { limits: { ...limits, sqlSeconds: 40 } });
    expect((await sql(statement)).error).toMatchObject({ code: "too_large", message: expect.stringContaining(what) });
  });
});
