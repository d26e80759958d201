import type { JsonSchema } from "../../../../contract/json-schema.ts";
import { ANY, is, remembered, type Shape } from "./shapes.ts";
import { plainText } from "./words.ts";

const MOST_LEVELS = 4;
const MOST_FIELDS = 120;
const MOST_VALUES = 60;
/** Letters of description, by level. Deeper fields have none. */
const DESCRIPTION = [160, 120, 60];

/**
 * A small schema for an argument. It keeps every field of the first level, and as many more whole levels as fit.
 * What it leaves out only makes it allow more.
 */
export const prune = remembered((shape: Shape): JsonSchema => {
  let [levels, count, level] = [0, 0, [shape]];
  for (; levels < MOST_LEVELS && level.length > 0; levels++) {
    const fields = level.map((each) => (is(each, "array") ? each.items() : each).fields());
    count += fields.reduce((sum, each) => sum + each.size, 0);
    if (levels > 0 && count > MOST_FIELDS) break;
    level = fields.flatMap((each) => [...each.values()]);
  }
  return cut(shape, 0, levels);
});

export const describe = (text: string, level = 0): string | undefined =>
  (text && level < DESCRIPTION.length && plainText(text, DESCRIPTION[level] ?? 0)) || undefined;

function cut(shape: Shape, level: number, levels: number, isItem = false): JsonSchema {
  const schema: JsonSchema = {};
  const description = isItem ? undefined : describe(shape.description, level);
  if (shape.types.length === 1) schema.type = shape.types[0];
  if (shape.format) schema.format = shape.format;
  if (description) schema.description = description;
  if (shape.enum && shape.enum.length <= MOST_VALUES && shape.enum.every(isPlain)) schema.enum = shape.enum;
  if (shape.default !== undefined && isPlain(shape.default)) schema.default = shape.default;
  if (shape.nullable) schema.nullable = true;
  if (!isItem && shape.items() !== ANY) schema.items = cut(shape.items(), level, levels, true);
  if (level >= levels) return schema;

  const fields = [...shape.fields()].filter(([, field]) => !field.readOnly);
  if (fields.length === 0) return schema;
  schema.properties = Object.fromEntries(fields.map(([name, field]) => [name, cut(field, level + 1, levels)]));
  const required = shape.required.filter((name) => fields.some(([field]) => field === name));
  if (required.length > 0) schema.required = required;
  return schema;
}

const isSimple = (value: unknown): boolean => typeof value !== "object" || value === null;
/** YAML's aliases can make an object that holds itself, which JSON cannot store. */
export const isPlain = (value: unknown): boolean => (Array.isArray(value) ? value.every(isSimple) : isSimple(value));
