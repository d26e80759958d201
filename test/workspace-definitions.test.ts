import { expect, test } from "vitest";
import { button, cells, ORDERS, openWorkspace } from "./workspace-page.ts";

test("a term can be added, renamed and removed on its source's page", async () => {
  const { page, place, visit } = await openWorkspace({ files: { "orders.csv": ORDERS } });
  const saved = async () => (await place.run("definitions", "list")).definitions;
  await visit("/sources/shop");
  await button(page, "Add a term").click();
  await page.getByRole("textbox", { name: "Term" }).fill("revenue");
  await page.getByLabel("Meaning").fill("amount / 100 where <b>paid</b>");
  await button(page, "Save").click();
  await page.getByRole("definition").getByText("amount / 100 where <b>paid</b>").waitFor();

  await button(page, "Edit revenue").click();
  await page.getByRole("textbox", { name: "Term" }).fill("sales");
  await button(page, "Save").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(await saved()).toMatchObject([{ term: "sales", meaning: "amount / 100 where <b>paid</b>" }]);

  await button(page, "Edit sales").waitFor();
  await button(page, "Remove term").click();
  await button(page.getByRole("dialog"), "Remove term").click();
  await expect.poll(saved).toEqual([]);
});

test("a unit chosen in plain words reaches the overview, and settles a doubt about $", async () => {
  const { page, visit } = await openWorkspace({ files: { "orders.csv": ORDERS, "fees.csv": "fee\n$5\n" } });
  await visit("/sources/shop/orders?tab=columns");
  await page.getByTitle("Set the unit of amount").click();
  await page.getByLabel("Its numbers are").selectOption({ label: "Money, in the smallest unit such as cents" });
  await page.getByLabel("Currency").selectOption({ label: "Euro (EUR)" });
  await page.getByText("1250 means €12.50.").waitFor();
  await button(page, "Save").click();
  await expect.poll(() => cells(page)).toContainEqual(["amount", "Whole number", "Euro (EUR), in its smallest unit"]);
  await page.getByRole("link", { name: "Overview" }).click();
  await page.getByText("€46.25").first().waitFor();

  await visit("/sources/shop/fees");
  await page.getByRole("link", { name: "Confirm or change the currency" }).click();
  await page.getByTitle("Set the unit of fee").click();
  await button(page, "Save").click();
  await page.getByText("is read as US dollars").waitFor({ state: "detached" });
});

test("the SQL page says how a join matched and what it inflates, and passes a screen's id on", async () => {
  const files = { "orders.csv": ORDERS, "reps.csv": "region,rep\nNorth,Ada\nNorth,Bo\n" };
  const { page, place, visit } = await openWorkspace({ files });
  const q = "SELECT sum(amount) AS total FROM shop.orders JOIN shop.reps USING (region)";
  const { joins, warnings } = await place.run("sql", q);
  const { surface } = await place.run("explore", "orders");
  await visit(`/sql?${new URLSearchParams({ q, surface: surface.id })}`);
  await page.getByText(joins[0].sentence).waitFor();
  await page.getByText(warnings[0].message).waitFor();

  await page.locator("main textarea").fill("SELECT 1");
  const sent = page.waitForRequest("**/api/sql");
  await page.getByRole("button", { name: "Run" }).click();
  expect((await sent).postDataJSON()).toMatchObject({ sql: "SELECT 1", surface: surface.id });
});
