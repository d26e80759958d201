import { execFile } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { trackerApi } from "../../../../test/support/api-server.ts";
import { testHome } from "../../../../test/support/home.ts";
import { packageFile } from "../../../workspace/package-files.ts";

/** The tracker, connected through the built command. */
async function connected() {
  const api = await trackerApi();
  const home = testHome({ TOKEN: api.token });
  expect(await home.run("connect", api.specUrl, "--name", "t", "--token-env", "TOKEN")).toMatchObject({ exit: 0 });
  api.requests.length = 0;
  const tickets = () => home.run("sql", "SELECT id, project_id AS project, title FROM t.tickets ORDER BY id");
  const expected = () => api.tickets.map(({ id, project, title }) => ({ id, project, title }));
  return { api, home, tickets, expected };
}

const pageOf = ({ url }) => `${/projects\/(\d+)/.exec(url.pathname)?.[1]}:${url.searchParams.get("page") ?? 1}`;
const pagesAsked = (api) =>
  api.requests
    .splice(0)
    .filter(({ url }) => url.pathname.endsWith("tickets"))
    .map(pageOf);

/** Keeps the reply to one page back until `release` is called. */
function holdBack(api, page: string) {
  let release = () => {};
  const reached = new Promise<void>((resolve) => {
    api.intercept = (request) => {
      if (pageOf(request) !== page) return undefined;
      api.intercept = () => undefined;
      resolve();
      return new Promise<void>((done) => {
        release = done;
      });
    };
  });
  return { reached, release: () => release() };
}

test("children and closed rows arrive with their scope; then an edit comes by itself, and a deletion is swept", async () => {
  const { api, home, tickets, expected } = await connected();
  const first = await home.run("sync", "t");
  expect(first.tables.find(({ name }) => name === "tickets")).toMatchObject({
    rows: 24,
    complete: true,
    scope: { state: "all" },
  });
  pagesAsked(api);

  Object.assign(api.tickets[0], { title: "Edited", updated_at: new Date().toISOString() });
  api.tickets.splice(1, 1);
  expect(await home.run("sync", "t")).toMatchObject({ exit: 0 });
  expect(await tickets()).toMatchObject({ rows: expected(), complete: true });
  expect(pagesAsked(api).filter((page) => page.endsWith(":3"))).toEqual(["2:3"]);
});

test("a sync that is killed shows its rows as incomplete, and the next reads no page twice", async () => {
  const { api, home, tickets, expected } = await connected();
  holdBack(api, "2:3");
  const child = home.start("sync", "t");
  await expect.poll(async () => (await tickets()).rows?.length).toBe(22);
  child.kill("SIGKILL");
  await once(child, "exit");
  expect(await tickets()).toMatchObject({ total: 22, complete: false });

  pagesAsked(api);
  expect(await home.run("sync", "t")).toMatchObject({ exit: 0 });
  expect(pagesAsked(api)).toEqual(["2:3"]);
  expect(await tickets()).toMatchObject({ rows: expected(), complete: true });
});

test("of two processes that sync at once, the second waits, and reads no list again", async () => {
  const { api, home, tickets, expected } = await connected();
  const held = holdBack(api, "undefined:1");
  const first = home.run("sync", "t");
  await held.reached;
  const second = home.run("sync", "t");
  expect((await home.run("sources")).sources[0].progress).toBeDefined();
  expect(api.requests).toHaveLength(1);

  held.release();
  expect(await first).toMatchObject({ exit: 0 });
  expect(await second).toMatchObject({ exit: 0 });
  expect(api.requests.filter(({ url }) => pageOf({ url }) === "1:3")).toHaveLength(1);
  expect(await tickets()).toMatchObject({ rows: expected(), complete: true });
});

test("a walk that fails half way is exit 6 and sweeps nothing, and the next sync mends it", async () => {
  const { api, home, tickets } = await connected();
  await home.run("sync", "t");
  api.tickets.pop();
  api.intercept = (request) =>
    pageOf(request) === "2:2" ? Response.json({ message: "No" }, { status: 403 }) : undefined;
  expect(await home.run("sync", "t")).toMatchObject({ exit: 6, error: { code: "partial" } });
  expect(await tickets()).toMatchObject({ total: 24, complete: false, state: "stale" });

  api.intercept = () => undefined;
  expect(await home.run("sync", "t")).toMatchObject({ exit: 0 });
  expect(await tickets()).toMatchObject({ total: 23, complete: true, state: "cached" });
});

test("a display name that is taken for the key loses no row, and large ids stay exact", async () => {
  const { api, home } = await connected();
  const body = '[{"id":9007199254740993,"name":"Same"},{"id":9007199254740995,"name":"Same"}]';
  api.intercept = (request) =>
    new Response(pageOf(request).endsWith(":1") ? body : "[]", { headers: { "content-type": "application/json" } });
  const { path } = await home.run("profile", "show", "t").then((reply) => reply.setup ?? reply);
  home.file(
    path.slice(home.folder.length),
    JSON.stringify({ sync: ["projects"], tables: { projects: { key: ["name"] } } }),
  );

  const { tables } = await home.run("sync", "t");
  expect(tables).toMatchObject([{ rows: 2, complete: true, warnings: [{ code: "no_key" }] }]);
  const { rows } = await home.run("sql", "SELECT id FROM t.projects ORDER BY id");
  expect(rows).toEqual([{ id: "9007199254740993" }, { id: "9007199254740995" }]);
});

test.skipIf(process.platform === "win32")("a disk that fills up is a problem, and the next sync goes on", async () => {
  const { api, home, tickets, expected } = await connected();
  for (const ticket of api.tickets.slice(20)) ticket.title = "long ".repeat(400_000);
  const command = [process.execPath, packageFile("dist/server/snappy-os.js"), "--home", home.home, "sync", "t"];
  const env = { PATH: process.env.PATH, ...home.env };
  const full = await promisify(execFile)("sh", ["-c", 'ulimit -f 2000; exec "$@"', "sh", ...command], { env }).catch(
    (error) => error,
  );
  expect(JSON.parse(full.stdout).error).toMatchObject({
    message: expect.stringContaining("could not be written"),
    hint: expect.stringContaining("has room"),
  });

  for (const ticket of api.tickets) ticket.title = "short";
  await home.run("sync", "t");
  expect((await tickets()).rows.map(({ id }) => id)).toEqual(expected().map(({ id }) => id));
});
