export type Decimal = "point" | "comma";

export type WrittenNumber = {
  /** The value as JavaScript spells it. */
  digits: string;
  whole: boolean;
  format?: string;
  /** Written as codes and phone numbers are too: `0E8`, `+44`, `555 123 456`. */
  codeLike: boolean;
};

/** Many currencies are written so. It stands as a format until `settleDollars` has seen the whole table. */
export const DOLLAR = "$";
export const CURRENCIES: Record<string, string> = {
  $: DOLLAR,
  "€": "EUR",
  "£": "GBP",
  "₹": "INR",
  US$: "USD",
  CA$: "CAD",
  A$: "AUD",
  AU$: "AUD",
  NZ$: "NZD",
  HK$: "HKD",
  S$: "SGD",
  MX$: "MXN",
  NT$: "TWD",
  R$: "BRL",
};
const DRESSED =
  /^([-+]?)(?:([A-Z]{0,2}\$|[€£₹]) ?)?([-+]?)([\d.,][\d.,'’ _]*?)(?:[eE]([-+]?\d{1,3}))?(?: ?([$€£₹%]))?(-?)$/;
// A leading zero marks a code, so neither pattern takes one.
const BODIES: Record<Decimal, RegExp> = {
  point: /^(0|[1-9]\d*|[1-9]\d{0,2}([,'’ _])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.(\d+))?$/,
  comma: /^(0|[1-9]\d*|[1-9]\d{0,2}([.'’ _])\d{3}(?:\2\d{3})*)(?:,(\d+))?$/,
};

/** Reads a number as people and spreadsheets write it: `1,042.50`, `(12)`, `−3`, `€ 5`, `12%`, `1.5e3`. */
export function readNumber(written: string, decimal: Decimal): WrittenNumber | undefined {
  if (written.length > 80 || written.includes("_")) return undefined;
  const bracketed = written.startsWith("(") && written.endsWith(")");
  const text = (bracketed ? written.slice(1, -1) : written)
    .replace(/[！-～]/g, (wide) => wide.normalize("NFKC"))
    .replace("−", "-")
    // Between digits a no-break space can only group them, which a plain space need not.
    .replace(/(?<=\d)[\u00a0\u202f\u2009](?=\d)/g, "_")
    .replace(/[\u00a0\u202f]/g, " ");
  const [, lead = "", prefix, inner = "", body, exponent, suffix, trail = ""] = DRESSED.exec(text) ?? [];
  const parts = body === undefined ? null : BODIES[decimal].exec(body);
  const sign = (bracketed ? "-" : "") + lead + inner + trail;
  if (!parts || sign.length > 1 || (prefix && (suffix || !CURRENCIES[prefix]))) return undefined;

  const [, grouped = "0", separator, fraction] = parts;
  const unit = prefix ?? suffix;
  const power = Number(exponent ?? 0) - (unit === "%" ? 2 : 0);
  const whole = fraction === undefined && exponent === undefined && unit !== "%";
  const magnitude = grouped.replace(/\D/g, "") + (fraction ? `.${fraction}` : "") + (power ? `e${power}` : "");
  const likeAddress = separator === "." && grouped.split(".").length === 4;
  return {
    digits: (sign === "-" ? "-" : "") + magnitude,
    whole,
    format: unit === "%" ? "percent" : unit && CURRENCIES[unit],
    codeLike: !fraction && !unit && (sign === "+" || separator === " " || likeAddress || /^\d/.test(exponent ?? "")),
  };
}

const significant = (digits: string): string => digits.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

/** Whether a 64-bit float gives these very digits back. */
export function fitsReal(digits: string): boolean {
  const value = Number(digits);
  const wanted = significant(digits);
  if (!Number.isFinite(value) || wanted.length > 100) return false;
  if (value === 0) return wanted === "";
  return significant(String(value)) === wanted || significant(value.toPrecision(wanted.length)) === wanted;
}

export const fitsInteger = (value: bigint): boolean => BigInt.asIntN(64, value) === value;
