import type { Column } from "../../../contract/source.ts";
import { quoteName } from "../../../contract/sql-text.ts";
import { parseUnit } from "../../../contract/unit.ts";
import { spoken } from "../names.ts";

const CURRENCIES = Object.entries({
  USD: /(?<![A-Z])\$|\busd\b/i,
  EUR: /€|\beur\b/i,
  GBP: /£|\bgbp\b/i,
  JPY: /\bjpy\b/i,
  CHF: /\bchf\b/i,
  CAD: /\bcad\b/i,
  AUD: /\baud\b/i,
  INR: /₹|\binr\b/i,
});

export const isMinor = ({ format }: Column): boolean => format?.startsWith("minor") === true;

/** A component's format: a currency code or `percent`, when the column's format or name gives one for all rows. */
export function unitOf(column: Column): string | undefined {
  if (column.type !== "integer" && column.type !== "real") return undefined;
  const unit = parseUnit(column.format);
  if (unit?.kind === "money") return unit.currency && "code" in unit.currency ? unit.currency.code : undefined;
  if (unit) return unit.kind === "percent" ? "percent" : undefined;
  if (/cents|minor/i.test(column.name)) return undefined;
  return CURRENCIES.find(([, pattern]) => pattern.test(column.name.replaceAll("_", " ")))?.[0];
}

/** What a label adds in brackets, such as "kg". */
export function measureUnitOf({ format }: Column): string | undefined {
  const unit = parseUnit(format);
  return unit?.kind === "measure" ? unit.label : undefined;
}

/** A column's name in a sentence. Cents are shown as whole units, so the word would be false. */
export function labelOf(column: Column): string {
  const name = spoken(column.name);
  return isMinor(column) ? name.replace(/ ?(\bin )?\(?\b(cents|pence|minor( units)?)\)?$/i, "") || "amount" : name;
}

/** SQL for `amount`, which is the column or an aggregate of it, in whole units of its currency. */
export function inWholeUnits(column: Column, amount = quoteName(column.name)): string {
  const unit = parseUnit(column.format);
  if (unit?.kind !== "money" || !unit.minor) return amount;
  if (!unit.currency) return `(${amount} / 100.0)`;
  if ("code" in unit.currency) return `major(${amount}, '${unit.currency.code}')`;
  // major() fails on what is no currency code. One such row has no known amount, and must not fail the screen.
  const code = quoteName(unit.currency.column);
  return `iif(${code} GLOB '[A-Za-z][A-Za-z][A-Za-z]', major(${amount}, ${code}), NULL)`;
}

/** SQL for the seconds since 1970 in an epoch column. Exports write 0 for "never". */
export const secondsOf = ({ name, format }: Column): string =>
  `nullif(${quoteName(name)}, 0)${format === "epoch_ms" ? " / 1000" : ""}`;
