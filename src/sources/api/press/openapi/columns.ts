import type { Column, ColumnType } from "../../../../contract/source.ts";
import { type Fields, is, isScalar, remembered, type Shape } from "./shapes.ts";
import { bare, nounOf, wordsOf } from "./words.ts";

const EPOCH = /\b(unix|epoch|posix)\b/i;
const MINOR = /\b(in|of) cents\b|\b(smallest|lowest|minor)( \w+){0,2} (unit|denomination)/i;
const MONEY = /(^|_)(amount|total|subtotal|balance|price|fee|tax|net)($|_)/;
const NOT_MONEY = /(^|_)(count|percent|percentage|rate|id|quantity|days|at)($|_)/;

/** A row that is a bare value has the one column `value`. */
export function columnsOf(row: Shape): Column[] {
  return row.types.length > 0 && !is(row, "object")
    ? [{ name: "value", type: typeOf(row) }]
    : fieldColumns(row.fields());
}

const fieldColumns = remembered((fields: Fields): Column[] =>
  Array.from(fields, ([name, field]): Column => {
    const type = typeOf(field);
    const counts = type === "integer" || type === "real" || field.format === "int64";
    const format = counts
      ? (epochOf(field) ?? (MINOR.test(field.description) ? minorUnit(fields) : undefined))
      : undefined;
    return format ? { name, type: type === "text" ? "integer" : type, format } : { name, type };
  }),
);

function typeOf(shape: Shape): ColumnType {
  const { types, format } = shape;
  // An id that a request can expand into an object arrives as the id.
  if (types[0] === "string" && !is(shape, "array")) {
    return format === "date-time" ? "datetime" : format === "date" ? "date" : "text";
  }
  if (!isScalar(shape) || types.length === 0) return "json";
  if (is(shape, "string")) return "text";
  return is(shape, "number") ? "real" : is(shape, "integer") ? "integer" : "boolean";
}

export function epochOf({ format = "", description }: Pick<Shape, "format" | "description">) {
  if (!/unix|epoch/.test(format) && !EPOCH.test(description)) return undefined;
  if (/(micro|nano)second|\b(days|permissions?|mode|[ug]id|port)\b/i.test(description) && !format.includes("unix")) {
    return undefined;
  }
  return /milli|\bms\b/i.test(`${format} ${description}`) ? "epoch_ms" : "epoch_seconds";
}

function minorUnit(fields: Fields): string {
  const currency = [...fields].find(([name, field]) => /^currency(code)?$/.test(bare(name)) && is(field, "string"));
  return currency ? `minor:@${currency[0]}` : "minor";
}

/** An API that counts some sums in minor units counts them all so: every whole sum beside a currency is marked. */
export function spreadMinorUnits(tables: Column[][]): void {
  const distinct = [...new Set(tables)];
  if (!distinct.some((columns) => columns.some(({ format }) => format?.startsWith("minor:")))) return;
  for (const columns of distinct) {
    const currency = columns.find(({ name, type }) => /^currency(code)?$/.test(bare(name)) && type === "text");
    if (!currency) continue;
    for (const column of columns) {
      const words = column.type === "integer" && !column.format ? wordsOf(column.name).join("_") : "";
      if (MONEY.test(words) && !NOT_MONEY.test(words)) column.format = `minor:@${currency.name}`;
    }
  }
}

const IDS = ["id", "uuid", "gid", "sid", "guid", "uid"];
const LESSER_IDS = ["sha", "arn", "key", "slug", "ts", "identifier", "hash"];
const SAYS_UNIQUE = /\bunique|\bresource name|\bidentifier\b/i;

/** The field that identifies a row. `nouns` say what a row is. A name counts only when it is said to identify. */
export function keyOf(row: Shape, nouns: string[]): string[] | undefined {
  if (row.types.length > 0 && isScalar(row)) return ["value"];
  if (isScalar(row.fields().get("id") ?? row)) return row.fields().has("id") ? ["id"] : undefined;
  const scalars = scalarsOf(row.fields());
  const own = [row.name ?? "", ...nouns].flatMap((name) => [name, ...wordsOf(name).reverse()]).map(nounOf);
  const qualified = (endings: string[]): string[] => own.flatMap((noun) => endings.map((ending) => noun + ending));
  const found = [...IDS, ...qualified(IDS), ...LESSER_IDS, ...qualified(["arn", "key", "code", "number"])].find(
    (word) => scalars.has(word),
  );
  const said = ["name", "code", "number", ...qualified(["name"])].find((word) =>
    SAYS_UNIQUE.test(row.fields().get(scalars.get(word) ?? "")?.description ?? ""),
  );
  const name = scalars.get(found ?? said ?? "");
  return name ? [name] : undefined;
}

/** The names of the fields that hold one value, by their bare form. */
export const scalarsOf = remembered(
  (fields: Fields): ReadonlyMap<string, string> =>
    new Map([...fields].filter(([, field]) => isScalar(field)).map(([name]) => [bare(name), name])),
);
