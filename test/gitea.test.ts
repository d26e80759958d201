import { afterAll, beforeAll, expect, test } from "vitest";
import { loopback } from "./support/api-server.ts";
import { startGitea } from "./support/gitea.ts";
import { testHome } from "./support/home.ts";
import { call, scriptedModel } from "./support/scripted-model.ts";
import { openTestApp } from "./support/test-app.ts";

const ISSUES = { api: 105, web: 20 };
const isClosed = (number) => number % 4 === 0;
const hasComment = (number) => number % 10 === 1;

let gitea: Awaited<ReturnType<typeof startGitea>>;
beforeAll(async () => {
  gitea = await startGitea();
  for (const [name, count] of Object.entries(ISSUES)) {
    await gitea.api("POST", "/user/repos", { name, private: true });
    for (let number = 1; number <= count; number++) {
      const issues = `/repos/tester/${name}/issues`;
      await gitea.api("POST", issues, { title: `${name} task ${number}`, closed: isClosed(number) });
      if (hasComment(number))
        await gitea.api("POST", `${issues}/${number}/comments`, { body: `Remark ${name}x${number}x` });
    }
  }
}, 120_000);
afterAll(() => gitea?.stop());

const SQL = `SELECT b.team, count(*) AS open, count(*) * b.hours_each AS hours
  FROM gitea.issues i JOIN plan.budget b ON b.repo = i.repo WHERE i.state = 'open' GROUP BY 1 ORDER BY 2 DESC`.replace(
  /\s+/g,
  " ",
);
const SCREEN = `root = Table([Col("Team", load.rows.team), Col("Open issues", load.rows.open), Col("Hours", load.rows.hours)])
load = Query("sql", {sql: "${SQL}"}, {rows: []})`;

test("a real Gitea is connected from its own description, with no profile, and is followed through its changes", async () => {
  // Between the product and Gitea, only to see what is asked.
  const proxy = await loopback(({ url, headers: { authorization } }) =>
    fetch(gitea.origin + url.pathname + url.search, { headers: { ...(authorization && { authorization }) } }).then(
      (reply) => {
        const headers = new Headers(reply.headers);
        if (headers.has("link")) headers.set("link", headers.get("link").replaceAll(gitea.origin, url.origin));
        return new Response(reply.body, { status: reply.status, headers });
      },
    ),
  );
  const model = await scriptedModel([
    call("RunConnectorCommand", { connector: "gitea", request: "Open issues by team", sql: SQL }),
    call("ComposeUI", { title: "Load by team", lang: SCREEN }),
  ]);
  const home = testHome({ GITEA_TOKEN: await gitea.newToken("first"), ...model.env });
  const { run } = home;
  const rows = async (sql) => (await run("sql", sql)).rows;
  const connect = [`${proxy.origin}/swagger.v1.json`, "--name", "gitea", "--token-env", "GITEA_TOKEN"];
  expect(await run("connect", ...connect)).toMatchObject({ exit: 0, source: { kind: "api" } });

  expect((await run("doctor", "gitea")).error).toBeUndefined();
  const first = await run("sync", "gitea");
  expect(first.error).toBeUndefined();
  expect(first.tables.filter(({ complete }) => !complete)).toEqual([]);
  expect(await rows("SELECT name FROM gitea.repos ORDER BY 1")).toEqual([{ name: "api" }, { name: "web" }]);
  expect(await rows("SELECT state, count(*) AS n FROM gitea.issues GROUP BY 1")).toEqual([
    { state: "closed", n: 31 },
    { state: "open", n: 94 },
  ]);
  expect(await rows("SELECT count(*) AS n FROM gitea.comments")).toEqual([{ n: 13 }]);
  expect((await run("search", "webx11x")).rows).toMatchObject([{ source: "gitea", table: "comments" }]);

  // An edit of a closed issue arrives by asking only for changes.
  await gitea.api("PATCH", "/repos/tester/api/issues/4", { title: "Edited" });
  proxy.requests.length = 0;
  expect((await run("sync", "gitea", "--only", "issues")).exit).toBe(0);
  expect(await rows("SELECT number, state FROM gitea.issues WHERE title = 'Edited'")).toEqual([
    { number: 4, state: "closed" },
  ]);
  const asked = proxy.requests
    .filter(({ url }) => url.pathname.endsWith("/api/issues"))
    .map(({ url }) => url.searchParams);
  expect(asked.some((query) => query.has("since"))).toBe(true);
  expect(asked.filter((query) => !query.has("since") && Number(query.get("page")) > 2)).toEqual([]);

  // A plain sync sweeps a deleted issue, and its comment.
  await gitea.api("DELETE", "/repos/tester/web/issues/11");
  expect((await run("sync", "gitea")).exit).toBe(0);
  const left =
    "SELECT (SELECT count(*) FROM gitea.issues) AS issues, (SELECT count(*) FROM gitea.comments) AS comments";
  expect(await rows(left)).toEqual([{ issues: 124, comments: 12 }]);

  await run(
    "connect",
    home.file("budget.csv", "repo,team,hours_each\napi,Platform,3\nweb,Design,2\n"),
    "--name",
    "plan",
  );
  const answer = await run("ask", "How many hours of open issues does each team have?");
  expect(answer).toMatchObject({ exit: 0, verdict: "emitted" });
  const proof = await run("proof", answer.surface.id);
  expect(proof.verdict).toBe("painted");
  expect(proof.text).toMatch(/^Read .* from gitea, plan$/m);
  expect(proof.text).toMatch(/Platform\s+79\s+237\s+Design\s+14\s+28/);

  await gitea.revoke("first");
  expect(await run("sync", "gitea")).toMatchObject({ exit: 4, error: { code: "auth_expired" } });
  expect(await run("sql", left)).toMatchObject({ state: "auth_expired", rows: [{ issues: 124 }] });
  home.env.GITEA_TOKEN = await gitea.newToken("second");
  expect((await run("sync", "gitea")).exit).toBe(0);
  expect((await run("sql", left)).state).toBe("cached");
});

test.each(["", "/api/v1/"])("the catalogue's entry connects to a real Gitea at its address and %j", async (path) => {
  const { call } = await openTestApp();
  const token = await gitea.newToken(`catalogue${path.length}`);
  expect((await call("connect", { catalogue: "gitea", baseUrl: gitea.origin + path, token })).error).toBeUndefined();
  const { tables } = await call("sync", { slug: "gitea", only: "repos" });
  expect(tables).toMatchObject([{ name: "repos", rows: 2, complete: true }]);
});

test("an issue and a comment are made, changed and deleted on a real Gitea, each verified and shown in the mirror", async () => {
  const { call } = await openTestApp();
  await call("connect", { catalogue: "gitea", baseUrl: gitea.origin, token: await gitea.newToken("writes") });
  await call("sync", { slug: "gitea" });
  async function write(name, args, state = "verified") {
    const staged = await call("stage", {
      handle: `gitea_issue_${name}`,
      args: { owner: "tester", repo: "web", ...args },
    });
    const { approval } = await call("approve", { id: staged.approval.id, digest: staged.approval.digest });
    expect([name, approval.state], approval.note).toEqual([name, state]);
    return approval;
  }
  const rows = async (sql) => (await call("sql", { sql })).rows;
  const issue = () => rows("SELECT title, state FROM gitea.issues WHERE repo = 'web' AND number > 20");
  const comment = () => rows("SELECT body FROM gitea.comments WHERE body LIKE 'Zoë%'");

  const index = (await write("create_issue", { body: { title: "Fresh" } })).after.number;
  expect(await issue()).toMatchObject([{ title: "Fresh", state: "open" }]);
  const edit = await write("edit_issue", { index, body: { state: "closed" } });
  expect(edit.changes).toEqual([{ field: "state", before: "open", after: "closed" }]);
  expect(await issue()).toMatchObject([{ state: "closed" }]);

  const { id } = (await write("create_comment", { index, body: { body: "Zoë agrees" } })).after;
  expect(await comment()).toEqual([{ body: "Zoë agrees" }]);
  await write("delete_comment", { id });
  expect(await comment()).toEqual([]);

  const cleared = await write("clear_labels", { index }, "executed");
  expect(cleared).toMatchObject({ intent: "other", before: { title: "Fresh" } });
  await write("delete", { index });
  expect(await issue()).toEqual([]);
});
