import type { Column } from "../../contract/source.ts";
import { readDate } from "../../mirror/typing/dates.ts";

const TRUTHS = new Map(Object.entries({ true: "1", 1: "1", false: "0", 0: "0" }));
const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;

/** What a column takes, in words that follow "takes". */
export function wantedBy({ type, format }: Column): string {
  if (format === "hex") return "bytes, as pairs of hex digits";
  return {
    text: "text",
    integer: "a whole number (as a string, beyond 2^53)",
    real: "a number",
    boolean: "true or false",
    date: "a date, as 2026-01-31",
    datetime: "a date and time, as 2026-01-31T09:30:00",
    json: "JSON",
  }[type];
}

/**
 * Takes a value as a read gives it, or as a form spells it, and gives it as plain text: digits, 1 or 0, ISO 8601, JSON
 * or upper-case hex. Undefined when it does not fit the column.
 */
export function checkValue({ type, format }: Column, value: unknown): string | undefined {
  if (typeof value === "string" && !value.isWellFormed()) return undefined;
  if (type === "json") return isDocument(value) ? value : JSON.stringify(value);
  if (typeof value === "object" || (typeof value === "boolean" && type !== "boolean")) return undefined;
  // Such a number was rounded on its way here.
  if (type !== "real" && typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) return undefined;

  const text = String(value).trim();
  if (format === "hex") return /^[\da-f]*$/i.test(text) && text.length % 2 === 0 ? text.toUpperCase() : undefined;
  if (type === "text") return String(value);
  if (type === "boolean") return TRUTHS.get(text.toLowerCase());
  if (type === "integer") return /^[-+]?\d{1,1000}$/.test(text) ? String(BigInt(text)) : undefined;
  if (type === "real") return DECIMAL.test(text) && Number.isFinite(Number(text)) ? text : undefined;
  // Nobody can tell which day 03/04/2026 is, so the year must come first.
  const iso = /^\d{4}-/.test(text) ? readDate(text, "dmy")?.iso : undefined;
  if (!iso || iso.length === 10) return iso && (type === "date" ? iso : `${iso}T00:00:00`);
  return type === "datetime" && inUtc(iso) ? iso : undefined;
}

/** A form can give a list or an object only as text. That also keeps every digit of its numbers. */
function isDocument(value: unknown): value is string {
  try {
    return typeof value === "string" && /^\s*[[{]/.test(value) && Boolean(JSON.parse(value));
  } catch {
    return false;
  }
}

/** A time's parts, each empty when it has none. */
export function timeParts(text: string): { seconds: string; fraction: string; zone: string } {
  const [, seconds = "", fraction = "", zone = ""] = /^(.{11}[\d:]*)(?:\.(\d+))?\s*(.*)$/s.exec(text) ?? [];
  return { seconds, fraction, zone };
}

/** The same instant with Z for its zone, and every digit of its fraction. A time that names no zone stays as it is. */
export function inUtc(iso: string): string | undefined {
  const { seconds, fraction, zone } = timeParts(iso);
  const instant = zone ? new Date(seconds + zone).toJSON() : undefined;
  return zone ? instant?.replace(".000", fraction && `.${fraction}`) : iso;
}
