import type { Ledger } from "../authority/activity.ts";
import type { Caller, Receipt } from "../contract/authority.ts";
import { fail, type Outcome, ok } from "../contract/outcome.ts";
import type { Paint } from "../contract/surface.ts";
import type { Verdict } from "../contract/thread.ts";

export type PaintFacts = { verdict: Verdict; fault?: string };

export function faultOf({ drawn, queries, errors }: Paint): string | undefined {
  const failed = queries
    .filter(({ state }) => state === "failed")
    .map(({ name, error }) => `The query ${name} failed: ${error ?? "it never settled."}`);
  return [...errors, ...failed, ...(drawn ? [] : ["Nothing was drawn."])].slice(0, 5).join(" ") || undefined;
}

/** What the ledger proves of one surface, given its composition and its paints. Once painted, it stays so. */
export function paintFacts(receipts: Receipt[]): PaintFacts {
  const paints = receipts.filter(({ action }) => action === "paint");
  const last = paints.at(-1);
  if (last && paints.every(({ outcome }) => outcome !== "ok"))
    return { verdict: "paint_failed", fault: String(last.detail.fault) };
  // A surface with no Query owes no proof of data.
  if (receipts.find(({ action }) => action === "compose")?.detail.queries === 0) return { verdict: "static" };
  return { verdict: last ? "painted" : "emitted" };
}

/** Enters a browser's report under the request that composed the surface, and gives the verdict on this paint. */
export function recordPaint(ledger: Ledger, caller: Caller, paint: Paint): Outcome<Verdict> {
  const [composed, ...paints] = ledger.ofSurface(paint.surface);
  if (!composed) return fail("not_found", `No screen has the id "${paint.surface}".`, "Check the link.");
  const owed = Number(composed.detail.queries);
  const fault =
    faultOf(paint) ??
    (paint.queries.length < owed ? `Only ${paint.queries.length} of ${owed} queries ran.` : undefined);
  const last = paints.at(-1);
  // Opening an app every day adds nothing until its outcome changes.
  if (!last || last.detail.fault !== fault) {
    const entry = { caller, action: "paint", object: paint.surface, requestId: composed.requestId ?? undefined };
    ledger.record({ ...entry, outcome: fault ? "paint_failed" : "ok", detail: { queries: paint.queries, fault } });
  }
  return ok(fault ? "paint_failed" : owed === 0 ? "static" : "painted");
}
