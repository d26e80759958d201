import { afterAll, beforeAll, expect, test } from "vitest";
import { openPage } from "./support/browser.ts";
import { startGitea } from "./support/gitea.ts";
import { testHome } from "./support/home.ts";
import { call, scriptedModel } from "./support/scripted-model.ts";
import { ask, button, cells } from "./workspace-page.ts";

const TITLES = ["Login fails on Safari", "Typo in the footer", "Slow search", "Add a dark theme"];

let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  gitea = await startGitea();
}, 120_000);
afterAll(() => gitea?.stop());

const sqlOf = (repo) => `SELECT number, title, state FROM gitea.issues WHERE repo = '${repo}' ORDER BY number`;

/** A new repository of four open issues, and the page on which the model has answered with `root` over them. */
async function generate(repo: string, root: string) {
  const path = `/repos/tester/${repo}/issues`;
  await gitea.api("POST", "/user/repos", { name: repo, private: true });
  for (const title of TITLES) await gitea.api("POST", path, { title });
  const lang = `${root}
table = Table([Col("Title", issues.rows.title), Col("State", issues.rows.state)])
issues = Query("sql", {sql: "${sqlOf(repo)}"}, {rows: []})`;
  const model = await scriptedModel([
    call("RunConnectorCommand", { connector: "gitea", request: "The issues", sql: sqlOf(repo) }),
    call("ComposeUI", { title: "Triage", lang }),
    { text: "" },
  ]);
  const home = testHome({ GITEA_TOKEN: await gitea.newToken(repo), ...model.env });
  expect((await home.run("connect", gitea.specUrl, "--name", "gitea", "--token-env", "GITEA_TOKEN")).exit).toBe(0);
  expect((await home.run("sync", "gitea", "--only", "issues")).exit).toBe(0);

  const page = await openPage((await home.serve()).url);
  await ask(page, "Let me close issues");
  const shown = async () => (await cells(page)).map(([, state]) => state);
  await expect.poll(shown).toEqual(["open", "open", "open", "open"]);
  const held = () => Promise.all(TITLES.map(async (_, at) => (await gitea.api("GET", `${path}/${at + 1}`)).state));
  return { page, shown, held };
}

const closing = (repo, index) =>
  `"gitea_issue_edit_issue", {owner: "tester", repo: "${repo}", index: ${index}, body: {state: "closed"}}`;

test("a generated screen closes an issue, through its approval, to a verified receipt and a refreshed row", async () => {
  const { page, shown, held } = await generate(
    "web",
    `$number = 0
root = Stack([table, @Each(issues.rows, "r", Button("Close " + r.number, Action([@Set($number, r.number), @Run(close)])))])
close = Mutation(${closing("web", "$number")})`,
  );
  await button(page, "Close 2").click();
  const approval = page.getByRole("dialog", { name: "Approval" });
  await approval.getByText("#2 Typo in the footer").waitFor();
  const asked = await approval.innerText();
  expect(asked).toContain("open → closed");
  expect(asked).toContain("You, from the screen Triage");
  expect(asked).toContain(`PATCH ${gitea.origin}/api/v1/repos/tester/web/issues/2`);
  expect(await held()).toEqual(["open", "open", "open", "open"]);

  await button(approval, "Approve and send").click();
  await approval.getByText("Proof: Read back from the source").waitFor();
  expect(await approval.innerText()).toContain("Verified");
  expect(await held()).toEqual(["open", "closed", "open", "open"]);
  await expect.poll(shown).toEqual(["open", "closed", "open", "open"]);

  await approval.getByRole("link", { name: "Receipt" }).click();
  await page.waitForURL("**/activity?id=rcp_*");
  await expect.poll(() => page.getByRole("main").innerText()).toMatch(/verified[\s\S]*gitea_issue_edit_issue/i);
});

test("three rows' buttons are staged, and approved together", async () => {
  const { page, shown, held } = await generate(
    "api",
    `root = Stack([table, @Each(issues.rows, "r", Button("Close " + r.number, Action([@Stage(${closing("api", "r.number")})])))])`,
  );
  for (const [at, number] of [4, 1, 3].entries()) {
    await button(page, `Close ${number}`).click();
    await button(page, `Review ${at + 1}`).waitFor();
  }
  await button(page, "Review 3").click();
  const tray = page.getByRole("dialog", { name: "Review" });
  await tray.getByLabel("Tick all").check();
  expect(await tray.locator("strong").allInnerTexts()).toEqual([4, 1, 3].map((n) => `#${n} ${TITLES[n - 1]}`));
  expect(await held()).toEqual(["open", "open", "open", "open"]);

  await button(tray, "Approve 3 changes").click();
  await expect.poll(() => tray.getByText("Verified", { exact: true }).count()).toBe(3);
  expect(await held()).toEqual(["closed", "open", "closed", "closed"]);
  await expect.poll(shown).toEqual(["closed", "open", "closed", "closed"]);
});
