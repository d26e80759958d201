import type { Cell } from "../../mirror/incoming.ts";
import { CURRENCIES } from "../../mirror/typing/numbers.ts";
import type { Package } from "./xlsx-package.ts";

/** A workbook stores dates, percentages and postcodes alike as numbers. Only the cell's format tells them apart. */
export type NumberStyle =
  { as: "number" | "date" | "time" } | { as: "amount"; format: string } | { as: "padded"; digits: number };

const DAY_MS = 86_400_000;
/** By Windows locale id or language tag. */
const DOLLARS = new Map(
  Object.entries({
    USD: ["409", "en-us"],
    CAD: ["1009", "c0c", "en-ca", "fr-ca"],
    AUD: ["c09", "en-au"],
    NZD: ["1409", "en-nz"],
    SGD: ["4809", "en-sg"],
    MXN: ["80a", "es-mx"],
  }).flatMap(([currency, locales]) => locales.map((locale) => [locale, currency])),
);
const within = (id: number, ...ranges: [number, number][]): boolean => ranges.some(([a, b]) => id >= a && id <= b);

function builtIn(id: number): NumberStyle {
  if (within(id, [18, 21], [32, 33], [45, 47])) return { as: "time" };
  if (within(id, [14, 22], [27, 36], [50, 58])) return { as: "date" };
  return within(id, [9, 10]) ? { as: "amount", format: "percent" } : { as: "number" };
}

function custom(code: string): NumberStyle {
  if (/^00+$/.test(code)) return { as: "padded", digits: code.length };
  const bare = code.replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|General|E[-+]/gi, "");
  if (/[yd]/i.test(bare) || (/m/i.test(bare) && !/[hs]/i.test(bare))) return { as: "date" };
  if (/[hs]/i.test(bare)) return { as: "time" };
  if (bare.includes("%")) return { as: "amount", format: "percent" };
  // In `[$€-407]` the first dollar sign is syntax. In `[$$-1009]` the number says whose dollar the second is.
  const locale = /\[\$\$-([^\]]*)\]/.exec(code)?.[1];
  const symbol = /[A-Z]{0,2}\$|[€£₹]/.exec(code.replace(/\[\$|["\\]/g, ""))?.[0];
  const format = locale === undefined ? CURRENCIES[symbol ?? ""] : DOLLARS.get(locale.toLowerCase());
  return format ? { as: "amount", format } : { as: "number" };
}

/** By the index that a cell's `s` attribute gives. */
export async function readStyles(book: Package, part: string): Promise<NumberStyle[]> {
  const codes = new Map<string | undefined, string | undefined>();
  const styles: NumberStyle[] = [];
  let section = "";
  await book.read(part, {
    open(name, { numFmtId, formatCode }) {
      if (["numFmts", "cellStyleXfs", "cellXfs", "dxfs"].includes(name)) section = name;
      if (name === "numFmt" && section === "numFmts") codes.set(numFmtId, formatCode);
      if (name !== "xf" || section !== "cellXfs") return;
      const code = codes.get(numFmtId);
      styles.push(code === undefined ? builtIn(Number(numFmtId)) : custom(code));
    },
  });
  return styles;
}

export function numberCell(written: string, style: NumberStyle | undefined, from1904: boolean): Cell {
  const value = Number(written);
  if (!Number.isFinite(value)) return written;
  if (!Number.isSafeInteger(value) && /^-?\d{1,19}$/.test(written)) return BigInt(written);
  if (style?.as === "amount") return { amount: value, format: style.format };
  if (style?.as === "padded" && /^\d+$/.test(written)) return written.padStart(style.digits, "0");
  if (value < 0 || value >= 2_950_000) return value;
  if (style?.as === "date") return dateOf(value, from1904);
  return style?.as === "time" ? clockOf(value) : value;
}

function dateOf(days: number, from1904: boolean): string {
  // The 1900 system counts a 29 February 1900 that never was.
  const epoch = from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, days < 60 ? 31 : 30);
  return new Date(epoch + Math.round(days * DAY_MS)).toISOString().replace(/(T00:00:00)?\.000Z|Z/, "");
}

/** A time of day or a duration, which may pass 24 hours. */
function clockOf(days: number): string {
  const ms = Math.round(days * DAY_MS);
  const hours = String(Math.floor(ms / 3_600_000)).padStart(2, "0");
  return hours + new Date(ms).toISOString().slice(13, -1).replace(".000", "");
}
