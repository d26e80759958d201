import type { Args, Row } from "../../contract/read.ts";
import type { Column, ColumnType } from "../../contract/source.ts";
import { quoteName } from "../../contract/sql-text.ts";
import type { Db } from "../../workspace/database.ts";
import type { StoredColumn, TableRecord } from "../catalog.ts";
import { nameColumns } from "../names.ts";
import { decodeValue } from "../sandbox/values.ts";
import { AFFINITY, createStaging } from "../staging.ts";
import { isBlank, isOfType, toCell } from "./cells.ts";

/** What is known of a table before its rows arrive. */
export type Layout = {
  name: string;
  columns: readonly Column[];
  key: readonly string[];
  /** The arguments of a walk. Each is a column, and part of the key. */
  parameters: readonly string[];
  maxColumns: number;
};

/** No column takes this name, so it always means SQLite's own row id. */
export const ROWID = "_rowid_";
/** A column's `key` is its field's name, or for ancestry this. */
export const ancestryKey = (parameter: string): string => `\0${parameter}`;
export const isAncestry = ({ key }: { key: string }): boolean => key.startsWith("\0");
export const ownValue = (row: Row, field: string): unknown => (Object.hasOwn(row, field) ? row[field] : undefined);

/** SQLite has no table without a column. */
const PLACEHOLDER: StoredColumn = { name: "value", key: "\u0001", type: "text", empty: true };
const INFERRED: readonly ColumnType[] = ["boolean", "integer", "real", "date", "datetime", "json"];
const isNumeric = (type: ColumnType): boolean => type === "integer" || type === "real";

/** Lets SQL test and convert stored values by the rules that new ones follow. */
export function teachTypes(db: Db): void {
  const options = { deterministic: true, safeIntegers: true };
  db.function("is_of_type", options, (cell, from, to) =>
    Number(isOfType(decodeValue(cell, from as ColumnType), to as ColumnType)),
  );
  db.function("recast", options, (cell, from, to) => toCell(decodeValue(cell, from as ColumnType), to as ColumnType));
}

/** The columns that hold both the stored rows and these. A column keeps its name, and none is taken away. */
export function planColumns(db: Db, record: TableRecord, layout: Layout, args: Args, rows: Row[]): StoredColumn[] {
  const declared = new Map(layout.columns.map((column) => [column.name, column]));
  const held = new Map(record.columns.map((column) => [column.key, column]));
  held.delete(PLACEHOLDER.key);
  const keys = new Set([...held.keys(), ...layout.parameters.map(ancestryKey)]);
  const fields = new Set(declared.keys());
  for (const row of rows) for (const field of Object.keys(row)) fields.add(field);
  // A table that reaches the limit must still have its key.
  for (const field of layout.key) if (fields.has(field)) keys.add(field);
  for (const field of fields) if (keys.size < layout.maxColumns) keys.add(field);
  const order = [...new Set([...held.keys(), ...layout.parameters.map(ancestryKey), ...fields])];
  const kept = order.filter((key) => keys.has(key));
  const names = chooseNames(kept, [...held.values()], record.rows > 0);

  const columns = kept.map((key, at): StoredColumn => {
    const old = held.get(key);
    const values = isAncestry({ key }) ? [ownValue(args, key.slice(1))] : rows.map((row) => ownValue(row, key));
    const present = values.filter((value) => !isBlank(value));
    const type = chooseType(present, declared.get(key)?.type, old, (to) => holdsOnly(db, record.name, old, to));
    const format = declared.get(key)?.format;
    const keepsFormat = format !== undefined && (isNumeric(type) || type === declared.get(key)?.type);
    const empty = present.length === 0 && (old === undefined || old.empty === true);
    return { name: names[at] ?? key, key, type, ...(keepsFormat && { format }), ...(empty && { empty }) };
  });
  return columns.length > 0 ? columns : [PLACEHOLDER];
}

/** Until a row is stored, ancestry gives way to a field of its name. */
function chooseNames(keys: string[], held: StoredColumn[], settled: boolean): string[] {
  const fields = new Set(keys.map((key) => key.toLowerCase()));
  const labelOf = (key: string): string => {
    if (!isAncestry({ key })) return key;
    return fields.has(key.slice(1).toLowerCase()) ? `parent_${key.slice(1)}` : key.slice(1);
  };
  const rowid = { key: PLACEHOLDER.key, name: ROWID, label: ROWID };
  const earlier = held.filter((column) => settled || !isAncestry(column));
  return nameColumns([rowid, ...keys.map((key) => ({ key, label: labelOf(key) }))], [rowid, ...earlier]).slice(1);
}

/** The declared type where the values bear it out, else the narrowest that they all are of, else text. */
function chooseType(
  values: unknown[],
  declared: ColumnType | undefined,
  old: StoredColumn | undefined,
  holdsOnly: (type: ColumnType) => boolean,
): ColumnType {
  const suits = (type: ColumnType): boolean => values.every((value) => isOfType(value, type)) && holdsOnly(type);
  if (declared && suits(declared)) return declared;
  const isSettled = old && (!old.empty || values.length === 0);
  if (isSettled && values.every((value) => toCell(value, old.type) !== undefined)) return old.type;
  // Strings of digits are codes, unless real numbers stand beside them.
  const hasNumbers = (isSettled && isNumeric(old.type)) || values.some((value) => typeof value === "number");
  return INFERRED.find((type) => values.length > 0 && (hasNumbers || !isNumeric(type)) && suits(type)) ?? "text";
}

function holdsOnly(db: Db, table: string, column: StoredColumn | undefined, type: ColumnType): boolean {
  if (!column || column.type === type) return true;
  const name = quoteName(column.name);
  const misfit = `SELECT 1 FROM ${quoteName(table)} WHERE ${name} NOT NULL AND NOT is_of_type(${name}, ?, ?) LIMIT 1`;
  return db.prepare(misfit).get(column.type, type) === undefined;
}

/** Gives the SQLite table these columns, making it if need be. Every row keeps its id. */
export function alterTable(db: Db, record: TableRecord, columns: StoredColumn[]): void {
  const table = quoteName(record.name);
  const held = new Map(record.columns.map((column) => [column.key, column]));
  const copied = (column: StoredColumn): string => {
    const old = held.get(column.key);
    if (!old) return "NULL";
    return old.type === column.type
      ? quoteName(old.name)
      : `recast(${quoteName(old.name)}, '${old.type}', '${column.type}')`;
  };
  const stays = (old: StoredColumn, at: number): boolean => {
    const { key, name, type } = columns[at] ?? old;
    return key === old.key && name === old.name && AFFINITY[type] === AFFINITY[old.type];
  };

  if (held.size > 0 && record.columns.every(stays)) {
    for (const column of columns) {
      const [name, old] = [quoteName(column.name), held.get(column.key)];
      if (!old) db.exec(`ALTER TABLE ${table} ADD COLUMN ${name} ${AFFINITY[column.type]}`);
      else if (old.type !== column.type)
        db.exec(`UPDATE ${table} SET ${name} = ${copied(column)} WHERE ${name} NOT NULL`);
    }
    return;
  }

  const staging = createStaging(db, columns);
  const names = columns.map(({ name }) => quoteName(name));
  if (held.size > 0) {
    db.exec(`INSERT INTO ${staging} (${ROWID}, ${names}) SELECT ${ROWID}, ${columns.map(copied)} FROM ${table}`);
    db.exec(`DROP TABLE ${table}`);
  }
  db.exec(`ALTER TABLE ${staging} RENAME TO ${table}`);
  // VACUUM renumbers the rows of a table that has no index, so one without ancestry gets an empty index.
  const ancestry = columns.filter(isAncestry).map(({ name }) => quoteName(name));
  const indexed = ancestry.length > 0 ? `(${ancestry})` : `(${names[0]}) WHERE 0`;
  db.exec(`CREATE INDEX ${quoteName(`_snappy_ancestry_${record.name}`)} ON ${table} ${indexed}`);
}
