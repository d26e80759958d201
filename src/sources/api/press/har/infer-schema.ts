import { isRow } from "../../../../contract/is-row.ts";
import type { JsonSchema } from "../../../../contract/json-schema.ts";

const DEEPEST = 8;
const MOST_SAMPLES = 500;
const FORMATS: [format: string, pattern: RegExp][] = [
  ["date-time", /^\d{4}-\d\d-\d\dT\d\d:\d\d/],
  ["date", /^\d{4}-\d\d-\d\d$/],
  ["uri", /^https?:\/\//],
];

/** The types that all the samples share. It holds none of their values, and only the keys that `keep` allows. */
export function inferSchema(samples: readonly unknown[], keep: (key: string) => boolean, depth = 0): JsonSchema {
  const values = samples.filter((sample) => sample !== null && sample !== undefined).slice(0, MOST_SAMPLES);
  if (values.length === 0 || depth > DEEPEST) return {};
  if (values.every(Array.isArray)) {
    const items = values.flatMap((list) => list.slice(0, MOST_SAMPLES));
    // An empty list is far likelier to hold records than bare values.
    return { type: "array", items: items.length > 0 ? inferSchema(items, keep, depth + 1) : { type: "object" } };
  }
  if (values.every(isRow)) {
    if (values.some(isMap)) return { type: "object" };
    const keys = [...new Set(values.flatMap(Object.keys))].filter(keep).slice(0, MOST_SAMPLES);
    const under = (key: string): unknown[] => values.map((value) => (Object.hasOwn(value, key) ? value[key] : null));
    const properties = keys.map((key) => [key, inferSchema(under(key), keep, depth + 1)]);
    return { type: "object", properties: Object.fromEntries(properties) };
  }
  if (values.every((value) => typeof value === "string")) {
    return { type: "string", format: FORMATS.find(([, pattern]) => values.every((text) => pattern.test(text)))?.[0] };
  }
  if (values.every(Number.isInteger)) return { type: "integer" };
  if (values.every((value) => typeof value === "number")) return { type: "number" };
  return values.every((value) => typeof value === "boolean") ? { type: "boolean" } : {};
}

/** Records of one shape under several keys: those keys are data, such as people's names. */
function isMap(value: Record<string, unknown>): boolean {
  const members = Object.values(value);
  return (
    members.length > 1 && members.every(isRow) && new Set(members.map((each) => Object.keys(each).join())).size === 1
  );
}

/** The value that a parameter's text stands for. */
export function typedValue(text: string): unknown {
  if (/^(0|-?[1-9]\d{0,14})$/.test(text)) return Number(text);
  return text === "true" || text === "false" ? text === "true" : text;
}
