import fc from "fast-check";
import { expect, test } from "vitest";
import type { Outline } from "../../contract/explore.ts";
import { succeeded } from "../../sources/test-sources.ts";
import { testExplorer } from "./test-explorer.ts";

const seconds = (day: string): number => Date.parse(`${day}T12:00:00Z`) / 1000;

const CHARGES = [
  { plan: "Pro", amount_cents: 1999, currency: "usd", created: seconds("2026-01-05") },
  { plan: "Pro", amount_cents: 1, currency: "USD", created: seconds("2026-03-05") },
  { plan: "Team", amount_cents: 5000, currency: "usd", created: seconds("2026-03-09") },
  { plan: "Team", amount_cents: 1200, currency: "jpy", created: seconds("2026-03-20") },
];

test("amounts in several currencies are never added, and yen are not divided", async () => {
  const app = testExplorer();
  await app.add("charges", CHARGES);
  const each = { Currency: ["USD", "JPY"], "Total amount": ["$70", "¥1,200"], Charges: [3, 1] };

  const overview = await app.show("charges");
  expect(overview.tables[0]).toEqual(each);
  expect(overview.metrics).toEqual({ Charges: 4, "Different currencies": 2 });
  expect(overview.tables[1]).toMatchObject({ Amount: [1200, 50, 0.01, 19.99] });

  const byPlan = await app.show("total amount by plan");
  expect([byPlan.callouts, byPlan.tables[0]]).toEqual([["These rows are in several currencies"], each]);
  expect(byPlan.charts).toEqual([
    { labels: ["Team", "Pro"], series: { "Total amount": [50, 20] }, axes: ["Total amount (USD)", "Plan"] },
  ]);

  const yen = await app.show("total amount in jpy");
  expect([yen.callouts, yen.metrics["Total amount"]]).toEqual([[], 1200]);
  const grouped = await app.show("total amount by currency");
  expect([grouped.metrics, grouped.tables, grouped.charts]).toEqual([{ Charges: 4 }, [each], []]);
  expect([overview, byPlan, yen, grouped].flatMap(({ warnings }) => warnings)).toEqual([]);
});

test("a filter on cents is in whole units, and a defined unit takes effect at once", async () => {
  const app = testExplorer();
  await app.add(
    "parcels",
    [150, 250, 1999].map((fee, i) => ({ fee, weight: i + 0.5 })),
  );
  expect((await app.show("total fee")).metrics["Total fee"]).toBe(2399);

  app.define("parcels.fee", "minor:EUR");
  app.define("parcels.weight", "unit:kg");
  expect((await app.show("total fee")).metrics["Total fee"]).toBe(23.99);
  const dear = await app.show("how many parcels with fee over 2");
  expect([dear.title, dear.metrics.Parcels]).toEqual(["Number of parcels where fee is over €2", 2]);
  expect((await app.show("total weight")).metrics["Total weight (kg)"]).toBe(4.5);
});

test.each([1, 1000])("an epoch column of %i to the second is a time, and its zeros are blanks", async (perSecond) => {
  const app = testExplorer();
  await app.add(
    "logins",
    [...CHARGES.map(({ created }) => created), 0].map((at) => ({ seen_at: at * perSecond })),
  );
  const monthly = await app.show("logins by month");
  expect(monthly.charts[0]).toMatchObject({ labels: ["2026-01", "2026-02", "2026-03"], series: { Logins: [1, 0, 3] } });
  expect((await app.show("latest logins")).metrics["Latest seen at"]).toBe("2026-03-20T12:00:00Z");
});

const oneOf = fc.constantFrom;
const epoch = fc.integer({ min: seconds("2024-01-01"), max: seconds("2026-06-01") });
const CELLS: Record<string, fc.Arbitrary<unknown>> = {
  id: fc.bigInt({ min: 2n ** 53n, max: 2n ** 62n }),
  amount_cents: fc.integer({ min: -500, max: 900_000 }),
  currency: oneOf("USD", "usd", "JPY", "KWD", "", "Euro"),
  price: fc.integer({ min: 1, max: 99_999 }).map((n) => n / 100),
  created_at: epoch,
  updated_ms: epoch.map((at) => at * 1000),
  day: epoch.map((at) => new Date(at * 1000).toISOString().slice(0, 10)),
  status: oneOf("open", "404", "Top 10", "$5.00", "2025-01-01"),
  "2025": fc.integer({ min: 0, max: 3000 }),
  "Q1 1,200": fc.integer({ min: 1195, max: 1205 }),
  "100": oneOf(7, 12, 100),
  year: fc.integer({ min: 2019, max: 2026 }),
  paid: fc.boolean(),
  tags: fc.array(oneOf("a", "b", 1200), { maxLength: 3 }),
  weight: fc.nat(90),
};
const UNITS = ["minor:JPY", "minor:KWD", "minor", "EUR", "percent", "unit:kg", "epoch_seconds", "none"];

const tables = fc
  .tuple(fc.subarray(Object.keys(CELLS), { minLength: 1, maxLength: 9 }), oneOf(0, 1, 2, 12, 100))
  .chain(([names, size]) =>
    fc.record({
      name: oneOf("orders", "2025", "top_100", "sales_1200"),
      names: fc.constant(names),
      unit: oneOf(...UNITS),
      rows: fc.array(fc.tuple(...names.map((name) => fc.option(CELLS[name] as fc.Arbitrary<unknown>, { freq: 12 }))), {
        minLength: size,
        maxLength: size,
      }),
    }),
  );

const json = (value: unknown): string => (typeof value === "bigint" ? String(value) : JSON.stringify(value));

test.each(fc.sample(tables, { seed: 7, numRuns: 16 }))(
  "every screen that Explore offers for generated table %# passes preflight",
  async ({ name, names, rows, unit }) => {
    const app = testExplorer();
    const lines = rows.map((row) => `{${row.map((cell, i) => `${json(names[i])}: ${json(cell)}`).join(", ")}}`);
    const header = ["name", ...names].map(json).join(",");
    const file = rows.length > 0 ? app.connect(`${name}.jsonl`, lines.join("\n")) : app.connect(`${name}.csv`, header);
    const [{ name: table = "", columns = [] } = {}] = succeeded(await file).tables;
    if (columns.some(({ name, type }) => name === "weight" && type === "integer")) app.define(`${table}.weight`, unit);

    const base: Outline = { source: "s", table, filters: [] };
    const overview = await app.show(base);
    const { measures, groups, times } = overview.choices;
    const time = times[0] === undefined ? undefined : { column: times[0], grain: "year" as const };
    const edits = measures.flatMap((column, i): Outline[] => [
      { ...base, measure: { fn: "sum", column }, groupBy: groups[i % groups.length], time: i % 2 ? undefined : time },
      { ...base, measure: { fn: "max", column }, filters: [{ column, op: ">=", value: 12 }] },
      { ...base, measure: { fn: "count" }, groupBy: column },
    ]);
    const screens = [overview];
    for (const ask of [...(await app.suggest()), ...edits]) screens.push(await app.show(ask));
    const doubts = screens.flatMap(({ warnings }) => warnings.filter(({ code }) => code !== "fixed_date"));
    expect(doubts).toEqual([]);
  },
);
