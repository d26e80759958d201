import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import Database from "better-sqlite3";
import type { Outcome } from "../contract/outcome.ts";
import type { Source } from "../contract/source.ts";
import { newId } from "../workspace/ids.ts";
import { packageFile } from "../workspace/package-files.ts";
import type { Rooms } from "./verb.ts";

const CREDIT = "A watchlist to try writes on, kept in the home.";

/** Connects the sample watchlist as writable. It keeps its rows while it is connected, and otherwise starts afresh. */
export async function connectWatchlist({ workspace, sources }: Rooms): Promise<Outcome<Source>> {
  const path = join(workspace.home, "samples", "watchlist.db");
  const all = sources.list();
  const earlier = all.find(({ credit }) => credit === CREDIT);
  const inUse = earlier !== undefined || all.some(({ location }) => location === path);
  if (!inUse || !existsSync(path)) createWatchlist(path);
  // The home has been moved, with the file in it.
  if (earlier && earlier.location !== path) await sources.disconnect(earlier.slug);
  return sources.connect({ path, name: earlier?.slug, credit: CREDIT, writable: true });
}

function createWatchlist(path: string): void {
  const db = new Database(":memory:").exec(readFileSync(packageFile("samples/watchlist.sql"), "utf8"));
  const draft = `${path}.${newId("draft")}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(draft, db.serialize(), { mode: 0o600 });
  db.close();
  // SQLite would replay what the old file left behind onto the new one.
  for (const suffix of ["-journal", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
  renameSync(draft, path);
}
