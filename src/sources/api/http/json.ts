import { quoteLargeIntegers } from "../../../contract/exact-json.ts";
import { isRow } from "../../../contract/is-row.ts";
import type { JsonSchema } from "../../../contract/json-schema.ts";
import type { Row } from "../../../contract/read.ts";

export const isNothing = (value: unknown): value is null | undefined => value === null || value === undefined;

/** A property of the object itself: `constructor` is a name like any other. */
export const own = <T>(object: Record<string, T> | undefined, name: string): T | undefined =>
  object && Object.hasOwn(object, name) ? object[name] : undefined;

/** Looking through the parsed value is far cheaper than searching its text. */
function holdsRounded(value: unknown): boolean {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER;
  if (typeof value !== "object" || value === null) return false;
  if (Array.isArray(value)) return value.some(holdsRounded);
  for (const name in value) if (holdsRounded((value as Row)[name])) return true;
  return false;
}

/** Undefined when the text is not JSON. An integer beyond 2^53 becomes a string of digits. */
export function parseExactly(text: string): unknown {
  try {
    const value = JSON.parse(text);
    return holdsRounded(value) ? JSON.parse(quoteLargeIntegers(text)) : value;
  } catch {
    return undefined;
  }
}

const SPELLINGS = { integer: /^-?(0|[1-9]\d*)$/, number: /^-?(0|[1-9]\d*)(\.\d+)?$/, boolean: /^(true|false)$/ };

/** The way back: text that spells a number or a truth value goes out as one where the schema asks for that. */
export function writeExactly(value: unknown, schema: JsonSchema | undefined): string {
  if (typeof value === "string" && own(SPELLINGS, schema?.type ?? "")?.test(value)) return value;
  if (Array.isArray(value)) return `[${value.map((item) => writeExactly(item, schema?.items))}]`;
  if (!isRow(value)) return JSON.stringify(value ?? null);
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([name, member]) => `${JSON.stringify(name)}:${writeExactly(member, own(schema?.properties, name))}`);
  return `{${members}}`;
}
