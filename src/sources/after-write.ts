import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../contract/outcome.ts";
import type { Operation } from "./handles.ts";
import { refresh } from "./refresh.ts";
import { isRemote, type RemoteCore } from "./remote/core.ts";
import { runSync } from "./remote/run-sync.ts";
import { applyEffect } from "./remote/sync/apply-effect.ts";
import type { Effect } from "./write.ts";

/** How long an approval waits for a sync, which then goes on for as long as the process does. */
const SYNC_WAIT_MS = 3_000;

/** An action that left its target as it was, such as copying it, may have changed other rows. */
const showsElsewhere = ({ intent, before, after }: Effect): boolean =>
  intent === "other" && (!before || isDeepStrictEqual(before, after));

/** Gives the function that brings the mirror and open screens up to a write. */
export function writeFollower(core: RemoteCore): (operation: Operation, effect: Effect) => Promise<void> {
  const { workspace, registry, connections, mirrors } = core;
  /** The syncs that have yet to begin. Later writes share one, and what is left of the wait for it. */
  const queued = new Map<string, Promise<unknown>>();

  function syncSoon(slug: string, only: string, full: boolean): Promise<unknown> {
    const name = `${slug} ${only} ${full}`;
    const shared = queued.get(name);
    if (shared) return shared;
    const leaveQueue = (): boolean => queued.get(name) !== waited || queued.delete(name);
    const synced = Promise.resolve()
      .then(() => runSync(core, slug, { only, full, stillDue: leaveQueue }))
      .then((done) => core.onOwnWork({ action: "sync", object: slug, outcome: done.ok ? "ok" : done.problem.code }))
      .catch((error) => complain(slug, error))
      .finally(leaveQueue);
    const waited: Promise<unknown> = Promise.race([synced, sleep(SYNC_WAIT_MS, undefined, { ref: false })]);
    queued.set(name, waited);
    return waited;
  }

  async function followRemote({ source: slug, table: own, effect: risk }: Operation, effect: Effect): Promise<void> {
    const [opened, catalog] = [connections.get(slug), mirrors.catalog(slug)];
    if (!opened.ok || !catalog.ok) return;
    const { connection, chosen } = opened.value;
    const syncs = (effect.places ?? (own ? [{ table: own }] : [])).map(({ table: name, args }) => {
      const table = chosen.find((it) => it.name === name);
      if (!table || !catalog.value.tables.some((it) => it.name === name && it.asOf)) return undefined;
      const address = table.feed === "pages" && args && { workspace, slug, table, args };
      if (address && applyEffect(address, connection.tables, effect) && !showsElsewhere(effect)) return undefined;
      // Asking only for what changed would not show that a row has gone.
      return syncSoon(slug, name, risk === "destructive" && table.feed === "pages" && table.incremental);
    });
    await Promise.all(syncs);
  }

  function complain(slug: string, error: unknown): void {
    if (!core.closing.aborted) console.error(`Refreshing ${slug} after a write failed: ${messageOf(error)}`);
  }

  return async (operation, effect) => {
    const { source } = operation;
    const followed = isRemote(core, registry.find(source))
      ? followRemote(operation, effect)
      : refresh(core, source, { written: true });
    await followed.catch((error) => complain(source, error));
    workspace.changes.announce("sources", source);
  };
}
