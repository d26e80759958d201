import { minorUnitsIn } from "../../contract/currency.ts";
import type { Unit } from "../../contract/unit.ts";
import { type Origin, sameOrigin } from "./origin.ts";

/** Money's currency is a `code`, a `column` of the same row, both when that column can hold only one, or neither. */
export type Money = {
  kind: "money";
  minor: boolean;
  code?: string;
  column?: Origin;
  /** It is in some of several currencies, and which is not known: a condition picked them, or their column is out of reach. */
  narrowed?: boolean;
};

/** Why a value is wrong for its unit. With `column`, a later condition on that currency may yet make it right. */
export type Fault = { message: string; column?: Origin };

/** What the numbers of an expression stand for. */
export type Quantity = {
  unit?: Money | Exclude<Unit, { kind: "money" }>;
  fault?: Fault;
  /** A literal or a parameter, which takes the unit of what it stands beside. */
  neutral?: boolean;
  /** A number of things: an amount times it, or over it, is still an amount. */
  count?: boolean;
};

export const faultOf = (parts: Quantity[]): Fault | undefined => parts.find(({ fault }) => fault)?.fault;

/** The quantity of values that are added, or that stand in for each other. */
export function merge(parts: Quantity[]): Quantity {
  const fault = faultOf(parts);
  const units = parts.filter(({ neutral }) => !neutral).map(({ unit }) => unit);
  const [first] = units;
  if (!first)
    return { fault, neutral: units.length === 0, count: parts.every(({ count, neutral }) => count || neutral) };
  if (first.kind !== "money") {
    return units.every((unit) => JSON.stringify(unit?.kind === "money" || unit) === JSON.stringify(first))
      ? { unit: first, fault }
      : { fault };
  }
  const amounts = units.filter((unit) => unit?.kind === "money");
  if (amounts.length < units.length || amounts.some(({ minor }) => minor !== first.minor)) return { fault };
  const code = amounts.every(({ code }) => code === first.code) ? first.code : undefined;
  const column = amounts.every(({ column }) => sameOrigin(column, first.column)) ? first.column : undefined;
  const narrowed = amounts.some((amount) => amount.narrowed || amount.code !== undefined || (amount.column && !column));
  return { fault, unit: { kind: "money", minor: first.minor, code, column, narrowed } };
}

/** A quantity divided by a constant. `whole` says that SQLite drops the fraction. */
export function divide(quantity: Quantity, by: number, whole: boolean, text: string): Quantity {
  const { unit, fault } = quantity;
  if (Math.abs(by) === 1) return quantity;
  if (unit?.kind === "epoch") {
    const perSecond = unit.perSecond / by;
    return perSecond === 1 || perSecond === 1000 ? { fault, unit: { kind: "epoch", perSecond } } : { fault };
  }
  if (unit?.kind !== "money") return { fault };

  const { code, column, minor, narrowed } = unit;
  const factor = code ? minorUnitsIn(code) : column || narrowed ? undefined : 100;
  if (minor && by === factor) {
    const message = `${text} divides whole numbers, which drops the fraction. Use major(), or divide by ${by}.0.`;
    return { unit: { ...unit, minor: false }, fault: fault ?? (whole ? { message } : undefined) };
  }
  if (by !== 100 || fault) return { fault };
  if (factor === 1) return { fault: { message: `${text} divides ${code} by 100, but ${code} has no hundredths.` } };
  if (!minor || (narrowed && !code)) return {};
  if (code)
    return { fault: { message: `${text} divides by 100, but one ${code} is ${factor} minor units. Use major().` } };
  const message = `${text} divides amounts in several currencies by 100, and not every currency has hundredths. Use major(amount, currency).`;
  return { fault: { message, column } };
}

/** `major(amount, currency)`. */
export function toMajor({ unit, fault }: Quantity, given: Pick<Money, "code" | "column">, text: string): Quantity {
  const stated: Money = { kind: "money", minor: false, ...given };
  if (fault) return { fault };
  if (unit?.kind !== "money") return unit ? {} : { unit: stated };
  if (!unit.minor) {
    // Where a currency has no smaller unit, major() changes nothing.
    if (minorUnitsIn(given.code ?? unit.code ?? "") === 1) return { unit };
    return { fault: { message: `${text} converts an amount that is already in major units. Leave major() out.` } };
  }
  if (given.code && unit.code && given.code !== unit.code) {
    return { fault: { message: `${text} names ${given.code}, but the amount is in ${unit.code}.` } };
  }
  const { column } = unit;
  if (!column) return { unit: unit.code ? { ...unit, minor: false } : stated };
  const otherColumn = given.column?.input === column.input && given.column.index !== column.index;
  if (!unit.code && !unit.narrowed && (given.code || otherColumn)) {
    const name = column.input.fields[column.index];
    return { fault: { column, message: `${text} names another currency than the amount's own, which is in ${name}.` } };
  }
  return { unit: { ...unit, minor: false } };
}

/** A unit as a column's `format`. `currencyColumn` is the result column that holds its currency, if one does. */
export function formatOf(unit: Quantity["unit"], currencyColumn: string | undefined): string | undefined {
  switch (unit?.kind) {
    case "money": {
      const scale = unit.minor ? "minor" : "major";
      if (currencyColumn !== undefined) return `${scale}:@${currencyColumn}`;
      return unit.code ? (unit.minor ? `minor:${unit.code}` : unit.code) : scale;
    }
    case "epoch":
      return unit.perSecond === 1 ? "epoch_seconds" : "epoch_ms";
    case "measure":
      return `unit:${unit.label}`;
    default:
      return unit?.kind;
  }
}
