import { minorUnitsIn } from "../../../src/contract/currency.ts";
import type { Row } from "../../../src/contract/read.ts";
import type { Unit } from "../../../src/contract/unit.ts";
import { type Formats, plainText } from "../../../src/lang/formats.ts";

/** A stored value as its unit reads. Undefined when the unit is not known well enough to change it. */
export function inUnit(value: unknown, row: Row, unit: Unit, formats: Formats): string | undefined {
  if (typeof value !== "number") return undefined;
  if (unit.kind === "percent") return formats.percent(value);
  if (unit.kind === "measure") return `${formats.number(value)} ${unit.label}`;
  if (unit.kind === "epoch") {
    const at = new Date((value * 1000) / unit.perSecond);
    return Number.isNaN(at.getTime()) ? undefined : formats.date(at.toISOString());
  }

  const { currency } = unit;
  const code = currency && ("code" in currency ? currency.code : plainText(row[currency.column]));
  const parts = minorUnitsIn(code ?? "");
  if (parts === undefined) return undefined;
  const amount = unit.minor ? value / parts : value;
  // An amount too small for the currency's decimals keeps its own digits, and never reads as zero.
  const tiny = amount !== 0 && Math.abs(amount) < 1 / parts;
  return formats.money(amount, code, tiny ? 1 - Math.floor(Math.log10(Math.abs(amount))) : Math.log10(parts));
}
