import { type Currency, parseUnit } from "../../src/contract/unit.ts";

const currencyNames = new Intl.DisplayNames("en", { type: "currency" });

export const currencyName = (code: string): string => `${currencyNames.of(code)} (${code})`;

const inWords = (currency: NonNullable<Currency>): string =>
  "code" in currency ? currencyName(currency.code) : `Money in each row's “${currency.column}”`;

/** A column's format, for people. */
export function unitWords(format: string | undefined): string {
  const unit = parseUnit(format);
  switch (unit?.kind) {
    case "money":
      if (!unit.currency) return unit.minor ? "Money, in cents" : "Money";
      return inWords(unit.currency) + (unit.minor ? ", in its smallest unit" : "");
    case "epoch":
      return `A time, in ${unit.perSecond === 1 ? "seconds" : "milliseconds"} since 1970`;
    case "percent":
      return "A percentage, where 1 is 100%";
    case "measure":
      return `Measured in ${unit.label}`;
    default:
      return format === "hex" ? "Bytes, in hexadecimal" : "Plain numbers";
  }
}
