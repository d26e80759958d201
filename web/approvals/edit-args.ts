import { quoteLargeIntegers } from "../../src/contract/exact-json.ts";
import { isRow } from "../../src/contract/is-row.ts";
import type { Args, Row } from "../../src/contract/read.ts";

/** One value among the arguments. Text is edited as it stands, and any other value as JSON. */
export type Field = { path: string[]; name: string; isText: boolean; text: string };

/** Throws for what is not JSON. An integer beyond 2^53 becomes a string, which is how it travels. */
function parseExact(text: string, what: string): unknown {
  const finite = (_: string, value: unknown): unknown => {
    if (typeof value === "number" && !Number.isFinite(value)) throw new Error("A number is too large.");
    return value;
  };
  try {
    return JSON.parse(quoteLargeIntegers(text), finite);
  } catch (error) {
    throw new Error(`${what} is not valid JSON. ${(error as Error).message}`);
  }
}

export function parseArgs(text: string): Args {
  const args = parseExact(text, "This");
  if (!isRow(args)) throw new Error("The arguments must be a JSON object, in braces.");
  return args;
}

/** Where the arguments hold the fields that a write sets. A row's key says which row, so it is left to the JSON. */
export function fieldsOf(args: Row, names: string[], path: string[] = []): Field[] {
  return Object.entries(args).flatMap(([name, value]): Field[] => {
    const at = [...path, name];
    const wraps = path.length === 0 && isRow(value) && ["key", "values", "body"].includes(name);
    if (wraps && name === "key") return [];
    if (wraps || !names.includes(name)) return isRow(value) ? fieldsOf(value, names, at) : [];
    const isText = typeof value === "string";
    return [{ path: at, name, isText, text: isText ? value : JSON.stringify(value) }];
  });
}

const put = (holder: unknown, [name, ...rest]: string[], value: unknown): unknown =>
  name === undefined ? value : { ...(holder as Row), [name]: put((holder as Row)[name], rest, value) };

export const withFields = (args: Args, fields: Field[]): Args =>
  fields.reduce(
    (all, { path, name, isText, text }) => put(all, path, isText ? text : parseExact(text, name)) as Args,
    args,
  );
