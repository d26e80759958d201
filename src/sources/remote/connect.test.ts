import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loopback, trackerApi } from "../../../test/support/api-server.ts";
import { openTestApp } from "../../../test/support/test-app.ts";
import { openTrackerApp } from "../../../test/support/tracker-app.ts";

const filesHolding = (home, text) =>
  readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
    .map(({ name }) => name);

test("an API is compiled and not synced, and its tables say so", async () => {
  const { source, call, home, api } = await openTrackerApp({ synced: false });
  expect(await source()).toMatchObject({
    kind: "api",
    state: "empty",
    remote: { title: "Tracker", operations: 7 },
    tables: [
      { name: "projects", asOf: null, complete: false },
      { name: "tickets", asOf: null, complete: false },
    ],
  });
  const { operations } = await call("operations", { slug: "t" });
  expect(operations).toContainEqual(
    expect.objectContaining({ handle: "t_delete_ticket", effect: "destructive", method: "DELETE" }),
  );
  expect(filesHolding(home, api.token)).toEqual([]);
});

test("two accounts have two mirrors, and a name is never pointed at another server", async () => {
  const { call, sql } = await openTrackerApp();
  const other = await trackerApi();
  other.tickets.length = 4;
  for (const request of [{ path: other.specUrl }, { path: other.specUrl, baseUrl: other.origin }])
    expect((await call("connect", { ...request, name: "t" })).error.code).toBe("conflict");
  expect(other.requests).toEqual([]);

  await call("connect", { path: other.specUrl, name: "u", token: other.token });
  await call("sync", { slug: "u" });
  const counts = await sql("SELECT (SELECT count(*) FROM t.tickets) AS t, (SELECT count(*) FROM u.tickets) AS u");
  expect(counts.rows).toEqual([{ t: 24, u: 4 }]);
});

test("after signing in as someone else, a sync leaves none of the first account's rows", async () => {
  const { call, sql, api } = await openTrackerApp();
  api.token = "another-account-token";
  // As many rows as before, and none of them newer: only a whole walk can tell.
  for (const ticket of api.tickets) ticket.id += 1_000;
  expect((await call("signin", { slug: "t", token: api.token })).ok).toBe(true);
  await call("sync", { slug: "t" });
  expect((await sql("SELECT count(*) AS n, min(id) AS least FROM t.tickets")).rows).toEqual([{ n: 24, least: 1_100 }]);
});

test("a data URL that wants its key in a header of its own connects with --auth", async () => {
  const server = await loopback(({ headers }) =>
    headers["x-key"] === "the-right-key" ? [{ id: 1 }, { id: 2 }] : new Response(null, { status: 401 }),
  );
  const { run } = await openTestApp({ env: { KEY: "the-right-key" } });
  const connect = ["connect", `${server.origin}/rates`, "--name", "fx", "--token-env", "KEY"];
  expect((await run(...connect)).exit).toBe(4);
  expect((await run(...connect, "--auth", '{"type":"header","name":"X-Key"}')).exit).toBe(0);
  expect((await run("sync", "fx")).tables).toMatchObject([{ name: "rates", rows: 2 }]);
});

test("a profile that has lost its address does not send the credential to the description's server", async () => {
  const [{ call }, described, own] = [await openTestApp(), await trackerApi(), await trackerApi()];
  await call("connect", { path: described.specUrl, name: "t", baseUrl: own.origin, token: own.token });
  await call("profile.set", { slug: "t", text: "" });
  expect((await call("read", { handle: "t_get_me" })).ok).toBe(true);
  expect((await call("connect", { path: described.specUrl, name: "t" })).ok).toBe(true);
  expect(described.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test("connecting again keeps the mirror, the credential and the person's profile", async () => {
  const { call, source, api, read } = await openTrackerApp();
  await call("profile.set", { slug: "t", text: `baseUrl: ${api.origin}/v1\n# Mine\nevery: 1h\n` });
  const before = await source();
  expect((await call("connect", { path: api.specUrl, name: "t" })).source).toEqual(before);
  expect((await call("profile.show", { slug: "t" })).text).toContain("# Mine");
  expect((await read("t_get_me")).ok).toBe(true);
});

test("a failed connection leaves nothing, and its receipt holds no secret from the URL", async () => {
  const { call, home } = await openTestApp();
  const api = await trackerApi();
  api.intercept = () => new Response("gone", { status: 404 });
  const path = `${api.origin.replace("//", "//me:hunter2hunter2@")}/spec.json?api_key=hunter2hunter2`;
  const reply = await call("connect", { path });
  expect(reply.ok).toBe(false);
  expect(JSON.stringify(reply)).not.toContain("hunter2");
  expect(filesHolding(home, "hunter2")).toEqual([]);
  expect(readdirSync(join(home, "connectors"))).toEqual([]);
  expect((await call("sources")).sources).toEqual([]);
});

test("disconnecting stops a sync, and removes the mirror, the connector and the credential", async () => {
  const { call, home } = await openTestApp();
  const api = await trackerApi();
  await call("connect", { path: api.specUrl, name: "t", token: api.token });
  expect(filesHolding(home, api.token)).toEqual(["secrets.json"]);
  api.requests.length = 0;
  api.intercept = () => new Promise(() => {});
  const syncing = call("sync", { slug: "t" });
  await expect.poll(() => api.requests.length).toBe(1);

  expect((await call("disconnect", { slug: "t" })).ok).toBe(true);
  expect((await syncing).ok).toBe(false);
  expect(filesHolding(home, api.token)).toEqual([]);
  expect(existsSync(join(home, "connectors/t"))).toBe(false);
  expect(readdirSync(join(home, "mirrors"))).toEqual([]);
});

test("the command line chooses tables and scope, and keeps the profile's comments", async () => {
  const { run, sql, home } = await openTrackerApp({ synced: false });
  const path = join(home, "connectors/t/profile.yaml");
  writeFileSync(path, `\uFEFF${readFileSync(path, "utf8")}# Only ours\nconcurrency: 2\n`.replaceAll("\n", "\r\n"));
  const set = await run("profile", "set", "t", "--sync", "tickets", "--scope", '{"project_id":[2]}', "--every", "15m");
  expect(set.profile).toMatchObject({ sync: ["tickets"], scope: { project_id: [2] }, every: "15m", concurrency: 2 });
  expect(readFileSync(path, "utf8")).toContain("# Only ours");

  expect((await run("sync", "t")).tables).toMatchObject([{ name: "tickets", rows: 12, complete: true }]);
  expect((await sql("SELECT DISTINCT project_id FROM t.tickets")).rows).toEqual([{ project_id: 2 }]);
  expect((await run("sync", "t", "--only", "projects")).tables).toMatchObject([{ name: "projects", rows: 2 }]);
  expect((await run("profile", "t")).profile.sync).toEqual(["tickets", "projects"]);
  expect((await run("profile", "set", "t", "--every", "none")).profile.every).toBeUndefined();
});

test.each([
  ["sync: [tickets", "line"],
  ["sync: [tikets]", "tikets"],
  ["evry: 1h", "evry"],
  ["every: soon", "15m"],
  ["- a", "names and values"],
  ["format: 99", "newer"],
])("the profile %j is refused, and written by hand it hides no rows", async (text, cause) => {
  const { call, home, sql, read, source } = await openTrackerApp();
  const path = join(home, "connectors/t/profile.yaml");
  const good = readFileSync(path, "utf8");
  expect((await call("profile.set", { slug: "t", text })).error.message).toContain(cause);
  expect(readFileSync(path, "utf8")).toBe(good);

  writeFileSync(path, text);
  expect(await source()).toMatchObject({ state: "error", problem: { message: expect.stringContaining(cause) } });
  expect((await read("t_get_me")).error.message).toContain(cause);
  expect((await sql("SELECT count(*) AS n FROM t.tickets")).rows).toEqual([{ n: 24 }]);
  expect((await call("profile.set", { slug: "t", text: good })).ok).toBe(true);
});

test("doctor tries each chosen table, names the one that is forbidden, and stores nothing", async () => {
  const { call, api, source } = await openTrackerApp({ synced: false });
  const { checks } = await call("doctor", { slug: "t" });
  expect(checks.filter(({ result }) => result !== "ok")).toEqual([]);
  expect(checks.at(-1)).toMatchObject({
    name: "table tickets",
    message: expect.stringContaining("10 rows in 2 pages"),
  });

  api.intercept = ({ url }) =>
    url.pathname.endsWith("/tickets") ? Response.json({ message: "No scope" }, { status: 403 }) : undefined;
  const second = await call("doctor", {});
  expect(second.error.code).toBe("partial");
  expect(second.checks.filter(({ result }) => result === "failed")).toMatchObject([{ name: "table tickets" }]);
  expect((await source()).tables.map(({ asOf }) => asOf)).toEqual([null, null]);
  expect(api.requests.filter(({ method }) => method !== "GET")).toEqual([]);
});
