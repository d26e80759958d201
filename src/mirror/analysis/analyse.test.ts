import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openTestApp } from "../../../test/support/test-app.ts";

const files = {
  shop: {
    "orders.csv":
      "id,customer,region,total,amount_cents,currency\n1,7,north,10,1000,USD\n2,7,north,20,2000,usd\n3,8,south,40,4000,JPY\n4,99,,80,500,EUR\n",
    "items.csv": 'order_id,sku,qty,tags\n1,a,1,"[1,2]"\n1,b,2,[]\n2,a,3,[3]\n3,b,4,[4]\n',
    "products.csv": "sku,price,cost_cents,currency\na,5,300,USD\nb,7,400,USD\nc,9,500,USD\n",
  },
  crm: { "customers.csv": "id,name,region\n7,Åsa,north\n8,Kite,west\n" },
};
const ORDER_ITEMS = "shop.orders o JOIN shop.items i ON i.order_id = o.id";

async function open() {
  const app = await openTestApp({ files });
  // A busy machine must not use up the time for probes.
  await app.call("settings.set", { limits: { sqlSeconds: 100 } });
  async function sql(sql, params = {}) {
    const result = await app.call("sql", { sql, params });
    expect(result.error, sql).toBeUndefined();
    return result;
  }
  const codes = async (...args) => ((await sql(...args)).warnings ?? []).map(({ code }) => code);
  return { ...app, sql, codes };
}

test("a join says how many rows of each side match, however it is written", async () => {
  const { sql } = await open();
  expect((await sql("SELECT name FROM crm.customers c JOIN shop.orders o ON o.customer = c.id")).joins).toEqual([
    {
      left: { name: "crm.customers", keys: ["id"], rows: 2, matched: 2 },
      right: { name: "shop.orders", keys: ["customer"], rows: 4, matched: 3 },
      sentence: "3 of 4 shop.orders rows match crm.customers on customer = id",
    },
  ]);
  const sentences = {
    "SELECT 1 FROM shop.products LEFT JOIN shop.items USING (sku)": [
      "2 of 3 shop.products rows match shop.items on sku",
    ],
    "SELECT 1 FROM shop.products NATURAL JOIN shop.items": ["4 of 4 shop.items rows match shop.products on sku"],
    "SELECT 1 FROM shop.orders o, crm.customers c WHERE customer = c.id AND c.region = o.region AND total > 0": [
      "2 of 4 shop.orders rows match crm.customers on customer = id and region",
    ],
    "SELECT 1 FROM shop.orders o JOIN crm.customers c ON upper(o.region) = c.region": [
      "0 of 4 shop.orders rows match crm.customers on upper(o.region) = region",
    ],
    "WITH big AS (SELECT * FROM shop.orders WHERE total > 10) SELECT (SELECT count(*) FROM big JOIN shop.items ON order_id = id)":
      ["2 of 3 big rows match shop.items on id = order_id"],
    "SELECT 1 FROM shop.orders a JOIN shop.orders b ON a.id < b.id, json_each('[1]') j WHERE j.value = a.id": undefined,
  };
  for (const [statement, expected] of Object.entries(sentences))
    expect(
      (await sql(statement)).joins?.map(({ sentence }) => sentence),
      statement,
    ).toEqual(expected);
});

describe("a join that repeats rows", () => {
  test("is reported when their column is then totalled", async () => {
    const { sql, codes } = await open();
    expect((await sql(`SELECT sum(o.total) FROM ${ORDER_ITEMS}`)).warnings[0].message).toContain(
      "repeats rows of shop.orders, so sum(o.total)",
    );
    for (const statement of [
      `SELECT region AS r, avg(total) FROM ${ORDER_ITEMS} WHERE r <> '' GROUP BY 1`,
      `SELECT count(o.id) FROM ${ORDER_ITEMS}`,
      `SELECT sum(CASE WHEN qty < 9 THEN total END) FROM ${ORDER_ITEMS}`,
      `SELECT region FROM ${ORDER_ITEMS} GROUP BY region ORDER BY sum(total)`,
      `SELECT sum(total) OVER (PARTITION BY region) FROM ${ORDER_ITEMS}`,
      `WITH j(v) AS (SELECT total * 2 FROM ${ORDER_ITEMS}), k AS (SELECT * FROM j) SELECT sum(v) FROM k`,
      "WITH per AS (SELECT customer, sum(total) AS spent FROM shop.orders GROUP BY 1) SELECT sum(spent) FROM per JOIN shop.orders USING (customer)",
      `SELECT name, (SELECT sum(total) FROM ${ORDER_ITEMS} WHERE customer = c.id) FROM crm.customers c`,
      `WITH a AS (SELECT * FROM shop.orders) SELECT * FROM (WITH b AS (SELECT * FROM shop.items) SELECT sum(total) FROM a, b WHERE id = order_id)`,
      "SELECT sum(qty) FROM shop.items, json_each(tags)",
      `SELECT sum(qty * total) FROM ${ORDER_ITEMS} JOIN shop.orders AS other USING (customer)`.replace(
        "* total",
        "* o.total",
      ),
    ])
      expect(await codes(statement), statement).toEqual(["join_multiplies"]);
  });

  test("is no fault in honest work, nor where the filters or the groups keep the rows apart", async () => {
    const { codes } = await open();
    for (const statement of [
      "SELECT name, sum(total), sum(c.region = 'north') FROM shop.orders o JOIN crm.customers c ON c.id = customer GROUP BY name",
      "SELECT sum(total), sum(n) FROM shop.orders LEFT JOIN (SELECT order_id, sum(qty) AS n FROM shop.items GROUP BY 1) ON order_id = id",
      "SELECT count(*), count(c.id) FROM shop.orders LEFT JOIN crm.customers c ON c.id = customer",
      `SELECT count(*), sum(1), min(total), max(total), count(DISTINCT o.id), sum(qty) FROM ${ORDER_ITEMS}`,
      "SELECT sum(qty * price) FROM shop.items JOIN shop.products USING (sku)",
      "WITH l AS (SELECT qty * price AS line, order_id FROM shop.items JOIN shop.products USING (sku)) SELECT sum(line) FROM l JOIN shop.orders ON id = order_id",
      `SELECT sku, sum(total) FROM ${ORDER_ITEMS} GROUP BY sku`,
      `SELECT o.id, avg(total) FROM ${ORDER_ITEMS} GROUP BY o.id`,
      `SELECT sum(total) FILTER (WHERE sku = 'a'), sum(iif(sku = 'b', total, 0)) FROM ${ORDER_ITEMS}`,
      `SELECT sum(total) FROM (SELECT DISTINCT o.id, total FROM ${ORDER_ITEMS})`,
      `SELECT (SELECT sum(total) FROM ${ORDER_ITEMS} WHERE customer = c.id) FROM crm.customers c WHERE c.id = 8`,
      "SELECT sum(value) FROM shop.items, json_each(tags)",
    ])
      expect(await codes(statement), statement).toEqual([]);
  });

  test("is judged afresh for other parameters, and for new rows", async () => {
    const { codes, file } = await open();
    const statement = `SELECT sum(total) FROM ${ORDER_ITEMS} WHERE region = :region`;
    expect(await codes(statement, { region: "north" })).toEqual(["join_multiplies"]);
    expect(await codes(statement, { region: "south" })).toEqual([]);
    file("shop/items.csv", `${files.shop["items.csv"]}3,c,1,[]\n`);
    expect(await codes(statement, { region: "south" })).toEqual(["join_multiplies"]);
  });
});

test("over random tables and joins, a sum warns exactly when it differs from the sum over each row once", async () => {
  const keys = fc.array(fc.constantFrom("1", "2", "3", "4", ""), { minLength: 1, maxLength: 4 });
  const tables = fc
    .sample(keys, { seed: 5, numRuns: 8 })
    .map((list, t) => [`t${t}.csv`, `v,k\n${[...list, "9"].map((k, i) => `${2 ** i},${k}\n`).join("")}`]);
  const { call } = await openTestApp({ files: { r: Object.fromEntries(tables) } });
  await call("settings.set", { limits: { sqlSeconds: 100 } });
  const [table, join, alias] = [
    fc.nat(7),
    fc.constantFrom("JOIN", "LEFT JOIN", "RIGHT JOIN"),
    fc.constantFrom("a", "b", "c"),
  ];
  const cases = fc.tuple(table, join, table, join, table, fc.constantFrom("a", "b"), alias);
  const verdicts = new Set();
  for (const [a, first, b, second, c, link, summed] of fc.sample(cases, { seed: 5, numRuns: 80 })) {
    const sql = `SELECT total(${summed}.v) AS joined, total(DISTINCT ${summed}.v) AS once
      FROM r.t${a} a ${first} r.t${b} b ON b.k = a.k ${second} r.t${c} c ON c.k = ${link}.k`;
    const { rows, warnings = [] } = await call("sql", { sql });
    expect(
      warnings.map(({ code }) => code),
      sql,
    ).toEqual(rows[0].joined === rows[0].once ? [] : ["join_multiplies"]);
    verdicts.add(warnings.length);
  }
  expect(verdicts.size).toBe(2);
});

test("when the time for probes ends, the rows still come, and the join is said to be unchecked", async () => {
  const { sql, call } = await open();
  await sql("SELECT 1");
  await call("settings.set", { limits: { sqlSeconds: 5 } });
  const result = await sql(
    `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
     SELECT name FROM (SELECT customer FROM n CROSS JOIN shop.orders) AS endless CROSS JOIN crm.customers ON id = customer LIMIT 1`,
  );
  expect(result.rows).toEqual([{ name: "Åsa" }]);
  expect(result.joins).toMatchObject([
    {
      left: { rows: null, matched: null },
      sentence: "The join of endless and crm.customers on customer = id was not checked",
    },
  ]);
});

test("a total warns when one of its groups really holds several currencies", async () => {
  const { codes } = await open();
  for (const statement of [
    "SELECT sum(amount_cents) FROM shop.orders",
    "WITH m AS (SELECT major(amount_cents, currency) AS v FROM shop.orders) SELECT avg(v) FROM m",
    "SELECT currency, sum(sum(amount_cents)) OVER () FROM shop.orders GROUP BY 1",
    "SELECT sum(v) FROM (SELECT amount_cents AS v, currency FROM shop.orders UNION ALL SELECT cost_cents, currency FROM shop.products)",
  ])
    expect(await codes(statement), statement).toEqual(["mixed_currency"]);
  for (const statement of [
    "SELECT region, sum(amount_cents) FROM shop.orders GROUP BY 1",
    "SELECT sum(amount_cents) FILTER (WHERE id < 3), max(amount_cents) FROM shop.orders",
    "SELECT sum(amount_cents) OVER w FROM shop.orders WINDOW w AS (PARTITION BY currency)",
  ])
    expect(await codes(statement), statement).toEqual([]);
});

test("a currency column that holds one currency is that currency, until another arrives", async () => {
  const { sql, file } = await open();
  const column = async () => (await sql("SELECT max(cost_cents) / 100.0 AS cost FROM shop.products")).columns[0];
  expect(await column()).toEqual({ name: "cost", type: "real", format: "USD" });
  file("shop/products.csv", `${files.shop["products.csv"]}d,1,900,JPY\n`);
  expect(await column()).toEqual({
    name: "cost",
    type: "real",
    misscaled: expect.stringContaining("several currencies"),
  });
});
