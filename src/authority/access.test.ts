import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTrackerApp } from "../../test/support/tracker-app.ts";
import { agentFor, PERSON } from "../contract/authority.ts";

const guest = { name: "guest" };
const HOUR = 3_600_000;
const files = { payroll: { "salaries.csv": "name,salary\nAda,900\n" } };
const ARGS = {
  t_tickets: {},
  t_list_projects: {},
  t_get_me: {},
  t_update_ticket: { project_id: 1, number: 2, body: { state: "closed" } },
};
const close = { handle: "t_update_ticket", args: ARGS.t_update_ticket };

async function open(options = {}) {
  const home = await openTrackerApp(options);
  return {
    ...home,
    give: async (mode, more = {}) => (await home.call("grant", { caller: "guest", slug: "t", mode, ...more })).grant,
    handles: async (caller) =>
      (await home.call("operations", { slug: "t" }, caller)).operations?.map((each) => each.handle),
    sent: () => home.api.requests.filter(({ method }) => method !== "GET"),
  };
}

test("a grant for one handle opens that handle, and tells nothing of the rest", async () => {
  const { call, give, handles } = await open({ files });
  const other = await give("read", { caller: "other" });
  const grant = await give("read", { handle: "t_projects" });
  expect((await call("access", { caller: "guest", slug: "t" })).access).toMatchObject([
    { read: { operable: false } },
    { handle: "t_projects", read: { operable: true, grant: grant.id }, stage: { operable: false } },
  ]);

  for (const caller of [guest, agentFor(guest)]) {
    const read = await call("read", { handle: "t_projects" }, caller);
    expect(read.rows).toHaveLength(2);
    expect((await call("activity", { id: read.receipt })).receipts[0].grant).toBe(grant.id);
    expect(await handles(caller)).toEqual(["t_projects"]);

    const refusals = [
      await call("read", { handle: "t_list_projects" }, caller),
      await call("read", { handle: "t_project" }, caller),
      await call("sql", { sql: "SELECT * FROM t.projects" }, caller),
      await call("search", { words: "website", source: "t" }, caller),
      await call("stage", close, caller),
    ];
    expect(refusals.map(({ error }) => error.code)).toEqual(Array(5).fill("not_granted"));
    const [tools, search, sources, ...rest] = [
      await call("tools", { words: "projects tickets salaries" }, caller),
      await call("search", { words: "website" }, caller),
      await call("sources", {}, caller),
      await call("sql", { sql: "SELECT * FROM projects" }, caller),
      await call("operations", { slug: "payrol" }, caller),
      await call("suggestions", {}, caller),
    ];
    expect([tools.results.map(({ handle }) => handle), search.rows, sources.sources]).toEqual([["t_projects"], [], []]);
    expect(JSON.stringify([read, refusals, tools, rest])).not.toMatch(
      new RegExp(`ticket|payroll|other|${other.id}`, "i"),
    );
  }
});

test("each mode shows its own handles alone, and a write handle's row stays unseen", async () => {
  const { call, give, handles } = await open();
  await give("stage");
  expect(await handles(guest)).toEqual(["t_create_ticket", "t_update_ticket", "t_delete_ticket"]);
  expect(JSON.stringify(await call("stage", close, guest))).not.toContain("Ticket 102");
  expect((await call("stage", { handle: "t_get_me" }, guest)).error.code).toBe("unknown_handle");

  await give("read", { caller: "reader" });
  const { error } = await call("read", { handle: "t_update_tickets" }, { name: "reader" });
  expect([await handles({ name: "reader" }), error.hint].join()).not.toContain("t_update_ticket");
});

test("a grant is given only for a handle of that source and mode", async () => {
  const { call } = await open({ files });
  for (const [mode, handle] of [
    ["read", "t_update_ticket"],
    ["stage", "t_tickets"],
    ["read", "sql"],
    ["read", "payroll_salaries"],
  ])
    expect((await call("grant", { caller: "guest", slug: "t", mode, handle })).error.code).toBe("unknown_handle");
  expect((await call("grant", { caller: "guest", slug: "t", mode: "read", for: "soon" })).error.code).toBe("bad_input");
  expect((await call("grants")).grants).toEqual([]);
});

test("a grant ends by the workspace's clock, and giving it again sets its end anew", async () => {
  const { call, give, clock } = await open();
  const read = async () => (await call("read", { handle: "t_projects" }, guest)).error?.code ?? "ok";
  const first = await give("read", { for: "1h" });
  expect((await give("read", { for: "2h" })).id).toBe(first.id);
  clock.ahead = 1.5 * HOUR;
  expect(await read()).toBe("ok");
  clock.ahead = 2 * HOUR;
  expect(await read()).toBe("not_granted");
  expect((await call("grants")).grants).toEqual([]);
  expect((await call("grants", { all: true })).grants).toMatchObject([{ expired: true, operable: false }]);
  expect((await give("read")).id).not.toBe(first.id);
  expect(await read()).toBe("ok");
});

test("revoking a source takes its handles too, and revoking a handle says when the source still opens it", async () => {
  const { call, give } = await open();
  const key = { caller: "guest", slug: "t", mode: "read" };
  const whole = await give("read");
  await give("read", { handle: "t_projects" });
  await give("read", { handle: "t_tickets" });
  expect((await call("revoke", { ...key, handle: "t_tickets" })).remains).toBe(whole.id);
  expect((await call("revoke", { ...key, handle: "t_tickets" })).error.hint).toContain("all of t");
  expect(await call("revoke", key)).toMatchObject({ grant: whole, revoked: [whole, { handle: "t_projects" }] });
  expect((await call("grants")).grants).toEqual([]);
});

test.each(["is revoked", "expires", "is revoked while the target is read"])(
  "a staged write cannot be sent once its grant %s",
  async (how) => {
    const { call, give, api, clock, sent } = await open();
    await give("stage", { handle: close.handle, for: "1h" });
    const { id } = (await call("stage", close, agentFor(guest))).approval;
    const revoke = async () => void (await call("revoke", { caller: "guest", slug: "t", mode: "stage" }));
    if (how === "is revoked") await revoke();
    else if (how === "expires") clock.ahead = HOUR;
    else api.intercept = revoke;

    const { digest, warnings } = (await call("approvals.show", { id })).approval;
    if (!how.endsWith("read")) expect(warnings).toEqual([expect.stringContaining("has ended")]);
    const { approval } = await call("approve", { id, digest });
    expect(approval).toMatchObject({ state: "failed", problem: { code: "not_granted" } });
    expect(sent()).toEqual([]);
  },
);

const refuseToken = async ({ api, read }) => {
  api.token = "another";
  await read("t_get_me");
};
/** What is done to a synced tracker, its readiness and credential then, and how each handle of `ARGS` fares. */
const SITUATIONS = {
  "all is well": [() => {}, "ready", "present", ["ok", "ok", "ok", "ok"]],
  "it was never synced": [() => {}, "unsynced", "present", ["source_error", "ok", "ok", "ok"]],
  "its token is refused": [refuseToken, "ready", "expired", ["ok", "but", "auth_expired", "but"]],
  "it was never synced, and its token is refused": [
    refuseToken,
    "unsynced",
    "expired",
    ["auth_expired", "auth_expired", "auth_expired", "but"],
  ],
  "it has no token": [
    async ({ app, home, read }) => {
      app.workspace.secrets.set("source:t", undefined);
      writeFileSync(join(home, "connectors/t/reopen"), "");
      await read("t_get_me");
    },
    "ready",
    "missing",
    ["ok", "but", "auth_expired", "but"],
  ],
  "its variable is unset": [
    ({ app, home }) => {
      app.workspace.env.TOKEN = "";
      writeFileSync(join(home, "connectors/t/reopen"), "");
    },
    "ready",
    "unset",
    ["ok", "no_credential", "no_credential", "but"],
  ],
  "its profile is broken": [
    async ({ call }) => writeFileSync((await call("profile.show", { slug: "t" })).path, "every: [tickets"),
    "unusable",
    "present",
    ["ok", "bad_file", "bad_file", "bad_file"],
  ],
};

test.each(Object.entries(SITUATIONS))(
  "every door agrees when %s",
  async (name, [arrange, readiness, credential, fates]) => {
    const home = await open({ synced: !name.includes("never synced") });
    const { call, give, sent } = home;
    const modeOf = (handle) => (handle === close.handle ? "stage" : "read");
    await give("read");
    await give("stage");
    for (const handle of Object.keys(ARGS)) await give(modeOf(handle), { caller: "narrow", handle });
    await arrange(home);

    for (const caller of [PERSON, guest, { name: "narrow" }, { name: "stranger" }]) {
      for (const [i, [handle, args]] of Object.entries(ARGS).entries()) {
        const mode = modeOf(handle);
        const fate = caller.name === "stranger" ? "not_granted" : fates[i];
        const where = `${caller.name} ${handle}`;
        const [access] = (await call("access", { caller: caller.name, handle })).access;
        const { operable, problem, grant } = access[mode];
        const reason = problem && `${problem.message} ${problem.hint}`;
        expect(access, where).toMatchObject({ readiness, credential });
        expect(operable ? (problem ? "but" : "ok") : problem.code, where).toBe(fate);

        const { operations = [] } = await call("operations", { slug: "t" }, caller);
        const { results } = await call("tools", { words: handle.replaceAll("_", " ") }, caller);
        const isListed = !["not_granted", "bad_file"].includes(fate);
        for (const listed of [operations, results].map((list) => list.find((each) => each.handle === handle)))
          expect(listed && [listed.operable, listed.reason], where).toEqual(isListed ? [operable, reason] : undefined);
        const given = (await call("grants")).grants.find(({ id }) => id === grant);
        if (caller.name === "narrow")
          expect([given.operable, given.problem?.code], where).toEqual([operable, problem?.code]);

        const done = await call(mode, { handle, args }, caller);
        expect(done.error?.code, where).toBe(operable ? undefined : problem.code);
        if (done.approval)
          expect(
            done.approval.warnings?.map((each) => each.slice(0, 30)),
            where,
          ).toEqual(reason && [reason.slice(0, 30)]);
        if (caller.name === "narrow" && handle === "t_tickets")
          expect(JSON.stringify([reason, done]), where).not.toMatch(/\/v1\/|list_tickets|TOKEN|profile/);
      }
    }
    const [whole] = (await call("access", { caller: "guest", slug: "t" })).access;
    const usable = (fate) => ["ok", "but"].includes(fate);
    expect([whole.read.operable, whole.stage.operable]).toEqual([fates.slice(0, 3).some(usable), usable(fates[3])]);
    expect(sent()).toEqual([]);
  },
);
