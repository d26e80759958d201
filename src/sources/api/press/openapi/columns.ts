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

const fieldColumns = remembered((fields: Fields): Column[] => {
  const columns: Column[] = [];
  fields.forEach((field, name) => {
    const type = typeOf(field);
    const counts = type === "integer" || type === "real" || field.format === "int64";
    const format = counts && (epochOf(field) ?? (MINOR.test(field.description) && minorUnit(fields)));
    columns.push(format ? { name, type: type === "text" ? "integer" : type, format } : { name, type });
  });
  return columns;
});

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
const OWN_IDS = ["arn", "key", "code", "number"];
const NAMES = ["name", "code", "number"];
/** How a schema's name may end after the thing that it shows. */
const VIEW = /[-_.]?(summary|details?|info|item|entry|dto|model|bean|response|resource|object|compact|simple)$/i;
const SAYS_UNIQUE = /\bunique|\bresource name|\bidentifier\b/i;

/** The field that identifies a row. `nouns` say what a row is. A name counts only when it is said to identify. */
export function keyOf(row: Shape, nouns: string[]): string[] | undefined {
  if (row.types.length > 0 && isScalar(row)) return ["value"];
  const fields = row.fields();
  if (hasId(fields)) return ["id"];
  const scalars = scalarsOf(fields);
  // `customer_id` identifies a customer's own row. In an order's, it only points at one.
  const names = [row.name?.replace(VIEW, "") ?? "", ...nouns];
  const own = [...names, ...names.map((name) => wordsOf(name).at(-1) ?? "")].map(nounOf);
  const plain = (words: string[]): string | undefined => scalars.get(words.find((word) => scalars.has(word)) ?? "");
  const qualified = (endings: string[]): string | undefined => {
    const isEnding = (noun: string) => (ending: string) => scalars.has(noun + ending);
    const noun = own.find((each) => each && endings.some(isEnding(each)));
    return noun && scalars.get(noun + endings.find(isEnding(noun)));
  };
  const said = (name: string | undefined): string | undefined =>
    name && SAYS_UNIQUE.test(fields.get(name)?.description ?? "") ? name : undefined;
  const name =
    plain(IDS) ??
    qualified(IDS) ??
    plain(LESSER_IDS) ??
    qualified(OWN_IDS) ??
    said(plain(NAMES) ?? qualified(["name"]));
  return name ? [name] : undefined;
}

export const hasId = (fields: Fields): boolean => fields.has("id") && isScalar(fields.get("id") as Shape);

/** The names of the fields that hold one value, by their bare form. */
export const scalarsOf = remembered((fields: Fields): ReadonlyMap<string, string> => {
  const scalars = new Map<string, string>();
  fields.forEach((field, name) => {
    if (isScalar(field)) scalars.set(bare(name), name);
  });
  return scalars;
});
