import { quoteLargeIntegers } from "../../../contract/exact-json.ts";
import type { JsonSchema } from "../../../contract/json-schema.ts";
import type { Row } from "../../../contract/read.ts";

export const isRow = (value: unknown): value is Row =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const isNothing = (value: unknown): value is null | undefined => value === null || value === undefined;

/** A property of the object itself: `constructor` is a name like any other. */
export const own = <T>(object: Record<string, T> | undefined, name: string): T | undefined =>
  object && Object.hasOwn(object, name) ? object[name] : undefined;

/** Long runs of digits are mostly inside ids and fractions, which need no rewriting. */
const LONG_INTEGER = /\d{16}(?<=(?:^|[\s:,[])-?\d{16})\d*(?:$|[\s,\]}])/;

/** Undefined when the text is not JSON. An integer beyond 2^53 becomes a string of digits. */
export function parseExactly(text: string): unknown {
  try {
    return JSON.parse(LONG_INTEGER.test(text) ? quoteLargeIntegers(text) : text);
  } catch {
    return undefined;
  }
}

/** The way back: a string of digits goes out as a number where the schema asks for one. */
export function writeExactly(value: unknown, schema: JsonSchema | undefined): string {
  const numeric = schema?.type === "integer" || schema?.type === "number";
  if (numeric && typeof value === "string" && /^-?(0|[1-9]\d*)$/.test(value)) return value;
  if (Array.isArray(value)) return `[${value.map((item) => writeExactly(item, schema?.items))}]`;
  if (!isRow(value)) return JSON.stringify(value ?? null);
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([name, member]) => `${JSON.stringify(name)}:${writeExactly(member, own(schema?.properties, name))}`);
  return `{${members}}`;
}
