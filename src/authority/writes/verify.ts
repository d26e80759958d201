import { PERSON, SYSTEM } from "../../contract/authority.ts";
import { type Outcome, ok } from "../../contract/outcome.ts";
import type { Row } from "../../contract/read.ts";
import type { Write } from "../../sources/write.ts";
import { driftBetween, holds } from "./compare.ts";
import { type Desk, type Prepared, prepare } from "./desk.ts";
import type { Mark, Stored } from "./store.ts";

/** `final` when looking again could show no more. */
type Finding = { confirmed: boolean; note: string; final?: boolean };

export const FIRST_LOOK_MS = 2_000;
/** Sources lag, so a running server looks again after each of these. */
const LATER_LOOKS_MS = [5_000, 30_000, 300_000];

const looked = (outcome: string, proof?: string): Mark => ({
  caller: SYSTEM,
  grant: PERSON.name,
  action: "verify",
  outcome,
  detail: { proof },
});
const shown = (value: unknown): string => JSON.stringify(value ?? null).replace(/^(.{79}).{2,}$/su, "$1…");

/** What a row that was read after the write says of it. An absent row is never proof of failure. */
function judge({ intent, values }: Write, { state, before, reply }: Stored, row: Row | null | undefined): Finding {
  if (row === undefined) return { confirmed: false, final: true, note: "No read can find what it changed." };
  if (intent === "other") {
    // The row is only what the action was aimed at. Nothing says what it should look like now.
    const changed = before === undefined ? [] : driftBetween(before, row).map(({ field }) => field);
    const seen =
      row === null ? "does not find its target" : `shows a change in ${changed.join(", ") || "no field"} of its target`;
    return {
      confirmed: false,
      final: true,
      note: `No read can confirm this kind of write. One ${before === undefined && row ? "finds its target" : seen}.`,
    };
  }
  if (intent === "delete") {
    if (row !== null)
      return { confirmed: false, note: "A read still finds the row. The source may lag, or keep deleted rows." };
    return before
      ? { confirmed: true, note: "A read no longer finds the row." }
      : { confirmed: false, final: true, note: "A read finds no row, but none was seen before either." };
  }
  if (row === null)
    return { confirmed: false, note: "A read does not find the row. That is no proof of failure: the source may lag." };

  const verdicts = Object.entries(values).map(([field, value]) => {
    // The source may tidy a value. Its reply then says how, and that differs from what it held before.
    const tidied =
      holds(reply?.[field], row[field]) &&
      reply?.[field] !== undefined &&
      (before ? holds(before[field], row[field]) === false : false);
    return { field, value, held: Object.hasOwn(row, field) ? tidied || holds(value, row[field]) : undefined };
  });
  const wrong = verdicts.find(({ held }) => held === false);
  if (wrong)
    return {
      confirmed: false,
      note: `A read shows ${wrong.field} as ${shown(row[wrong.field])}, not ${shown(wrong.value)}.`,
    };
  const seen = verdicts.filter(({ held }) => held);
  const unseen = verdicts.filter(({ held }) => !held).map(({ field }) => field);
  const rest = unseen.length > 0 ? ` It does not show ${unseen.join(", ")} in a form that can be compared.` : "";
  const isNew = intent === "create" || before === null;
  if (seen.length === 0 && !isNew) return { confirmed: false, final: true, note: `A read finds the row.${rest}` };
  // With no reply, a row that was like this already says nothing of whether the write arrived.
  const moved = isNew || seen.some(({ field, value }) => before && holds(value, before[field]) === false);
  if (state === "outcome_unknown" && !moved)
    return { confirmed: false, final: true, note: "The row holds these values, but may have held them before." };
  const what = seen.length > 0 ? `${seen.map(({ field }) => field).join(", ")} as sent` : "the new row";
  return { confirmed: true, note: `A read shows ${what}.${rest}` };
}

/**
 * Looks for the effect of an executed or unsettled write, and brings the mirror up to date. It only reads. The caller
 * holds the approval's lease.
 */
export async function verify(desk: Desk, stored: Stored, known?: Prepared): Promise<Outcome<Stored>> {
  const { store, workspace, sources } = desk;
  const { id, reply, looks = 0 } = stored;
  let approval = stored;
  function unconfirmed({ note, final }: Omit<Finding, "confirmed">): Outcome<Stored> {
    const wait = final ? undefined : LATER_LOOKS_MS[looks];
    const change = { note, looks: looks + 1, lookAt: wait && workspace.now().getTime() + wait };
    return store.move(
      id,
      "annotate",
      change,
      note === approval.note ? undefined : looked("unconfirmed", approval.proof),
    );
  }

  // As the person: the outcome must be found although the asker's grant has ended.
  const prepared = known ? ok(known) : await prepare(desk, PERSON, approval);
  if (!prepared.ok) return unconfirmed({ note: `It cannot be looked for: ${prepared.problem.message}` });
  const { write, operation } = prepared.value;
  if (JSON.stringify(write.payload) !== JSON.stringify(approval.payload))
    return unconfirmed({ note: `It cannot be looked for, since ${approval.source} has been changed.`, final: true });

  const evidence = approval.dispatched?.evidence;
  if (approval.state === "outcome_unknown" && evidence !== undefined && write.committed) {
    const committed = await write.committed(evidence);
    if (committed.ok && committed.value === false) {
      const problem = {
        code: "source_error" as const,
        message: `${approval.source} rolled the write back.`,
        hint: "Stage it again if you still want it.",
      };
      return store.move(
        id,
        "fail",
        { problem, proof: "read_back", note: undefined, lookAt: undefined },
        looked("failed", "read_back"),
      );
    }
    const done =
      committed.ok &&
      committed.value &&
      store.move(id, "succeed", { problem: undefined, proof: "reply_only" }, looked("ok", "reply_only"));
    if (done && !done.ok) return done;
    if (done) approval = done.value;
  }

  const read = (await write.readBack?.({ reply, evidence })) ?? ok(undefined);
  const row = read.ok ? read.value : undefined;
  const finding = read.ok
    ? judge(write, approval, row)
    : { confirmed: false, note: `It could not be read back: ${read.problem.message}` };
  // Before the state moves, so that whoever hears of the outcome reads the new rows.
  if (looks === 0 || finding.confirmed)
    await sources.afterWrite(operation, {
      intent: write.intent,
      places: write.places,
      before: approval.before,
      after: row,
    });
  if (!finding.confirmed) return unconfirmed(finding);
  const change = { after: row, proof: "read_back" as const, note: finding.note, problem: undefined, lookAt: undefined };
  return store.move(id, "verify", change, looked("ok", "read_back"));
}
