import { expect, test } from "vitest";
import { openTrackerApp } from "../../../test/support/tracker-app.ts";

const HOUR = 3_600_000;
const ids = ({ rows }) => rows.map(({ id }) => id);
const ticketsOf = async ({ source }) => (await source()).tables.find(({ name }) => name === "tickets");

test("with no schedule an operation is read live, through all its pages, and says so", async () => {
  const { read, api } = await openTrackerApp();
  const result = await read("t_list_tickets", { project_id: 1, state: "all" });
  expect(result).toMatchObject({ state: "live", served: "live", complete: true, total: 12, truncated: false });
  expect(result.sources).toMatchObject([{ source: "t", table: "tickets", state: "live" }]);
  expect(api.requests).toHaveLength(3);
});

test("with a schedule the mirror gives the same rows and fields as the API would, and says so", async () => {
  const { read, call, api } = await openTrackerApp();
  const asks = [{ project_id: 1 }, { project_id: "2", state: "closed" }, { project_id: 2, state: "all" }];
  const live = await Promise.all(asks.map((args) => read("t_list_tickets", args)));
  await call("profile.set", { slug: "t", every: "1h" });
  api.requests.length = 0;

  for (const [i, args] of asks.entries()) {
    const result = await read("t_list_tickets", args);
    expect(result).toMatchObject({ state: "cached", served: "mirror", total: live[i].total });
    expect(ids(result)).toEqual(ids(live[i]));
    expect(result.columns).toEqual(live[i].columns);
  }
  expect(api.requests).toEqual([]);
});

test.each([
  ["a filter that only the API understands", { project_id: 1, q: "104" }],
  ["one page", { project_id: 1, page: 2 }],
])("a read of %s goes live, though there is a schedule", async (_, args) => {
  const { read, call } = await openTrackerApp();
  const live = await read("t_list_tickets", args);
  await call("profile.set", { slug: "t", every: "1h" });
  const result = await read("t_list_tickets", args);
  expect(result).toMatchObject({ served: "live", rows: live.rows });
  expect(result.rows.length).toBeLessThan(8);
});

test("a parent that the mirror has not walked is read live, not as no rows", async () => {
  const { read, call, api } = await openTrackerApp();
  await call("profile.set", { slug: "t", every: "1h" });
  api.projects.push({ id: 3, name: "New" });
  api.tickets.push({ ...api.tickets[1], id: 900, project: 3 });
  expect(await read("t_list_tickets", { project_id: 3 })).toMatchObject({ served: "live", rows: [{ id: 900 }] });
});

test("a mirror is stale after a day, or two intervals, and is then not read first", async () => {
  const app = await openTrackerApp();
  app.clock.ahead = 23 * HOUR;
  expect((await app.sql("SELECT id FROM t.tickets")).state).toBe("cached");
  await app.call("profile.set", { slug: "t", every: "11h" });
  expect((await app.sql("SELECT id FROM t.tickets")).state).toBe("stale");
  expect((await app.read("t_list_tickets", { project_id: 1 })).served).toBe("live");
  await app.call("profile.set", { slug: "t", every: null });
  app.clock.ahead = 25 * HOUR;
  expect((await app.source()).state).toBe("stale");
});

test("a live read updates the mirror's rows, and never its age", async () => {
  const app = await openTrackerApp();
  const before = await ticketsOf(app);
  app.clock.ahead = 25 * HOUR;
  app.api.tickets[0].title = "Renamed";
  await app.read("t_get_ticket", { project_id: 1, number: 1 });
  expect((await app.sql("SELECT title FROM t.tickets WHERE id = 100")).rows).toEqual([{ title: "Renamed" }]);
  expect(await ticketsOf(app)).toMatchObject({ asOf: before.asOf, rows: 24, state: "stale" });
});

test("a live read never makes a table look synced or complete", async () => {
  const app = await openTrackerApp({ synced: false });
  await app.read("t_list_tickets", { project_id: 1, state: "all" });
  expect(await ticketsOf(app)).toMatchObject({ asOf: null, complete: false, rows: 0 });
  expect(await app.call("search", { words: "Ticket" })).toMatchObject({ rows: [], state: "empty", complete: false });
  const { error } = await app.sql("SELECT count(*) FROM t.tickets");
  expect(error).toMatchObject({ code: "source_error", hint: expect.stringContaining("t_list_tickets") });

  await app.call("profile.set", { slug: "t", text: "tables: {tickets: {maxRows: 5}}" });
  expect((await app.call("sync", { slug: "t" })).error.code).toBe("partial");
  await app.read("t_list_tickets", { project_id: 1, state: "all" });
  expect((await app.sql("SELECT count(*) FROM t.tickets")).complete).toBe(false);
});

test("a dead credential is auth_expired at every door, with the old rows and their age", async () => {
  const app = await openTrackerApp();
  const { asOf } = await ticketsOf(app);
  const good = app.api.token;
  app.api.token = "another";

  const old = await app.read("t_list_tickets", { project_id: 1, state: "all" });
  expect(old).toMatchObject({ ok: true, state: "auth_expired", served: "mirror", asOf, total: 12 });
  expect((await app.read("t_get_me")).error.code).toBe("auth_expired");
  expect(await app.sql("SELECT count(*) AS n FROM t.tickets")).toMatchObject({
    state: "auth_expired",
    asOf,
    rows: [{ n: 24 }],
  });
  expect((await app.read("t_tickets")).state).toBe("auth_expired");
  expect((await app.call("search", { words: "Ticket" })).state).toBe("auth_expired");
  expect(await app.run("sync", "t")).toMatchObject({ exit: 4, error: { code: "auth_expired" } });
  expect(await app.run("doctor", "t")).toMatchObject({ exit: 4, error: { code: "auth_expired" } });
  expect((await app.run("sources")).sources[0]).toMatchObject({
    state: "auth_expired",
    problem: { code: "auth_expired" },
  });

  app.api.token = good;
  await app.read("t_get_me");
  expect((await app.source()).state).toBe("cached");
});

test("when the API is down, old rows stand in as stale, and a read that the mirror cannot answer fails", async () => {
  const { read, api } = await openTrackerApp();
  api.stop();
  const old = await read("t_list_tickets", { project_id: 1 });
  expect(old).toMatchObject({ state: "stale", served: "mirror", total: 8, sources: [{ cause: expect.any(String) }] });
  expect((await read("t_list_tickets", { project_id: 1, q: "104" })).error.code).toBe("source_error");
});

test("an unset token variable fails that process, and leaves the source as it was", async () => {
  const app = await openTrackerApp();
  const before = await app.source();
  const token = app.env.TOKEN;
  delete app.env.TOKEN;
  expect(await app.run("sync", "t")).toMatchObject({ exit: 4, error: { code: "no_credential" } });
  expect((await app.run("sql", "SELECT count(*) AS n FROM t.tickets")).rows).toEqual([{ n: 24 }]);
  app.env.TOKEN = token;
  expect(await app.source()).toEqual(before);
});

test("a write cannot be read, and bad arguments never reach the API", async () => {
  const { read, api } = await openTrackerApp();
  expect((await read("t_delete_ticket", { project_id: 1, number: 1 })).error.code).toBe("wrong_lane");
  expect((await read("t_list_tickets", { project_id: 1, status: "open" })).error.code).toBe("bad_arguments");
  expect(api.requests).toEqual([]);
});

test("a caller with no grant reaches no operation", async () => {
  const { call, api } = await openTrackerApp();
  const reply = await call("read", { handle: "t_get_me" }, { name: "outsider" });
  expect(reply.error.code).toBe("not_granted");
  expect(api.requests).toEqual([]);
});

test("a question is a handle over its own source's mirror, and no other's", async () => {
  const { read, call } = await openTrackerApp({ files: { hr: { "pay.csv": "n\n1" } } });
  const text = `questions:
  by_state: {summary: Tickets in a state, sql: "SELECT count(*) AS n FROM t.tickets WHERE state = :state", params: {state: open}}
  pay: {summary: Another source, sql: "SELECT * FROM hr.pay"}`;
  await call("profile.set", { slug: "t", text });
  expect((await read("t_by_state")).rows).toEqual([{ n: 16 }]);
  expect((await read("t_by_state", { state: "closed" })).rows).toEqual([{ n: 8 }]);
  expect((await read("t_pay")).ok).toBe(false);
});

test("a screen binds an operation, and preflight checks its fields and its writes", async () => {
  const { call, api } = await openTrackerApp({ synced: false });
  const compose = (field, state) =>
    call("compose", {
      lang: `root = Stack([Table([Col("Title", open.rows.${field})]), Button("Close", Action([@Run(close)]))])
open = Query("t_list_tickets", {project_id: 1}, {rows: []})
close = Mutation("t_update_ticket", {project_id: 1, number: 2, body: {state: "${state}"}})`,
    });
  expect(await compose("title", "closed")).toMatchObject({ ok: true });
  const { error } = await compose("subject", "done");
  expect(error.problems.map(({ code }) => code).sort()).toEqual(["bad_arguments", "unserved_field"]);
  expect(api.requests.filter(({ method }) => method !== "GET")).toEqual([]);
});
