import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { button, openWorkspace } from "./workspace-page.ts";

test("the first run leads from a button on the samples' screen to a verified write, and back", async () => {
  const { page, place } = await openWorkspace();
  const tray = page.getByRole("dialog", { name: "Review" });
  const row = (text: string) => page.locator(".watch tr", { hasText: text });
  const watched = async () => (await place.run("read", "watchlist_watched")).rows.map(({ iata }) => iata);
  await button(page, "Try the aviation samples").click();
  await button(page, "Watch").first().click();
  await button(page, "Unwatch").click();
  await button(page, "Review 2").click();
  expect(await watched()).toEqual(["ANC"]);

  await tray.getByRole("checkbox", { name: /^Add a row/ }).check();
  await tray.getByRole("checkbox", { name: /^Delete a row/ }).check();
  await button(tray, "Approve 2 changes, 1 destructive").click();
  await row("Anchorage").waitFor({ state: "detached" });
  await row("Atlanta").locator("[data-openui-mount='unwatch-ATL']").waitFor({ state: "attached" });
  expect(await watched()).toEqual(["ATL"]);
  await expect
    .poll(async () => (await place.run("approvals")).approvals.map(({ state }) => state), { timeout: 10_000 })
    .toEqual(["verified", "verified"]);
});

test("a database is writable only when that is ticked, and connecting it again starts from that", async () => {
  const { page, place, visit } = await openWorkspace();
  const path = `${place.folder}/desk.db`;
  new Database(path).exec("CREATE TABLE tasks (id INTEGER PRIMARY KEY)").close();
  const allow = page.getByRole("checkbox", { name: /^Allow approved writes/ });
  await button(page, "Connect by path").click();
  await page.getByLabel("File or folder").fill(path);
  expect(await allow.isChecked()).toBe(false);
  await allow.check();
  await button(page.getByRole("dialog"), "Connect").click();
  await page.waitForURL("**/sources/desk/tasks");
  expect((await place.run("sources")).sources).toMatchObject([{ slug: "desk", writable: true }]);

  await visit("/connect");
  await page.getByLabel("Address or path").fill("postgres://");
  expect(await allow.isChecked()).toBe(false);
  await page.getByLabel("Address or path").fill(path);
  await page.getByRole("textbox", { name: /^Name/ }).fill("desk");
  await expect.poll(() => allow.isChecked()).toBe(true);
  await allow.uncheck();
  await button(page, "Connect").click();
  await page.waitForURL("**/sources/desk/tasks");
  expect((await place.run("sources")).sources).toMatchObject([{ slug: "desk", writable: false }]);
});
