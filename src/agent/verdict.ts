import type { Receipt } from "../contract/authority.ts";
import type { Verdict } from "../contract/thread.ts";

export type TurnFacts = { surface: string | undefined; refusals: number; asked: boolean };

/** What a turn did, from the ledger alone. The stop condition and the verdict both read this, and neither reads prose. */
export function turnFacts(receipts: Receipt[]): TurnFacts {
  const compositions = receipts.filter(({ action }) => action === "compose");
  return {
    surface: compositions.findLast(({ outcome }) => outcome === "ok")?.object,
    refusals: compositions.filter(({ outcome }) => outcome !== "ok").length,
    asked: receipts.some(({ action }) => action === "question"),
  };
}

export function verdictOf({ surface, refusals, asked }: TurnFacts, cutShort: boolean): Verdict {
  if (surface) return "emitted";
  if (asked) return "needs_input";
  return cutShort || refusals > 0 ? "failed" : "answered";
}
