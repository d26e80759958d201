import { expect, test } from "vitest";
import { openPage } from "./support/browser.ts";
import { call, scriptedModel } from "./support/scripted-model.ts";
import { ask, button, cells, ORDERS, openWorkspace } from "./workspace-page.ts";

const files = { "orders.csv": ORDERS };

test("a link signs in one browser, once; another browser is told how to get its own", async () => {
  const { page, server, place } = await openWorkspace({ files });
  await page.goto("about:blank");
  await page.goto(server.url);
  await page.getByRole("textbox", { name: "Ask" }).waitFor();
  expect(page.url()).toBe(`${server.origin}/`);

  const other = await openPage("about:blank");
  await other.goto(server.url);
  await other.getByText("Sign in from your terminal").waitFor();
  const { url } = await place.run("serve", "--no-open");
  await (await other.context().newPage()).goto(url);
  await other.getByRole("textbox", { name: "Ask" }).waitFor();
});

test("a view opened while the server is away appears when it returns", async () => {
  const { page, server, place } = await openWorkspace({ files });
  await server.stop();
  await page.getByText("Snappy OS is not running").waitFor();
  await page.getByRole("link", { name: "Sources" }).click();
  await page.getByText("Waiting for Snappy OS").first().waitFor({ state: "attached" });
  await place.serve();
  await page.getByRole("link", { name: /^orders 4 rows/ }).waitFor();
  expect(await page.getByText("Snappy OS is not running").count()).toBe(0);
});

test("with no model an ask opens Explore, whose chips edit the screen and live in the address", async () => {
  const { page } = await openWorkspace({ files });
  await page.getByText("No model is set").waitFor();
  await ask(page, "total amount by region zebra");
  await page.getByText("“zebra”").waitFor();
  expect(await page.getByLabel("Group by").inputValue()).toBe("region");
  const screen = () => page.locator(".sf-stage").innerText();
  await expect.poll(screen).toContain("4,200");

  await page.getByLabel("Measure", { exact: true }).selectOption("Average");
  await expect.poll(screen).toContain("2,100");
  await page.getByLabel("Measure", { exact: true }).press("ArrowDown");
  expect(await page.getByLabel("Measure", { exact: true }).inputValue()).toBe("avg");
  await page.keyboard.press("Escape");
  await button(page, "Remove grouping").click();
  await expect.poll(screen).toContain("1,156.25");
  await page.getByLabel("Add a filter").selectOption("amount");
  await page.getByLabel("Comparison").selectOption("<");
  await page.getByLabel("Value").fill("1000");
  await page.keyboard.press("Enter");
  await expect.poll(screen).toContain("212.5");

  await page.goBack();
  await expect.poll(screen).toContain("1,156.25");
  await page.goForward();
  await page.reload();
  await button(page, "Save as app").click();
  await page.getByLabel("Name").fill("Small orders");
  await page.keyboard.press("Enter");
  await page.waitForURL("**/apps/small-orders");
  await expect.poll(screen).toContain("212.5");
});

test("the SQL editor binds parameters, survives a reload, says N of M and explains errors", async () => {
  const { page, visit } = await openWorkspace({ files });
  await visit("/sql");
  const editor = page.getByRole("textbox", { name: "SQL" });
  const run = () => page.keyboard.press("ControlOrMeta+Enter");
  await editor.fill("SELECT amount, '%20' AS kept FROM shop.orders WHERE zip = :zip AND amount > :least");
  await page.getByLabel(":zip").fill("00420");
  await page.getByLabel(":least").fill("2000");
  await run();
  await expect.poll(() => cells(page)).toEqual([["3,000", "%20"]]);
  await page.reload();
  await expect.poll(() => cells(page)).toEqual([["3,000", "%20"]]);

  await editor.fill("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1500) SELECT i FROM n");
  await run();
  await page.getByText("1,000 of 1,500 rows").waitFor();
  await page.getByRole("button", { name: "Show up to" }).click();
  await page.getByText("1,500 rows", { exact: true }).waitFor();

  await editor.fill("SELECT amont FROM shop.orders");
  await run();
  expect(await page.getByRole("alert").innerText()).toMatch(/amont.*amount/s);
  expect(await cells(page)).toEqual([]);
});

test("Settings tests and keeps a model without ever showing its key, and asks then go to it", async () => {
  const model = await scriptedModel([{ status: 401, text: "Incorrect API key" }]);
  const { page, visit } = await openWorkspace({ files });
  await visit("/settings");
  await page.getByLabel("Provider").first().selectOption("openai-compatible");
  await button(page, "Ollama").click();
  expect(await page.getByLabel("Address").inputValue()).toBe("http://127.0.0.1:11434/v1");
  await page.getByLabel("Address").fill(model.url);
  await page.getByRole("textbox", { name: "Model" }).fill("scripted");
  await page.getByLabel("API key").fill("wrong");
  await button(page, "Test").click();
  expect(await page.getByRole("alert").innerText()).toMatch(/key/);

  model.replies.push(call(model.requests[0].body.tools[0].function.name, {}), { text: "Four orders." });
  await page.getByLabel("API key").fill("right-key");
  await button(page, "Test").click();
  await page.getByText("answered and called a tool").waitFor();
  await button(page, "Save model").click();
  await page.getByPlaceholder("A key is set").waitFor();
  expect(await page.getByLabel("API key").inputValue()).toBe("");

  await visit("/");
  await ask(page, "total amount by region");
  await page.getByText("Four orders.").waitFor();
  expect(model.requests.at(-1).headers.authorization).toBe("Bearer right-key");
});

test("Settings keeps the theme, zone and limits, and says when the environment sets the model", async () => {
  const model = await scriptedModel();
  const { page, place, visit } = await openWorkspace({ files, env: model.env });
  await visit("/settings");
  await page.getByText("The environment sets this model.").waitFor();
  expect(await page.getByRole("textbox", { name: "Model" }).isDisabled()).toBe(true);

  await button(page, "Dark").click();
  await page.getByLabel("Time zone").selectOption("Pacific/Auckland");
  await page.getByText("Sizes, rows").click();
  await page.getByLabel("Rows in a read, unless").fill("2");
  await button(page, "Save limits").click();
  await page.getByText("Limits saved.").waitFor();

  await page.reload();
  expect(await page.getByLabel("Time zone").inputValue()).toBe("Pacific/Auckland");
  expect(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme)).toBe("dark");
  expect((await place.run("sql", "SELECT * FROM shop.orders")).rows).toHaveLength(2);
});

test("the keyboard alone reaches a table, a view and a search hit", async () => {
  const { page } = await openWorkspace({ files });
  await page.getByRole("textbox", { name: "Ask" }).waitFor();
  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("ord");
  await page.keyboard.press("Enter");
  await expect.poll(() => page.title()).toBe("orders · Snappy OS");

  await page.keyboard.type("gf");
  await page.getByLabel("Words to find").waitFor();
  await page.keyboard.type("west\n");
  await page.getByText("1 result").waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect.poll(async () => (await cells(page)).map(([, region]) => region)).toEqual(["West"]);
});

test("no view is wider than a phone, even with long names", async () => {
  const long = "quarterly_revenue_by_region_and_product_line_final_reviewed";
  const { page, visit } = await openWorkspace({ files: { [`${long}.csv`]: `${long},n\nx,1\n` } });
  await page.setViewportSize({ width: 390, height: 780 });
  const table = `/sources/shop/${long}`;
  const views = [
    "/",
    "/explore",
    "/apps",
    "/sources",
    "/sources/shop",
    table,
    `${table}?tab=columns`,
    "/sql",
    "/search?q=x",
    "/settings",
    "/nowhere",
  ];
  for (const path of views) {
    await visit(path);
    await page.locator(".page > :not(.loading)").first().waitFor();
    await page.locator(".loading").waitFor({ state: "detached" });
    const widths = await page.evaluate(() => ["html", "main"].map((name) => document.querySelector(name).scrollWidth));
    expect(widths, path).toEqual([390, 390]);
  }
});
