import { toCell } from "../../../mirror/keyed/cells.ts";
import { isAncestry } from "../../../mirror/keyed/layout.ts";
import { decodeValue } from "../../../mirror/sandbox/values.ts";
import { parametersOf } from "./scope.ts";
import { type WalkAddress, withStoredWalk } from "./walk-state.ts";

export type HeldWalk = {
  /** By column, the values that select the walk's rows. */
  where: Record<string, unknown>;
  /** The columns that the source's own rows do not have. */
  ancestry: string[];
};

/** Undefined unless the mirror holds all the rows that the table's list gives for these arguments. */
export function heldWalk(address: WalkAddress): HeldWalk | undefined {
  return withStoredWalk(address, ({ record }, { args }, state) => {
    if (!state.complete) return undefined;
    const columns = record.columns.filter(isAncestry);
    // A column stays when the profile takes its parameter away.
    const inUse = columns.filter(({ key }) => parametersOf(address.table).includes(key.slice(1)));
    const where = inUse.map(({ name, key, type }) => [name, decodeValue(toCell(args[key.slice(1)], type), type)]);
    return { where: Object.fromEntries(where), ancestry: columns.map(({ name }) => name) };
  });
}
