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

export function State({ state }: { state: DataState }): ReactElement {
  return <span className={`state state-${state}`}>{STATES[state]}</span>;
}

/** A table's state, extent and age. */
export function Freshness({ table }: { table: Table }): ReactElement {
  return (
    <>
      {table.asOf && !table.complete && <span className="state state-stale">Partial</span>}
      <span className="age">{table.asOf ? <Ago at={table.asOf} /> : "Never imported"}</span>
      <State state={table.state} />
    </>
  );
}
