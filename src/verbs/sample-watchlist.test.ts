import { join } from "node:path";
import { expect, test } from "vitest";
import { rowWrites } from "../../test/support/row-writes.ts";
import { openTestApp } from "../../test/support/test-app.ts";

test("the watchlist lives in the home, keeps its rows while connected, and starts afresh after a disconnect", async () => {
  // The person's own source has the name, so the sample takes another.
  const { call, home } = await openTestApp({ files: { watchlist: { "mine.csv": "a\n1\n" } } });
  const watched = async () => (await call("read", { handle: "watchlist2_watched" })).rows.map(({ iata }) => iata);
  const { sources, surface } = await call("samples");
  expect(sources[2]).toMatchObject({
    slug: "watchlist2",
    writable: true,
    location: join(home, "samples/watchlist.db"),
  });

  const request = { handle: "watchlist2_watched_insert", args: { values: { iata: "ATL" } }, surface: surface.id };
  const { approval } = await rowWrites(call).approve((await call("stage", request)).approval);
  expect(approval).toMatchObject({ state: "verified", surface: { id: surface.id } });
  expect((await call("samples")).ok).toBe(true);
  expect(await watched()).toEqual(["ANC", "ATL"]);

  await call("disconnect", { slug: "watchlist2" });
  await call("samples");
  expect(await watched()).toEqual(["ANC"]);
});
