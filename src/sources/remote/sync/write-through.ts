import type { Args, Row } from "../../../contract/read.ts";
import { asText } from "../../../mirror/keyed/cells.ts";
import { type WalkAddress, withStoredWalk } from "./walk-state.ts";

/**
 * Brings the mirror's rows up to those of a live read, and says whether any changed. It changes no column, and nothing
 * that says how fresh or complete the table is. It needs no lease.
 */
export function writeThrough(read: WalkAddress & { rows: readonly Row[]; listed: boolean }): boolean {
  const { table, args, rows, listed } = read;
  // A row without its detail would pass for a whole one.
  const thin = listed && table.detail !== undefined;
  const insert = listed && !thin && excludesNone(table.args, args);
  const changed = withStoredWalk(read, (store, walk, state) => {
    if (state.byContent) return false;
    return store.edit(() => rows.filter((row) => store.amend(walk, state.pass, row, { thin, insert })).length > 0);
  });
  return changed ?? false;
}

/** Each of the table's own arguments either lets everything through, or was sent with the read too. */
export const excludesNone = (own: Args, sent: Args): boolean =>
  Object.entries(own).every(
    ([name, value]) => /^(all|any)$/i.test(asText(value)) || asText(value) === asText(sent[name]),
  );
