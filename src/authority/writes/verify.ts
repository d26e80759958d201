import { PERSON, SYSTEM } from "../../contract/authority.ts";
import { type Outcome, ok } from "../../contract/outcome.ts";
import type { Problem } from "../../contract/problem.ts";
import type { Write } from "../../sources/write.ts";
import { same } from "./compare.ts";
import { type Desk, type Prepared, prepare } from "./desk.ts";
import { type Finding, judge, notYet, unconfirmable } from "./judge.ts";
import { neighboursOf } from "./same-row.ts";
import type { Mark, Stored } from "./store.ts";

/** Sources lag, so a running server looks again this long after a write has ended. */
const LOOKS_MS = [2_000, 7_000, 30_000, 300_000];

/** By the clock and not by count, so that the person's own looks use up none of the later ones. */
export const nextLook = (endedAt: number, now: number): number | undefined =>
  LOOKS_MS.map((ms) => endedAt + ms).find((at) => at > now);

export const canBeVerified = ({ state }: Stored): boolean => state === "executed" || state === "outcome_unknown";

const looked = (outcome: string, proof?: string): Mark => ({
  caller: SYSTEM,
  grant: PERSON.name,
  action: "verify",
  outcome,
  detail: { proof },
});

/**
 * Looks for the effect of an executed or unsettled write, and brings the mirror up to date. It only reads. The caller
 * holds the approval's lease.
 */
export async function verify(desk: Desk, stored: Stored, known?: Prepared): Promise<Outcome<Stored>> {
  // As the person: the outcome must be found although the asker's grant has ended.
  const prepared = known ? ok(known) : await prepare(desk, PERSON, stored);
  if (!prepared.ok) return annotate(desk, stored, notYet(`It cannot be looked for: ${prepared.problem.message}`));
  const { write, operation } = prepared.value;
  if (!same(write.payload, stored.payload))
    return annotate(desk, stored, unconfirmable(`It cannot be looked for, since ${stored.source} has been changed.`));

  const asked = await askAboutCommit(desk, stored, write);
  if (!asked.ok || !canBeVerified(asked.value)) return asked;
  const approval = asked.value;
  const { id, state, before, reply, dispatched } = approval;

  const read = (await write.readBack?.({ reply, evidence: dispatched?.evidence })) ?? ok(undefined);
  const after = read.ok ? read.value : undefined;
  const judged = read.ok ? judge(write, approval, after) : notYet(`It could not be read back: ${read.problem.message}`);
  const rival = judged.result === "confirmed" ? rivalOf(desk, approval) : undefined;
  const finding = rival ? unconfirmable(`${judged.note} But ${rival.id} may be what did that.`) : judged;
  // Before the state moves, so that whoever hears of the outcome reads the new rows.
  if (finding.result === "confirmed" || approval.mirrored !== state)
    await desk.sources.afterWrite(operation, { intent: write.intent, places: write.places, before, after });
  if (finding.result !== "confirmed") return annotate(desk, approval, finding, state);

  const change = {
    after,
    proof: "read_back" as const,
    note: finding.note,
    problem: undefined,
    contradicted: undefined,
  };
  return desk.store.move(id, "verify", change, looked("ok", "read_back"));
}

/** With no reply of its own, a write must not take the credit for another that did the same to its row. */
function rivalOf({ store }: Desk, approval: Stored): Stored | undefined {
  if (approval.proof === "reply_only" || approval.intent === "create") return undefined;
  const fields = approval.changes.map(({ field }) => field);
  return neighboursOf(store, approval).find(
    ({ intent, changes }) => intent !== "update" || changes.some(({ field }) => fields.includes(field)),
  );
}

/** A source that keeps a record of its transactions can settle an unknown outcome either way. */
async function askAboutCommit({ store }: Desk, stored: Stored, write: Write): Promise<Outcome<Stored>> {
  const { id, state, source, dispatched: { evidence } = {} } = stored;
  if (state !== "outcome_unknown" || evidence === undefined) return ok(stored);
  const committed = await write.committed?.(evidence);
  if (!committed?.ok || committed.value === undefined) return ok(stored);
  if (committed.value)
    return store.move(id, "succeed", { problem: undefined, proof: "reply_only" }, looked("ok", "reply_only"));
  const hint = "Stage it again if you still want it.";
  const problem: Problem = { code: "source_error", message: `${source} rolled the write back.`, hint };
  return store.move(id, "fail", { problem, proof: "read_back", note: undefined }, looked("failed", "read_back"));
}

/** Says what a look found, with a receipt if that is news, and sets the next look. */
function annotate(
  { store, workspace }: Desk,
  seen: Stored,
  finding: Finding,
  mirrored = seen.mirrored,
): Outcome<Stored> {
  return store.atomically(() => {
    const latest = store.get(seen.id);
    // The person may have settled it meanwhile, which takes no lease.
    if (!latest.ok || latest.value.state !== seen.state) return latest;
    const { id, proof, endedAt = 0 } = seen;
    const note = proof === "by_hand" ? seen.note : finding.note;
    const lookAt = finding.result === "not_yet" ? nextLook(endedAt, workspace.now().getTime()) : undefined;
    const contradicted = (proof === "reply_only" && finding.contradicts) || undefined;
    const mark = note === seen.note ? undefined : looked("unconfirmed", proof);
    return store.move(id, "annotate", { note, lookAt, mirrored, contradicted }, mark);
  });
}
