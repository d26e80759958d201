import type { RowAction } from "../../contract/source.ts";
import { quoteName } from "../../contract/sql-text.ts";
import type { Cell, Checked } from "./check-change.ts";
import type { Param, RowColumn, RowTable, Statement } from "./table.ts";

const names = (columns: RowColumn[]): string => columns.map(({ key }) => quoteName(key)).join(", ");

/** Values only ever reach a statement through `bind`, as parameters. */
function binder(table: RowTable) {
  const params: Param[] = [];
  const bind = ({ column, param }: Cell): string => table.placeholder(column, param, params.push(param));
  const equal = (cells: Cell[], joint: string): string =>
    cells.map((cell) => `${quoteName(cell.column.key)} = ${bind(cell)}`).join(joint);
  return { params, bind, equal };
}

/** The columns by which a row that was just written is found again. */
export const locatorOf = ({ primaryKey, rowId }: RowTable): RowColumn[] =>
  primaryKey.length === 0 && rowId ? [rowId] : primaryKey;

export function selectRow(table: RowTable, key: Cell[], lock?: string): Statement {
  const { params, equal } = binder(table);
  const sql = `SELECT ${names(table.columns)} FROM ${table.spelling} WHERE ${equal(key, " AND ")}`;
  return { sql: lock ? `${sql} ${lock}` : sql, params };
}

export function changeRow(table: RowTable, action: RowAction, { key, values }: Checked): Statement {
  const { params, bind, equal } = binder(table);
  const { spelling, onConflict } = table;
  const locator = locatorOf(table);
  const returning = locator.length > 0 && `RETURNING ${names(locator)}`;
  const where = () => `WHERE ${equal(key, " AND ")}`;
  const row = () => `(${names(values.map(({ column }) => column))}) VALUES (${values.map(bind).join(", ")})`;
  const parts = {
    insert: () => ["INSERT", onConflict, "INTO", spelling, row(), returning],
    update: () => ["UPDATE", onConflict, spelling, "SET", equal(values, ", "), where(), returning],
    delete: () => ["DELETE FROM", spelling, where()],
  }[action]();
  return { sql: parts.filter(Boolean).join(" "), params };
}
