import { expect, test } from "vitest";
import { scriptedModel } from "./support/scripted-model.ts";
import { ORDERS, openShop, watchReads, wordsOn } from "./surface-support.ts";

const MONTHS = `month,name,profit
2025-11,A very long name that no axis could ever hope to print in full,1200000
2025-12,Second,-350000
2026-01,Third,
2026-02,Fourth,800000
2026-03,Fifth,50000
`;
const ALL = 'q = Query("shop_orders", {limit: 10000}, {rows: []})';

test("a table of 10,000 rows keeps few in the page, scrolls to the last, and sorts by keyboard", async () => {
  const rows = Array.from({ length: 10_000 }, (_, n) => `${n + 1},${1990 + (n % 30)},${n === 0 ? "" : n * 3}\n`);
  const { page, stage, show } = await openShop(`id,year,amount\n${rows.join("")}`);
  await show(`root = Table([Col("Id", q.rows.id), Col("Year", q.rows.year), Col("Amount", q.rows.amount)])\n${ALL}`);
  const row = (index: number) => stage.locator(`tr[aria-rowindex="${index + 1}"] td`).allTextContents();

  await expect.poll(() => row(1)).toEqual(["1", "1990", "–"]);
  await stage.locator(".sf-scroller").press("End");
  await expect.poll(() => row(10_000)).toEqual(["10000", "1999", "29,997"]);
  expect(await stage.locator("tr").count()).toBeLessThan(60);

  await stage.getByRole("button", { name: "Amount" }).press("Enter");
  await expect.poll(() => row(1)).toEqual(["10000", "1999", "29,997"]);
  await page.keyboard.press("Space");
  await expect.poll(() => row(1)).toEqual(["2", "1991", "3"]);
  expect(await stage.locator("th[aria-sort=ascending]").innerText()).toBe("Amount");
});

test("a result table keeps large integers exact and opens a long value in full", async () => {
  const long = "word ".repeat(200).trim();
  const { server, page } = await openShop(`id,note\n9007199254740993,${long}\n`);
  await page.goto(`${server.origin}/sql?q=${encodeURIComponent("SELECT * FROM shop.orders")}`);
  await page.getByRole("cell", { name: "9007199254740993", exact: true }).waitFor();
  await page.getByRole("cell").getByRole("button").press("Enter");
  expect(await page.getByRole("region", { name: "note" }).locator("pre").innerText()).toBe(long);
});

test("a chart has units on its axis, a gap for a null, and a tooltip for the keyboard", async () => {
  const { page, stage, show } = await openShop(MONTHS);
  await show(`root = LineChart(q.rows.month, [Series("Profit", q.rows.profit, "USD")], "linear", "Month")\n${ALL}`);
  await stage.getByRole("slider").focus();

  expect(await stage.locator("svg text").allTextContents()).toEqual([
    ...["-$500K", "$0", "$500K", "$1M", "$1.5M"],
    ...["Profit", "Month", "Nov 2025", "Dec", "Jan 2026", "Feb", "Mar"],
  ]);
  expect((await stage.locator(".sf-line").getAttribute("d")).match(/M/g)).toHaveLength(2);
  await page.keyboard.press("ArrowRight");
  expect(await stage.getByRole("tooltip").innerText()).toMatch(/Dec 2025\s+Profit\s+-\$350,000/);
  expect(await stage.getByRole("listitem").allTextContents()).toContain("Jan 2026: Profit –");
});

test("at phone width, rows wrap and nothing but a table's own rows runs off the side", async () => {
  const { page, stage, show } = await openShop(MONTHS, { viewport: { width: 390, height: 800 } });
  await show(`root = Stack([Stack([m, m, m, m], "row"), Stack([Card([BarChart(q.rows.name, s)]), Card([HorizontalBarChart(q.rows.name, s)])], "row"), PieChart(q.rows.name, q.rows.profit), Table([Col("Name", q.rows.name), Col("Profit", q.rows.profit)])])
m = Metric("Profit", @Sum(q.rows.profit), "USD")
s = [Series("Profit", q.rows.profit, "USD")]
${ALL}`);
  await stage.getByText("2 rows are left out").waitFor();

  const tops = await stage.locator(".sf-metric").evaluateAll((all) => all.map((metric) => metric.offsetTop));
  expect(new Set(tops).size).toBe(2);
  const clipped = await stage.evaluate((element) => {
    const edge = element.getBoundingClientRect();
    return [...element.querySelectorAll(":not(table, table *, .sf-unseen *)")]
      .filter((node) => {
        const { left, right, width } = node.getBoundingClientRect();
        return width > 0 && (left < edge.left || right > edge.right);
      })
      .map((node) => node.outerHTML.slice(0, 120));
  });
  expect(clipped).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test("a choice and a typed number reach the query with their own types", async () => {
  const { page, stage, show } = await openShop();
  const reads = await watchReads(page);
  await show(`$id = null
$least = 0
root = Stack([Select("id", [SelectItem(0, "All"), @Each(q.rows, "r", SelectItem(r.id, r.item))], "Item", null, $id), Input("least", "Least", "number", null, $least), BarChart(some.rows.item, [Series("Amount", some.rows.amount)])])
some = Query("sql", {sql: "SELECT item, amount FROM shop.orders WHERE id = :id AND amount + 0 > :least", params: {id: $id, least: $least}}, {rows: []})
${ALL}`);
  await expect.poll(() => wordsOn(page)).toContain("No rows to chart");

  await stage.getByLabel("Item").selectOption("Rope");
  await stage.getByLabel("Least").fill("1.50");
  await expect.poll(() => reads.asked.at(-1).params).toEqual({ id: 2, least: 1.5 });
  await expect.poll(() => wordsOn(page)).toContain("Rope: Amount 35");
  expect(await stage.getByLabel("Least").inputValue()).toBe("1.50");
});

test("a form checks its rules, then asks the assistant with its answers but no password", async () => {
  const model = await scriptedModel([{ text: "Noted." }]);
  const { page, stage, show } = await openShop(ORDERS, {}, model.env);
  await show(`root = Tabs([TabItem("a", "About", [TextContent("Hello")]), TabItem("b", "Contact", [form])])
form = Form("f", Buttons([Button("Send", Action([@ToAssistant("Draft a reply")]))]), [FormControl("Email", Input("email", null, "email", {required: true, email: true})), FormControl("Secret", Input("secret", null, "password"))])`);

  await stage.getByRole("tab", { name: "About" }).press("ArrowRight");
  await stage.getByLabel("Secret").fill("hunter2");
  await page.keyboard.press("Enter");
  await stage.getByText("This field is required").waitFor();
  expect(model.requests).toEqual([]);

  await stage.getByLabel("Email").fill("a@example.test");
  await page.keyboard.press("Enter");
  await expect.poll(() => model.requests.length).toBe(1);
  const sent = JSON.stringify(model.requests[0].body);
  expect(sent).toContain("Draft a reply\\nEmail: a@example.test");
  expect(sent).not.toContain("hunter2");
});
