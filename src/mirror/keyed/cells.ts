import type { ColumnType } from "../../contract/source.ts";
import { Unreadable } from "../incoming.ts";
import type { Stored } from "../typing/convert.ts";
import { readDate } from "../typing/dates.ts";
import { ISO_DAY, PLAIN_DECIMAL, PLAIN_INTEGER } from "../typing/evidence.ts";
import { fitsInteger } from "../typing/numbers.ts";

const IN_UTC = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z$/;

/** An API's "" says "no value" in any column but one of text. */
export const isBlank = (value: unknown): boolean => value === null || value === undefined || value === "";

/** `JSON.parse` reads deeper than `JSON.stringify` can write. */
export function asJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new Unreadable("too_large", "it has a value that is nested too deeply.", "Leave the table out of the sync.");
  }
}

/** The same for `7` and `"7"`, which sources and callers give interchangeably. */
export const asText = (value: unknown): string => (typeof value === "object" ? asJson(value) : String(value));

/** The stored form of a JSON value, or undefined when a column of this type cannot hold it. Text holds anything. */
export function toCell(value: unknown, type: ColumnType): Stored | undefined {
  if (value === null || value === undefined) return null;
  if (type === "text") return asText(value);
  if (typeof value === "string") return value === "" ? null : readString(value, type);
  if (typeof value === "object") return type === "json" ? asJson(value) : undefined;
  if (typeof value === "boolean") return type === "boolean" ? Number(value) : undefined;
  return type === "real" || (type === "integer" && Number.isSafeInteger(value)) ? (value as number) : undefined;
}

/** Whether a value is of this type, and not merely storable as it. */
export const isOfType = (value: unknown, type: ColumnType): boolean =>
  type === "text" ? isBlank(value) || typeof value === "string" : toCell(value, type) !== undefined;

function readString(text: string, type: ColumnType): Stored | undefined {
  switch (type) {
    case "integer":
      return /^(?:0|-?[1-9]\d{0,18})$/.test(text) && fitsInteger(BigInt(text)) ? BigInt(text) : undefined;
    case "real":
      return PLAIN_INTEGER.test(text) || (text.length < 17 && PLAIN_DECIMAL.test(text)) ? Number(text) : undefined;
    case "date":
      return ISO_DAY.test(text) ? text : undefined;
    case "datetime":
      return IN_UTC.test(text) ? text : readMoment(text);
    default:
      return undefined;
  }
}

/** Spelled as a file's are, except that an offset is applied: text in several offsets would sort wrongly. */
function readMoment(text: string): string | undefined {
  const iso = /^\d{4}-\d\d-\d\d/.test(text) ? readDate(text, "dmy")?.iso : undefined;
  if (iso?.length === 10) return `${iso}T00:00:00`;
  const [, clock, fraction = "", offset] = /^(.{19})(\.\d+)?([-+].{5})$/.exec(iso ?? "") ?? [];
  if (!offset) return iso;
  const utc = new Date(clock + offset).toJSON();
  return utc?.length === 24 ? `${utc.slice(0, 19)}${fraction}Z` : undefined;
}
