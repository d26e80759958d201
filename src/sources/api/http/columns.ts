import type { Row } from "../../../contract/read.ts";
import type { Column, ColumnType } from "../../../contract/source.ts";
import { ISO_DAY } from "../../../mirror/typing/evidence.ts";
import { valueAt } from "../../remote/path.ts";
import type { Resource } from "../connector.ts";
import { isNothing, own } from "./json.ts";
import { textOf } from "./styles.ts";

type Extras = Pick<Resource, "fields" | "formats">;

const MOMENT = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*(Z|[+-]\d\d:?\d\d)?$/;

/** These two formats are types. Any other is a unit of numbers. */
const isTime = (format: string | undefined): format is "date" | "datetime" =>
  format === "date" || format === "datetime";

/** Gives rows the resource's `fields`, and turns the digits under a `format` into numbers. */
export function shaper({ fields = {}, formats = {} }: Extras = {}): (rows: Row[]) => Row[] {
  const [picked, measured] = [Object.entries(fields), Object.keys(formats).filter((name) => !isTime(formats[name]))];
  if (picked.length + measured.length === 0) return (rows) => rows;
  const withFields = (row: Row): Row => {
    const found = picked.map(([name, path]) => [name, valueAt(row, path)]).filter(([, value]) => value !== undefined);
    return found.length > 0 ? { ...row, ...Object.fromEntries(found) } : row;
  };
  const withNumber = (row: Row, name: string): Row => {
    const value = own(row, name);
    return typeof value === "string" && /^-?\d{1,15}(\.\d+)?$/.test(value) ? { ...row, [name]: Number(value) } : row;
  };
  return (rows) => rows.map((row) => measured.reduce(withNumber, withFields(row)));
}

/** The columns that are known in advance. Of two with one name, the first stands. */
export function declaredColumns(columns: readonly Column[], { fields = {}, formats = {} }: Extras = {}): Column[] {
  const byName = new Map<string, Column>();
  for (const column of columns) if (!byName.has(column.name)) byName.set(column.name, column);
  for (const name of Object.keys(fields)) byName.set(name, { name, type: "text" });
  for (const [name, format] of Object.entries(formats)) {
    const type = byName.get(name)?.type;
    const whole = type === "integer" || /^(minor|epoch)/.test(format);
    if (!type && columns.length > 0) continue;
    byName.set(name, isTime(format) ? { name, type: format } : { name, type: whole ? "integer" : "real", format });
  }
  return [...byName.values()];
}

const isLargeInteger = (value: unknown): boolean =>
  typeof value === "string" && /^-?[1-9]\d{15,}$/.test(value) && !Number.isSafeInteger(Number(value));
const matches = (pattern: RegExp) => (value: unknown) => typeof value === "string" && pattern.test(value);

const HOLDS: Record<ColumnType, (value: unknown) => boolean> = {
  boolean: (value) => typeof value === "boolean",
  integer: (value) => Number.isInteger(value) || isLargeInteger(value),
  real: (value) => typeof value === "number",
  date: matches(ISO_DAY),
  datetime: (value) => matches(MOMENT)(value) || matches(ISO_DAY)(value),
  text: (value) => typeof value === "string",
  json: () => true,
};

/** The declared type while the values bear it out, and otherwise the narrowest that holds them. */
function typeOf(values: unknown[], declared: ColumnType | undefined): ColumnType {
  if (values.length === 0 || (declared && values.every(HOLDS[declared]))) return declared ?? "text";
  if (values.some((value) => typeof value === "object")) return "json";
  return (Object.keys(HOLDS) as ColumnType[]).find((type) => type !== "json" && values.every(HOLDS[type])) ?? "text";
}

/** Rows that each have every column: the declared ones, then those that arrived. */
export function tabulate(rows: Row[], declared: readonly Column[], { formats }: Extras = {}) {
  const known = new Map(declared.map((column) => [column.name, column]));
  const names = new Set(known.keys());
  for (const row of rows) for (const name of Object.keys(row)) names.add(name);
  const columns = [...names].map((name): Column => {
    const values = rows.map((row) => own(row, name)).filter((value) => !isNothing(value));
    const type = typeOf(values, known.get(name)?.type);
    const format = own(formats, name) ?? known.get(name)?.format;
    return format && !isTime(format) && (type === "integer" || type === "real")
      ? { name, type, format }
      : { name, type };
  });
  const cell = (row: Row, { name, type }: Column): unknown => {
    const value = own(row, name) ?? null;
    return type === "text" && value !== null ? textOf(value) : value;
  };
  return { columns, rows: rows.map((row): Row => Object.fromEntries(columns.map((it) => [it.name, cell(row, it)]))) };
}
