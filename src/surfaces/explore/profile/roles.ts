import type { Column } from "../../../contract/source.ts";
import { parseUnit } from "../../../contract/unit.ts";
import { nameWords, wordSet } from "../names.ts";
import { unitOf } from "./units.ts";

export type Value = string | number | boolean;
export type Role = "id" | "measure" | "category" | "time" | "text" | "other";

/** How a time column is stored. */
export type Clock = "date" | "datetime" | "epoch" | "month" | "year";

/** What a sample of the rows says of one column. */
export type Facts = {
  /** The share of rows that have a value. */
  filled: number;
  /** Each value with its count, commonest first. */
  values: { value: Value; count: number }[];
};

const IDENTIFIERS = wordSet("id key uuid guid code no nr ref reference sku isbn ean upc phone fax ssn index");
const POSTAL = wordSet("zip zipcode postcode postal plz fip");
const COORDINATES = wordSet("lat latitude lon lng long longitude easting northing");
const ORDINALS = wordSet("month day weekday week quarter hour priority severity level tier class status type grade");
const YEARS = wordSet("year yr ano annee jahr fy");
const AVERAGED = wordSet(
  `average mean median rate ratio percent price speed age score rating temperature balance height elevation altitude
   depth length latency duration pressure humidity salary margin satisfaction csat nps time bmi expectancy density`,
);
const MONEY = wordSet("total amount revenue sale cost value spend debit price fee salary importe betrag montant");

export const isNumeric = ({ type }: Column): boolean => type === "integer" || type === "real";
const named = (column: Column, words: Set<string>): boolean => nameWords(column.name).some((word) => words.has(word));

export function clockOf(column: Column, { values }: Facts): Clock | undefined {
  if (column.type === "date" || column.type === "datetime") return column.type;
  if (parseUnit(column.format)?.kind === "epoch") return "epoch";
  const all = (pattern: RegExp) => values.length > 0 && values.every(({ value }) => pattern.test(String(value)));
  if (column.type === "text" && all(/^[12]\d{3}-(0[1-9]|1[0-2])$/)) return "month";
  return column.type === "integer" && named(column, YEARS) && all(/^(1\d|2[01])\d\d$/) ? "year" : undefined;
}

/** The values that mean yes and no, in a column that holds nothing else. */
export function flagOf(column: Column, { values }: Facts): { yes: Value; no: Value } | undefined {
  if (column.type === "boolean") return { yes: true, no: false };
  const [yes, no] = [/^(y|yes|true|1)$/i, /^(n|no|false|0)$/i].map(
    (pattern) => values.find(({ value }) => pattern.test(String(value)))?.value,
  );
  return values.length === 2 && yes !== undefined && no !== undefined && !column.format ? { yes, no } : undefined;
}

export function roleOf(column: Column, facts: Facts, isKey: boolean): Role {
  const { values } = facts;
  if (clockOf(column, facts)) return "time";
  if (column.type === "json") return "other";
  if (flagOf(column, facts)) return "category";
  if (isNumeric(column) && parseUnit(column.format)) return "measure";

  const seen = values.reduce((sum, { count }) => sum + count, 0);
  const unique = values.length > seen * 0.9;
  const words = nameWords(column.name);
  const last = words.at(-1) ?? "";
  const identifies = isKey || IDENTIFIERS.has(last) || words[0] === "id" || (last === "number" && words.length > 1);
  if (identifies || column.name.endsWith("#") || named(column, POSTAL)) return unique ? "id" : "category";

  if (isNumeric(column)) {
    if (unitOf(column)) return "measure";
    if (COORDINATES.has(last) && column.type === "real") return "other";
    // "hours" is an amount and "hour" a label, so the name's own ending decides.
    const ordinal = column.type === "integer" && ORDINALS.has(last) && !/[^u]s$/i.test(column.name.replace(/ss$/i, ""));
    if (ordinal && values.length <= 60) return "category";
    const countsRows = seen >= 20 && values.length === seen && values.every(({ value }, i) => value === i + 1);
    return countsRows ? "id" : "measure";
  }

  const length = values.reduce((sum, { value }) => sum + String(value).length, 0) / (values.length || 1);
  if (length > 50) return "text";
  if (!unique || seen < 12) return "category";
  return values.some(({ value }) => /\s/.test(String(value))) ? "text" : "id";
}

export const isMoney = (column: Column): boolean =>
  parseUnit(column.format)?.kind === "money" ||
  /^[A-Z]{3}$/.test(unitOf(column) ?? "") ||
  (!column.format && named(column, MONEY));

/** The column that holds each row's currency, for an amount whose currency may differ from row to row. */
export function currencyColumnOf(column: Column, columns: Column[]): string | undefined {
  if (!isMoney(column) || unitOf(column)) return undefined;
  const unit = parseUnit(column.format);
  const said = unit?.kind === "money" && unit.currency && "column" in unit.currency ? unit.currency.column : undefined;
  const texts = columns.filter(({ type }) => type === "text");
  return texts.find(({ name }) => (said === undefined ? nameWords(name).includes("currency") : name === said))?.name;
}

/** Costs add up; speeds and prices do not. */
export const usualFn = (column: Column): "sum" | "avg" =>
  !nameWords(column.name).includes("total") &&
  (column.format === "percent" || named(column, AVERAGED) || column.name.includes("%"))
    ? "avg"
    : "sum";
