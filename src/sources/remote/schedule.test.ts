import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { openTrackerApp } from "../../../test/support/tracker-app.ts";

const MINUTE = 60_000;
/** Long enough for the watcher to look twice. */
const TWO_LOOKS_MS = 1_200;

async function scheduled() {
  const app = await openTrackerApp();
  await app.call("profile.set", { slug: "t", every: "1h" });
  app.app.sources.watch();
  const ownSyncs = () => app.app.ledger.latest(100).filter(({ caller }) => caller === "system");
  return { ...app, ownSyncs };
}

test("a schedule waits for its time, and after a long sleep catches up once", async () => {
  const { api, clock, sql, ownSyncs } = await scheduled();
  await sleep(TWO_LOOKS_MS);
  expect(api.requests).toEqual([]);

  api.tickets.pop();
  clock.ahead = 50 * 60 * MINUTE;
  await expect.poll(ownSyncs).toMatchObject([{ action: "sync", object: "t", outcome: "ok" }]);
  expect(await sql("SELECT count(*) AS n FROM t.tickets")).toMatchObject({ state: "cached", rows: [{ n: 23 }] });
  await sleep(TWO_LOOKS_MS);
  expect(ownSyncs()).toHaveLength(1);
});

test("reads answer from the mirror at once, and between them start one refresh", async () => {
  const { api, clock, read, ownSyncs } = await scheduled();
  const held = {};
  const waiting = new Promise((resolve) => Object.assign(held, { resolve }));
  api.intercept = () => waiting;
  clock.ahead = 20 * MINUTE;

  for (let n = 0; n < 5; n++) expect((await read("t_list_projects")).served).toBe("mirror");
  await expect.poll(() => api.requests.length).toBe(1);
  held.resolve(undefined);
  await expect.poll(ownSyncs).toHaveLength(1);
  await read("t_list_projects");
  await sleep(TWO_LOOKS_MS);
  expect(ownSyncs()).toHaveLength(1);
});

test("a sync that finds the API down is tried again within a minute, not an interval", async () => {
  const { api, clock, source, ownSyncs } = await scheduled();
  api.intercept = () =>
    new Response("<html>Sign in to this network</html>", { headers: { "content-type": "text/html" } });
  clock.ahead = 61 * MINUTE;
  await expect.poll(ownSyncs).toHaveLength(1);
  expect((await source()).state).toBe("stale");

  api.intercept = () => undefined;
  clock.ahead += MINUTE;
  await expect.poll(async () => (await source()).state).toBe("cached");
});
