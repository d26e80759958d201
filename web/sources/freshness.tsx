import type { ReactElement } from "react";
import type { DataState, Table } from "../../src/contract/source.ts";
import { Ago } from "../ui/words.tsx";

const STATES: Record<DataState, string> = {
  auth_expired: "Signed out",
  error: "Failed",
  stale: "Out of date",
  cached: "Synced",
  live: "Live",
  empty: "Empty",
};

/** It is chosen for a sync that has not reached it. */
export const isWaiting = ({ asOf, inPlace, problem, state }: Table): boolean =>
  !asOf && !inPlace && !problem && state !== "auth_expired";

export function State({ state }: { state: DataState }): ReactElement {
  return <span className={`state state-${state}`}>{STATES[state]}</span>;
}

/** A table's state, extent and age. */
export function Freshness({ table }: { table: Table }): ReactElement {
  if (table.inPlace) {
    return (
      <>
        <span className="age">Read in place</span>
        <State state={table.state} />
      </>
    );
  }
  if (isWaiting(table)) return <span className="state">Not synced yet</span>;
  return (
    <>
      {table.asOf && !table.complete && <span className="state state-stale">Partial</span>}
      <span className="age">{table.asOf ? <Ago at={table.asOf} /> : "Never loaded"}</span>
      <State state={table.state} />
    </>
  );
}
