import { expect, test } from "vitest";
import { openPage } from "./support/browser.ts";
import { openTrackerApp } from "./support/tracker-app.ts";
import { button } from "./workspace-page.ts";

test("a person gives a grant for one handle, follows what is done under it, and revokes it", async () => {
  const { call, app } = await openTrackerApp();
  const guest = { name: "desk-bot" };
  const close = { handle: "t_update_ticket", args: { project_id: 1, number: 2, body: { state: "closed" } } };
  const page = await openPage((await call("serve", { port: 0, open: false })).url);

  await page.getByRole("link", { name: "Access" }).click();
  await page.getByRole("region", { name: "Sources" }).getByText("Ready · Signed in").waitFor();
  await button(page, "Give a grant").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Caller").fill("desk-bot");
  await dialog.getByLabel("May").selectOption("Stage writes");
  await dialog.getByLabel("How much").selectOption("One handle");
  await dialog.getByLabel("Find a handle").fill("update ticket");
  await dialog.getByRole("radio").check();
  await dialog.getByText("desk-bot will be able to stage the write t_update_ticket for 7 days.").waitFor();
  await button(dialog, "Give grant").click();
  await page.getByText("Can stage the write t_update_ticket, until").waitFor();
  const [grant] = (await call("grants")).grants;
  expect(Math.round((Date.parse(grant.expiresAt) - Date.parse(grant.at)) / 3_600_000)).toBe(7 * 24);

  await page.getByRole("link", { name: "Activity of desk-bot" }).click();
  await page.getByText("No receipt matches").waitFor();
  const { approval } = await call("stage", close, guest);
  for (let i = 0; i < 3; i++) await call("read", { handle: "<b>t_tickets</b>" }, guest);
  const lines = page.getByRole("list", { name: "Receipts" }).getByRole("listitem");
  await expect
    .poll(() => lines.locator("> a").allInnerTexts(), { timeout: 20_000 })
    .toEqual(["desk-bot could not read <b>t_tickets</b>: no grant, 3 times", "desk-bot staged t_update_ticket"]);
  expect(await lines.getByRole("link", { name: `Approval ${approval.id.slice(4, 10)}` }).getAttribute("href")).toBe(
    `/approvals/${approval.id}`,
  );
  await page.getByLabel("Filter by outcome").selectOption("Done");
  await page.waitForURL("**/activity?caller=desk-bot&outcome=ok");
  await page.getByRole("link", { name: "desk-bot staged" }).click();
  await page.waitForURL(`**/activity?id=${approval.receipt}`);
  await page.getByRole("definition").getByText(grant.id).waitFor();

  for (let i = 0; i < 100; i++) app.ledger.record({ caller: guest, action: "read", object: `t_${i}`, outcome: "ok" });
  app.ledger.record({ caller: { name: "system" }, action: "execute", object: close.handle, outcome: "failed" });
  await page.getByRole("navigation", { name: "Breadcrumb" }).getByRole("link").click();
  await page.getByText("Snappy OS could not carry out t_update_ticket").waitFor();
  await page.getByRole("link", { name: "Older" }).click();
  await page.getByText("You let desk-bot stage the write t_update_ticket").waitFor();

  await page.getByRole("link", { name: "Access" }).click();
  await button(page, "Revoke").click();
  await button(dialog, "Revoke").click();
  await page.getByText("Any other AI").waitFor();
  expect((await call("stage", close, guest)).error.code).toBe("not_granted");
});
