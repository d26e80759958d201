import { minorUnitsIn } from "../../contract/currency.ts";
import type { Unit } from "../../contract/unit.ts";
import { describe, flatten, literalOf, mapValues, type Report, type Traced, type Value } from "./shape.ts";

const TO_MAJOR = "Convert it in SQL with major(amount, currency).";

/** Refuses a way of showing a number that its unit makes false. `helper` is a template helper's name. */
function checkUnit(shape: Value, helper: string, currency: Traced | undefined, report: Report): void {
  const { unit } = shape;
  const refuse = (why: string, hint: string) => report("bad_arguments", `${describe(shape)} ${why}.`, hint);
  if (unit?.kind === "epoch" && helper !== "date" && helper !== "ago")
    refuse("is a time, counted from 1970", "Show it with the date or ago format.");
  if (unit?.kind !== "money" || helper !== "money") return;
  if (unit.minor) {
    refuse("is in minor units, such as cents, and would show as whole ones", TO_MAJOR);
    return;
  }
  const shown = literalOf(flatten(currency));
  if (typeof shown !== "string" || !unit.currency) return;
  if ("code" in unit.currency && unit.currency.code !== shown.toUpperCase())
    refuse(`is in ${unit.currency.code}, not ${shown}`, `Show it as "${unit.currency.code}".`);
}

/** The text that a format makes of a value, or of each value in a list. */
export function formatted(subject: Traced, helper: string, currency: Traced | undefined, report: Report): Traced {
  return mapValues(subject, (shape) => {
    checkUnit(shape, helper, currency, report);
    // Grouping its digits leaves a count of cents a count of cents.
    const unit = helper === "number" && shape.unit?.kind === "money" ? shape.unit : undefined;
    return {
      ...shape,
      type: "text",
      literal: undefined,
      unit,
      percentOfColumn: helper === "percent" && shape.isColumn,
    };
  });
}

/** The unit of `left op right`. Dividing by the currency's own factor makes minor units major. */
export function unitAfter(
  op: string,
  left: Value | undefined,
  right: Value | undefined,
): Pick<Value, "unit" | "misscaled"> {
  const misscaled = left?.misscaled ?? right?.misscaled;
  if (op === "+" || op === "-") return { unit: moneyOf(left) ?? moneyOf(right), misscaled };
  if (moneyOf(left) && moneyOf(right)) return {};
  const [amount, other] = op === "*" && moneyOf(right) ? [right, left] : [left, right];
  const unit = moneyOf(amount);
  const divisor = typeof other?.literal === "number" ? (op === "/" ? other.literal : 1 / other.literal) : undefined;
  if (!unit || divisor === undefined) return { unit, misscaled };
  if (!unit.minor) return { misscaled };

  const { currency } = unit;
  const factor = !currency ? 100 : "code" in currency ? minorUnitsIn(currency.code) : undefined;
  if (divisor === factor) return { unit: { ...unit, minor: false }, misscaled };
  if (divisor !== 100) return { unit, misscaled };
  return {
    misscaled: `It is divided by 100, but ${factor ? "its currency has" : "some currencies have"} no hundredths. ${TO_MAJOR}`,
  };
}

const moneyOf = (shape: Value | undefined): Extract<Unit, { kind: "money" }> | undefined =>
  shape?.unit?.kind === "money" ? shape.unit : undefined;
