import fc from "fast-check";
import { expect, test } from "vitest";
import type { Outline } from "../../contract/explore.ts";
import { refused, succeeded } from "../../sources/test-sources.ts";
import { ASKS } from "./test-asks.ts";
import { testExplorer } from "./test-explorer.ts";
import { orders, tickets, transactions } from "./test-tables.ts";

async function withEveryTable() {
  const app = testExplorer();
  await app.addSamples();
  await app.add("orders", orders());
  await app.add("tickets", tickets());
  await app.add("transactions", transactions());
  return app;
}

function inBrief({ table, measure, groupBy, time, rank, filters }: Outline, ignored: string[]): string {
  return [
    table,
    measure && `${measure.fn}(${measure.column ?? ""})`,
    groupBy && `by ${groupBy}`,
    time && `${time.column}/${time.grain}`,
    rank && `${rank.order}${rank.n}`,
    ...filters.map(({ column, op, value }) => `[${column} ${op} ${value}]`),
    ignored.length > 0 && `ignoring ${ignored.join(" ")}`,
  ]
    .filter(Boolean)
    .join(" ");
}

test("asks become the outlines that they mean, and every word left out is named", async () => {
  const app = await withEveryTable();
  for (const [words, meant] of Object.entries(ASKS)) {
    const { outline, ignored } = succeeded(await app.explore(words));
    expect.soft(inBrief(outline, ignored), words).toBe(meant);
  }
});

test("any run of words gives a screen that passes preflight , and an unknown word is always named", async () => {
  const app = testExplorer();
  await app.add("orders", orders(200));
  const vocabulary = `orders by not top 5 total average region north paid over 500 2025 since month or without
    quantity latest count vs between customer order_date shipped lowest distribution unpaid 10023 "x" - zip`.split(
    /\s+/,
  );
  const asks = fc.array(fc.constantFrom(...vocabulary), { minLength: 1, maxLength: 7 });

  await fc.assert(
    fc.asyncProperty(asks, async (words) => {
      const ask = `orders ${words.join(" ")}, zebra`;
      const { ignored, outline } = await app.show(ask);
      expect([...ignored, ...outline.filters.map(({ value }) => value)]).toContain("zebra");
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("an ask that matches nothing is refused with asks that would work", async () => {
  const app = testExplorer();
  expect(refused(await app.explore("orders"))).toMatchObject({ code: "not_found", hint: "Connect a file first." });
  await app.add("orders", orders());

  const { code, hint } = refused(await app.explore("weather tomorrow"));

  expect(code).toBe("bad_input");
  expect(hint).toContain((await app.suggest())[0]);
  expect(hint).toContain("s.orders");
  expect(refused(await app.explore("orders ".repeat(100))).code).toBe("too_large");
});

test("suggestions are varied, and each is answered with nothing ignored", async () => {
  const app = await withEveryTable();

  const screens = [];
  for (const ask of await app.suggest()) screens.push(await app.show(ask));

  expect(new Set(screens.map(({ outline }) => outline.table)).size).toBe(6);
  expect(screens.flatMap(({ ignored }) => ignored)).toEqual([]);
});

test("an edited outline is given its columns' types, or refused with a hint", async () => {
  const app = testExplorer();
  await app.add("orders", orders());
  const edit = (change: Partial<Outline>) => app.explore({ source: "s", table: "orders", filters: [], ...change });
  const hint = async (change: Partial<Outline>) => refused(await edit(change)).hint;

  const typed = await edit({
    groupBy: "region",
    filters: [
      { column: "total", op: ">", value: "12.5" },
      { column: "paid", op: "=", value: "false" },
    ],
  });
  expect(succeeded(typed).outline).toMatchObject({
    measure: { fn: "count" },
    filters: [{ value: 12.5 }, { value: false }],
  });

  expect(await hint({ table: "order" })).toContain('Did you mean "s.orders"?');
  expect(await hint({ groupBy: "regoin" })).toContain('Did you mean "region"?');
  expect(await hint({ measure: { fn: "sum", column: "region" } })).toContain("total, unit_price, quantity");
  expect(await hint({ time: { column: "region", grain: "day" } })).toContain("order_date");
  expect(await hint({ filters: [{ column: "total", op: ">", value: "lots" }] })).toContain("a number");
  expect(await hint({ filters: [{ column: "order_date", op: ">", value: "2025-02-30" }] })).toContain("a day");
  expect(await hint({ rank: { order: "top", n: 3 } })).toContain("Add a grouping");
});

test("a table is profiled once for each version", async () => {
  const app = testExplorer();
  await app.add("orders", orders());
  await app.explore("orders by region");
  await app.explore("orders in the north");
  expect(app.statements).toHaveLength(2);

  await app.add(
    "orders",
    orders().map((order) => ({ ...order, region: "Arctic" })),
  );

  expect(succeeded(await app.explore("arctic orders")).outline.filters).toEqual([
    { column: "region", op: "=", value: "Arctic" },
  ]);
});

test("a value too rare for the sample is still found", async () => {
  const app = testExplorer();
  const rare = ["Wayne Enterprises", "Stark Industries", "Oscorp Labs"];
  await app.add(
    "orders",
    orders(60_000).map((order, i) => ({ ...order, customer_name: rare[i - 777] ?? order.customer_name })),
  );

  for (const name of rare) {
    const { outline, ignored } = succeeded(await app.explore(`orders for ${name.toLowerCase()}`));
    expect([outline.filters, ignored]).toEqual([[{ column: "customer_name", op: "=", value: name }], []]);
  }
});

test("a table of 1,900 columns is profiled in one statement and shown within the limits", async () => {
  const app = testExplorer();
  const record = (row: number) =>
    Object.fromEntries(
      Array.from({ length: 1900 }, (_, i) => [`q${i}`, i % 2 ? row * i : (["red", "green", "blue"][row % 3] ?? "")]),
    );
  await app.add(
    "survey",
    Array.from({ length: 120 }, (_, row) => record(row)),
  );

  expect((await app.show("survey")).subtitles.Rows).toContain("with some of the columns");
  expect((await app.show("average q1899 by q1898")).metrics["Average q1899"]).toBe(59.5 * 1899);
  expect(app.statements).toHaveLength(1);
});
