import { setImmediate } from "node:timers/promises";
import { fail, type Outcome, ok } from "../../../contract/outcome.ts";
import type { Problem } from "../../../contract/problem.ts";
import type { TableRecord } from "../../../mirror/catalog.ts";
import { counted } from "../../../mirror/incoming.ts";
import type { Walk, Walks } from "../../../mirror/keyed/walks.ts";
import { type Detailing, withDetails } from "./details.ts";
import { HOUR_MS, INTERRUPTED, isWithin, stopsSync } from "./job.ts";
import type { Trip, WalkState } from "./walk-state.ts";

export type Walking = Detailing & {
  walks: Walks<WalkState>;
  run: string;
  /** Called inside the transaction that stores a page. */
  onPage(record: TableRecord, trip: Trip): void;
};
export type OpenWalk = Walk<WalkState> & { state: WalkState };

type Start = Partial<Trip> & {
  /** The pass is called off if the source's count on its first page is this. */
  unlessTotal?: number;
};
/** A pass that came to its end. */
type Ended = { trip: Trip; capped: boolean; watermark?: string; detailProblem?: Problem };

const DAY_MS = 24 * HOUR_MS;

/** Brings the rows of one walk up to date, by the cheapest road that also finds what was deleted. */
export async function syncWalk(context: Walking, walk: OpenWalk): Promise<Outcome<void>> {
  const { job, table, store } = context;
  const { trip, wholeAt, watermark } = walk.state;
  const since = table.incremental && !job.full && isWithin(job, wholeAt, DAY_MS) ? watermark : undefined;
  const paused = !job.full && trip?.resume !== undefined && isWithin(job, trip.at, DAY_MS) ? trip : undefined;

  let pass = await runPass(context, walk, paused ? { ...paused, unsteady: true } : { since });
  // The source may no longer know the cursor. It is given up only once a first page has come in its place.
  if (paused && !pass.ok && !stopsSync(pass.problem) && walk.state.trip === paused) {
    pass = await runPass(context, walk, { since });
  }
  while (pass.ok && pass.value) {
    const ended = pass.value;
    const next = store.edit(() => settle(context, walk, ended));
    if (ended.trip.thin > 0 && !next?.second) return thinRows(ended);
    if (!next) break;
    pass = await runPass(context, walk, next);
  }
  return pass.ok ? ok(undefined) : pass;
}

/** Stores the pages of one pass, each with the way to go on after it. Gives nothing when the pass is called off. */
async function runPass(context: Walking, walk: OpenWalk, start: Start): Promise<Outcome<Ended | undefined>> {
  const { job, table, store, walks } = context;
  const began = job.now().toISOString();
  const fresh: Trip = { began, at: began, pages: 0, read: 0, removed: 0, thin: 0 };
  const { unlessTotal, ...from } = start;
  const ended: Ended = { trip: { ...fresh, ...from }, capped: false };
  const copies = new Map<string, number>();
  let isFirst = true;

  for await (const outcome of table.walk({ args: walk.args, since: start.since, resume: start.resume }, job.signal)) {
    // Lets the server answer, and the request for the next page leave, before this one is stored.
    await setImmediate();
    if (job.signal.aborted) return INTERRUPTED;
    if (!outcome.ok) return outcome;
    const page = outcome.value;
    if (isFirst && unlessTotal !== undefined && page.total === unlessTotal) return ok(undefined);
    const trip = { ...(isFirst && page.restarted ? fresh : ended.trip) };
    isFirst = false;

    const room = Math.max(0, (table.maxRows ?? Number.POSITIVE_INFINITY) - trip.read);
    const detailed = await withDetails(context, walk, page.rows.slice(0, room));
    if (!detailed.ok) return detailed;
    const { arrivals, gone, problems } = detailed.value;
    const removed = [...(page.removed ?? []), ...gone];
    const whole = trip.since === undefined;
    const state = { ...walk.state, trip, ...(whole && { wholeAt: undefined }) };

    if (trip.pages++ === 0) state.pass++;
    trip.at = job.now().toISOString();
    trip.resume = page.resume;
    trip.read += arrivals.length + gone.length;
    trip.removed += removed.length;
    trip.thin += problems.length;
    trip.shrank ||= (page.total ?? Number.POSITIVE_INFINITY) < (trip.lastTotal ?? 0);
    trip.total ??= page.total;
    trip.lastTotal = page.total ?? trip.lastTotal;
    store.edit((record) => {
      if (store.store(walk, { number: state.pass, whole, copies }, arrivals) > 0) trip.unsteady = true;
      for (const row of removed) store.remove(walk, row);
      walks.save({ ...walk, state });
      context.onPage(record, trip);
    });
    walk.state = state;

    ended.trip = trip;
    ended.watermark = page.watermark;
    ended.detailProblem ??= problems[0];
    ended.capped = page.rows.length > room || (page.rows.length === room && page.resume !== undefined);
    if (ended.capped) return ok(ended);
  }
  if (job.signal.aborted) return INTERRUPTED;
  if (!isFirst && ended.trip.resume === undefined) return ok(ended);
  return fail("partial", `The list of ${table.name} ended before its last page.`, "Sync again.");
}

/** Draws the conclusions of a pass that came to its end, and gives the pass that must follow it, if any. */
function settle(context: Walking, walk: OpenWalk, { trip, capped, watermark }: Ended): Start | undefined {
  const { store, walks, run } = context;
  const before = walk.state;
  const { held, seen, unseen, byContent } = store.count(walk, before.pass);
  const finish = (state: Partial<WalkState>, next?: Start): Start | undefined => {
    // A walk that has more to do is not yet one that a resumed run may skip.
    walk.state = { ...before, trip: undefined, run: next || trip.thin > 0 ? undefined : run, ...state };
    walks.save(walk);
    return next;
  };
  const incomplete = (gap: WalkState["gap"]) =>
    finish({ asOf: trip.began, complete: false, gap, byContent: byContent > 0, wholeAt: undefined });
  if (capped) return incomplete({ type: "capped" });

  // Rows that lack their detail must be listed again.
  const reached = { asOf: trip.began, complete: trip.thin === 0, gap: undefined };
  const mark = trip.thin > 0 ? before.watermark : watermark;
  if (trip.since !== undefined) {
    const state = { ...reached, watermark: mark ?? before.watermark };
    if (byContent > 0) return finish({ ...state, wholeAt: undefined }, {});
    // A changed row that slipped past this pass would never be asked for again.
    if (trip.shrank || seen + trip.removed < (trip.total ?? 0)) return finish({ wholeAt: undefined }, {});
    return finish(state, before.surplus === undefined ? undefined : { unlessTotal: held + before.surplus });
  }

  const isShort = seen + trip.removed < (trip.total ?? 0);
  // Rows move between pages while a list is read. What comes of that does not happen twice in the same way.
  const isOdd = ((isShort || trip.shrank) && !before.gap) || (trip.unsteady && unseen > 0);
  const isNewClash = byContent > 0 && context.table.key.length > 0 && !before.byContent;
  if (trip.pages > 1 && !trip.second && (isOdd || isNewClash)) return finish({}, { second: true });
  if (trip.shrank) return incomplete({ type: "shifted" });
  if (isShort) return incomplete({ type: "short", total: trip.total ?? 0, stored: seen });

  store.sweep(walk, trip.second && trip.unsteady ? before.pass - 1 : before.pass);
  return finish({
    ...reached,
    watermark: mark,
    byContent: byContent > 0,
    wholeAt: byContent > 0 || trip.thin > 0 ? undefined : trip.began,
    surplus: trip.lastTotal === undefined ? undefined : trip.lastTotal - seen,
  });
}

function thinRows({ trip, detailProblem }: Ended): Outcome<void> {
  const message = `The details of ${counted(trip.thin, "row")} could not be read. ${detailProblem?.message ?? ""}`;
  return fail("partial", message.trim(), detailProblem?.hint ?? "Sync again.");
}
