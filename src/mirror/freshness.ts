import { type DataState, type Table, worstState } from "../contract/source.ts";
import type { TableRecord } from "./catalog.ts";

/** The clock plays no part: an unchanged file never ages, and a changed one is imported or has a problem. */
function stateOf({ asOf, problem, rows }: TableRecord): DataState {
  if (asOf === null) return "error";
  if (problem) return "stale";
  return rows === 0 ? "empty" : "cached";
}

/** The one projection of a table's state. Every door shows what this says. */
export function projectTable(record: TableRecord): Table {
  const { name, rows, asOf, primaryKey, version, warnings, view, problem } = record;
  const columns = record.columns.map(({ name, type, format }) => (format ? { name, type, format } : { name, type }));
  const state = stateOf(record);
  const table = { name, rows, asOf, complete: asOf !== null, state, columns, primaryKey, version, warnings };
  return { ...table, ...(view && { view }), ...(problem && { problem }) };
}

/** `tables` is undefined when the mirror cannot be read. */
export const projectSource = (tables: readonly Table[] | undefined): DataState =>
  tables ? worstState(tables.map((table) => table.state)) : "error";
