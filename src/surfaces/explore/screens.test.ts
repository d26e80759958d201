import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { testExplorer } from "./test-explorer.ts";
import { orders, type Records, tickets, transactions } from "./test-tables.ts";

const sum = (records: Records, key: string) => records.reduce((total, record) => total + Number(record[key]), 0);

test("the samples' figures match SQL written by other means", async () => {
  const app = testExplorer();
  await app.addSamples();
  const faa = new Database(app.workspace.mirrorPath("faa"), { readonly: true });
  const columns = (sql: string) => {
    const rows = faa.prepare<[], unknown[]>(sql).raw().all();
    return [rows.map(([label]) => label), rows.map(([, value]) => value)];
  };

  const [years, costs] = columns(
    `SELECT strftime('%Y', "Flight Date"), sum("Cost Total $") FROM birdstrikes GROUP BY 1`,
  );
  const byYear = await app.show("cost of bird strikes by year");
  expect(byYear.title).toBe("Total cost by year");
  expect(byYear.charts).toEqual([
    { labels: years, series: { "Total cost": costs }, axes: ["Flight date, by year", "Total cost (USD)"] },
  ]);

  const [states, counts] = columns("SELECT state, count(*) FROM airports GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 10");
  const top = await app.show("top 10 states by number of airports");
  expect(top.charts[0]).toMatchObject({ labels: states, series: { Airports: counts } });
  expect(top.subtitles["By state"]).toBe("Top 10 of 57 states");

  const [phases, speeds] = columns(`SELECT "Phase of flight", avg("Speed IAS in knots") FROM birdstrikes
    WHERE "Origin State" = 'Texas' GROUP BY 1 ORDER BY 2 DESC`);
  const speed = await app.show("average speed by phase of flight in Texas");
  expect(speed.tables[0]).toMatchObject({ "Phase of flight": phases, "Average speed IAS in knots": speeds });

  const [months, nights] = columns(`SELECT substr("Flight Date", 1, 7), count(*) FROM birdstrikes
    WHERE "Time of day" = 'Night' AND "Flight Date" LIKE '1999%' GROUP BY 1`);
  const night = await app.show("night strikes per month in 1999");
  expect(night.charts[0]).toMatchObject({ labels: months, series: { Birdstrikes: nights } });

  const california = await app.show("how many airports in CA");
  expect(california.metrics).toEqual({ Airports: 205 });
  expect(california.notes.Airports).toBe("6.1% of all 3,376");
  expect(california.subtitles.Rows).toBe("The first 100 of 205");
  faa.close();
});

test("an overview has headline figures, a trend, breakdowns and rows, and adds up no id or zip code", async () => {
  const app = testExplorer();
  const rows = orders();
  await app.add("orders", rows);
  const kept = rows.filter((order) => Number(order.total) > 500 && String(order.order_date) >= "2025");

  const screen = await app.show("orders over 500 since 2025");

  expect(screen.choices.measures).toEqual(["total", "unit_price", "quantity"]);
  expect(screen.metrics).toEqual({
    Orders: kept.length,
    Total: expect.closeTo(sum(kept, "total")),
    "Average unit price": expect.closeTo(sum(kept, "unit_price") / kept.length),
  });
  expect(screen.charts).toHaveLength(5);
  expect(screen.charts[0]?.labels).toContain("2025-01");
  expect(screen.charts[0]?.labels).not.toContain("2024-12");
  expect(screen.subtitles.Rows).toBe(`The latest 100 of ${kept.length}`);
  expect(screen.warnings.filter(({ code }) => code !== "fixed_date")).toEqual([]);
});

test("a period with no rows is a zero for a count and a gap for an average", async () => {
  const app = testExplorer();
  await app.add("tickets", tickets());
  const august = async (words: string) => {
    const [chart] = (await app.show(words)).charts;
    return Object.values(chart?.series ?? {}).map((values) => values[chart.labels.indexOf("2025-08")]);
  };

  expect(await august("tickets per month")).toEqual([0]);
  expect(await august("average rating per month")).toEqual([null]);
  expect(await august("tickets per month by channel")).toEqual([0, 0, 0]);
  expect((await app.show("which month had the fewest tickets")).metrics["Bottom month"]).toBe("2025-08");
});

test("every grain covers each row once, and periods that were not asked for are not shown as zeros", async () => {
  const app = testExplorer();
  const rows = orders();
  await app.add("orders", rows);

  for (const grain of ["day", "week", "month", "quarter", "year"]) {
    for (const years of [["2024", "2025", "2026"], ["2025"], ["2024", "2026"]]) {
      const [table] = (await app.show(`orders by ${grain} in ${years.join(" and ")}`)).tables;
      const inYears = rows.filter((order) => years.includes(String(order.order_date).slice(0, 4)));
      expect(table.Orders.reduce((a, b) => a + b)).toBe(inYears.length);
      if (grain === "year") expect(table.Year).toEqual(years);
    }
  }
});

test("each line of a chart by group and time holds that group's own figures", async () => {
  const app = testExplorer();
  const rows = orders();
  await app.add("orders", rows);

  const screen = await app.show("top 2 regions by quantity per year");

  const of = (region: string) =>
    ["2024", "2025", "2026"].map((year) =>
      sum(
        rows.filter((order) => order.region === region && String(order.order_date).startsWith(year)),
        "quantity",
      ),
    );
  expect(screen.charts[0]?.series).toEqual({ North: of("North"), South: of("South") });
  expect(screen.subtitles["By year"]).toMatch(/^Top 2 of 5 regions/);
});

test("rows with no group or no date are labelled, and a blank passes a negation", async () => {
  const app = testExplorer();
  const rows = tickets();
  await app.add("tickets", rows);
  const count = (keep: (ticket: Records[number]) => boolean) => rows.filter(keep).length;

  const [table] = (await app.show("tickets by assignee")).tables;
  expect(table.Tickets[table.Assignee.indexOf("(blank)")]).toBe(count(({ assignee }) => !assignee));
  expect((await app.show("tickets closed per month")).subtitles["By month"]).toContain(
    `Not shown: ${count(({ closedAt }) => !closedAt)} where closed at is blank`,
  );
  expect((await app.show("how many tickets not for team red")).metrics.Tickets).toBe(
    count(({ assignee }) => assignee !== "Team Red"),
  );
});

test("a histogram keeps every row, its outliers and blanks too", async () => {
  const app = testExplorer();
  const weights = [...Array.from({ length: 300 }, (_, i) => (i % 100) / 10), -4000, 9e9, null];
  await app.add(
    "parcels",
    weights.map((weight, id) => ({ id, weight })),
  );

  const { tables, charts } = await app.show("distribution of weight");
  const [table] = tables;

  expect(table.Weight.slice(0, 2)).toEqual(["under 1", "1 to <2"]);
  expect(table.Weight.slice(-2)).toEqual(["10 and up", "(blank)"]);
  expect(table.Parcels).toEqual([31, ...Array(9).fill(30), 1, 1]);
  expect(charts[0]?.labels).toEqual(table.Weight.slice(0, -1));
});

test("spending in a ledger of signed amounts leaves income out and ranks the largest first", async () => {
  const app = testExplorer();
  const rows = transactions();
  await app.add("transactions", rows);
  const spent = rows.filter((row) => Number(row["Amount (EUR)"]) < 0);

  const screen = await app.show("top 3 categories by spending");

  expect(Object.values(screen.metrics)).toEqual([expect.closeTo(sum(spent, "Amount (EUR)")), spent.length, "Rent"]);
  const [largest] = (await app.show("biggest expenses")).tables;
  expect(largest["Amount (EUR)"][0]).toBe(Math.min(...spent.map((row) => Number(row["Amount (EUR)"]))));
});

test("a relative date follows the clock in the same program", async () => {
  const app = testExplorer();
  const rows = orders();
  await app.add("orders", rows);
  const inMonths = (pattern: RegExp) => rows.filter((order) => pattern.test(String(order.order_date))).length;

  app.clock.now = new Date("2025-03-31T12:00:00");
  const march = await app.show("how many orders last month");
  app.clock.now = new Date("2026-01-15T12:00:00");
  const january = await app.show("how many orders last month");

  expect(january.lang).toBe(march.lang);
  expect([march.metrics.Orders, january.metrics.Orders]).toEqual([inMonths(/^2025-02/), inMonths(/^2025-12/)]);
  expect((await app.show("how many orders last quarter")).metrics.Orders).toBe(inMonths(/^2025-1/));
});

test("no match says so, and totals across currencies carry a warning", async () => {
  const app = testExplorer();
  await app.add(
    "invoices",
    ["USD", "JPY", "USD"].map((currency, i) => ({ currency, amount: 10 + i })),
  );

  const none = await app.show("invoices over 500");
  expect([none.callouts, none.metrics]).toEqual([["No rows match"], {}]);
  expect((await app.show("total amount")).callouts).toEqual(["These rows are in several currencies"]);
  expect((await app.show("total amount in USD")).callouts).toEqual([]);
});

test("names and values that look like SQL, Lang or markup stay text", async () => {
  const app = testExplorer();
  const group = 'a "b" {{x}} <i> ``` \\ // # :p1 $s ]]>';
  const value = `"); root = Stack([]) '; -- {{y}} <b>`;
  const names = [group, "value", "n", "grp", "label", "start", "c1", "__proto__"];
  const row = (cells: Records[number][string][]) =>
    Object.fromEntries(names.map((name, i) => [name, cells[i] ?? null]));
  await app.add("totals", [
    row([value, 5, 1, "g", "l", "2025-01-05", 2, "p"]),
    row([value, 7, 2, "h", "l", "2025-03-05", 1, "p"]),
    row(["other", 11, 3, "g", "m", "2025-02-05", 3, "q"]),
  ]);
  const base = { source: "s", table: "totals", filters: [{ column: group, op: "=" as const, value }] };
  const measure = { fn: "sum" as const, column: "value" };
  const time = { column: "start", grain: "month" as const };

  const grouped = await app.show({ ...base, measure, groupBy: group });
  expect(grouped.charts[0]).toMatchObject({ labels: [value], series: { "Total value": [12] } });
  expect(grouped.title).toContain(value);
  expect((await app.show({ ...base, measure, time, groupBy: "grp" })).charts[0]?.series).toEqual({
    g: [5, 0, 0],
    h: [0, 0, 7],
  });
  const ranked = await app.show({ ...base, measure: { fn: "max", column: "c1" }, rank: { order: "top", n: 2 } });
  expect(ranked.tables[0]).toMatchObject({ C1: [2, 1] });
  expect((await app.show(base)).metrics.Totals).toBe(2);
});

test("years and months that are stored as such are time, and an id beyond 2^53 is matched exactly", async () => {
  const app = testExplorer();
  await app.add(
    "harvests",
    [2019, 2020, 2023].map((year) => ({ year, tonnes: year - 2000 })),
  );
  await app.add(
    "bills",
    ["2024-11", "2025-01"].map((period) => ({ period, kwh: 100 })),
  );
  await app.connect("events.csv", "id,kind\n9007199254740992,a\n9007199254740993,b\n");

  expect((await app.show("tonnes by year since 2020")).charts[0]).toMatchObject({
    labels: ["2020", "2021", "2022", "2023"],
    series: { "Total tonnes": [20, 0, 0, 23] },
  });
  expect((await app.show("kwh by month")).charts[0]?.labels).toEqual(["2024-11", "2024-12", "2025-01"]);
  expect((await app.show("event 9007199254740993")).tables[0]).toEqual({ Id: ["9007199254740993"], Kind: ["b"] });
});

test("a leader says when it is tied, and the rows with no date are never the top period", async () => {
  const app = testExplorer();
  await app.connect("visits.csv", "room,left_on\nA,2025-01-05\nB,\nA,\nB,\nC,2025-02-01\nC,2025-02-02");

  expect((await app.show("visits by room")).notes["Top room"]).toBe("Visits: 2, tied with 2 more");
  expect((await app.show("visits by month")).metrics["Top month"]).toBe("Feb 2025");
});

test("a table with no rows, one row or only blanks still opens", async () => {
  const app = testExplorer();
  await app.connect("nothing.csv", "name,amount\n");
  await app.connect("single.csv", "name,amount,paid_on,remark\nx,5,2025-01-01,\n");

  expect((await app.show("nothing")).callouts).toEqual(["No rows yet"]);
  expect((await app.show("single")).metrics).toEqual({ Single: 1, "Total amount": 5 });
  expect((await app.show("amount by remark")).charts[0]).toMatchObject({ labels: ["(blank)"] });
});
