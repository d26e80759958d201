import { expect, test } from "vitest";
import { call, scriptedModel } from "./support/scripted-model.ts";
import { ORDERS, openShop, watchReads, wordsOn } from "./surface-support.ts";

const BY_REGION = `$region = "north"
root = Html("<h1>Orders</h1><div data-openui-mount='pick'></div>{{#each rows}}<p>{{item}}</p>{{else}}<p>No orders</p>{{/each}}<div data-openui-mount='total'></div>", {rows: q.rows}, [pick, total])
pick = HtmlMount("pick", [Input("region", "Region", "text", null, $region)])
total = HtmlMount("total", [Metric("Total", @Sum(q.rows.amount), "USD")])
q = Query("sql", {sql: "SELECT item, amount FROM shop.orders WHERE region = :region", params: {region: $region}}, {rows: []})`;
const NORTH = "Orders Anvil Rope Total $155";
const WAITING = "Orders Total";

test("a late read shows no zero, no empty state and none of the rows before it, in any order of replies", async () => {
  const { page, show } = await openShop();
  const reads = await watchReads(page);
  reads.holding = true;
  await show(BY_REGION);
  await expect.poll(() => reads.asked.length).toBe(1);
  expect(await wordsOn(page)).toBe(WAITING);
  await reads.asked[0].release();
  await expect.poll(() => wordsOn(page)).toBe(NORTH);

  for (const [count, region] of ["south", "north", "south"].entries()) {
    await page.getByLabel("Region").fill(region);
    await expect.poll(() => reads.asked.length).toBe(count + 2);
    await expect.poll(() => wordsOn(page)).toBe(WAITING);
  }
  for (const read of reads.asked.slice(1).reverse()) await read.release();
  await expect.poll(() => wordsOn(page)).toBe("Orders Kite Total $48");
  expect(await page.locator(".sf-stage").getAttribute("aria-busy")).toBe("false");
});

test("typing reads once it pauses, and the field keeps its focus through the repaint", async () => {
  const { page, show } = await openShop();
  const reads = await watchReads(page);
  await page.clock.install();
  await show(BY_REGION);
  await expect.poll(() => wordsOn(page)).toBe(NORTH);

  await page.getByLabel("Region").selectText();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.keyboard.type("sou");
  await page.clock.resume();
  await expect.poll(() => wordsOn(page)).toBe("Orders No orders Total $0");
  expect(reads.asked.map(({ params }) => params.region)).toEqual(["north", "sou"]);

  await page.keyboard.type("th");
  await expect.poll(() => wordsOn(page)).toBe("Orders Kite Total $48");
});

test("a changed file is shown, a broken one is marked out of date, and a failed read withholds its values", async () => {
  const { home, server, page, chrome, show } = await openShop();
  await show(BY_REGION);
  await expect.poll(() => wordsOn(page)).toBe(NORTH);
  expect(await chrome.locator(".sf-notice").count()).toBe(0);

  home.file("orders.csv", `${ORDERS}4,north,Tent,200\n`);
  await expect.poll(() => wordsOn(page)).toBe("Orders Anvil Rope Tent Total $355");

  home.file("orders.csv", 'id,region,item,amount\n1,"north');
  await expect.poll(() => chrome.innerText()).toContain("shop.orders is out of date.");
  expect(await wordsOn(page)).toBe("Orders Anvil Rope Tent Total $355 Out of date");

  await server.stop();
  await page.getByRole("button", { name: "Refresh" }).click();
  await expect.poll(() => wordsOn(page)).toBe("Orders Unavailable Total Unavailable");
  expect(await chrome.innerText()).toContain("Snappy OS is not running.");

  await home.serve();
  await expect.poll(() => wordsOn(page), { timeout: 40_000 }).toContain("Total $355");
});

test("a change of state that truncates a result says N of M and withholds its total", async () => {
  const many = Array.from({ length: 1_200 }, (_, n) => `${n + 4},west,Peg,1\n`).join("");
  const { page, chrome, show } = await openShop(ORDERS + many);
  await show(BY_REGION);
  await page.getByLabel("Region").fill("west");
  await expect.poll(() => chrome.innerText()).toContain("Showing 1,000 of 1,200 rows");
  expect(await page.locator(".sf-metric").innerText()).toMatch(/^Total\s+Too many rows to total$/);
});

test("the age ticks, and the details open each query in the SQL editor", async () => {
  const { page, chrome, show } = await openShop();
  await page.clock.install();
  await show(BY_REGION);
  await expect.poll(() => chrome.innerText()).toContain("Read just now from shop");
  await page.clock.fastForward("02:10:00");
  await expect.poll(() => chrome.innerText()).toContain("Read 2 hours ago");

  await page.getByRole("button", { name: "Details" }).click();
  expect(await chrome.innerText()).toMatch(/2 rows.*WHERE region = :region.*"north".*shop\.orders/s);
  await page.getByRole("link", { name: "Open in the SQL editor" }).click();
  await page.waitForURL("**/sql?*");
  await page.getByRole("cell", { name: "Anvil" }).waitFor();
});

test("a surface paints as it streams, reads only once it is stored, and keeps its nodes", async () => {
  let finish: () => void;
  const until = new Promise<void>((resolve) => {
    finish = resolve;
  });
  const lang = BY_REGION.replace("<h1>", '<style>h1::after{content:\\"\\2014\\"}</style>\n<h1>');
  const model = await scriptedModel([
    call("RunConnectorCommand", { connector: "shop", request: "orders", sql: "SELECT * FROM shop.orders" }),
    {
      ...call("ComposeUI", { title: "Orders", lang: `${lang}\n${" ".repeat(60)}` }),
      pause: { after: "{rows: []})", until },
    },
    { text: "Here they are." },
  ]);
  const { page, chrome } = await openShop(ORDERS, {}, model.env);
  const reads = await watchReads(page);
  await page.getByRole("textbox").first().fill("Show orders");
  await page.keyboard.press("Enter");

  await expect.poll(() => wordsOn(page)).toBe(WAITING);
  const heading = await page.locator(".sf-stage h1").elementHandle();
  expect(await heading.evaluate((node) => getComputedStyle(node, "::after").content)).toBe('"—"');
  expect(await chrome.innerText()).toContain("Composing");
  expect(reads.asked).toEqual([]);

  finish();
  await expect.poll(() => wordsOn(page)).toBe(NORTH);
  expect(await heading.evaluate((node) => node.isConnected)).toBe(true);
  expect(reads.asked).toMatchObject([{ surface: expect.stringMatching(/^srf_/) }]);
});
