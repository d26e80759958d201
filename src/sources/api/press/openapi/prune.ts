import type { JsonSchema } from "../../../../contract/json-schema.ts";
import { ANY, is, type Shape } from "./shapes.ts";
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
export function prune(shape: Shape, description = shape.description): JsonSchema {
  const flat = shape.fields === ANY.fields && shape.items === ANY.items;
  return cut(shape, description, 0, flat ? 0 : levelsOf(shape));
}

function levelsOf(shape: Shape): number {
  let level = [shape];
  for (let levels = 0, count = 0; levels < MOST_LEVELS; levels++) {
    const next: Shape[] = [];
    for (const each of level) {
      const fields = (is(each, "array") ? each.items() : each).fields();
      count += fields.size;
      if (levels > 0 && count > MOST_FIELDS) return levels;
      if (fields.size > 0) for (const field of fields.values()) next.push(field);
    }
    level = next;
  }
  return MOST_LEVELS;
}

function cut(shape: Shape, text: string, level: number, levels: number, isItem = false): JsonSchema {
  const schema: JsonSchema = {};
  const letters = DESCRIPTION[level];
  if (shape.types.length === 1) schema.type = shape.types[0];
  if (shape.format) schema.format = shape.format;
  if (text && letters) schema.description = plainText(text, letters);
  if (shape.enum && shape.enum.length <= MOST_VALUES) schema.enum = shape.enum;
  if (shape.default !== undefined) schema.default = shape.default;
  if (shape.nullable) schema.nullable = true;
  if (!isItem && shape.items() !== ANY) schema.items = cut(shape.items(), "", level, levels, true);
  if (level >= levels || shape.fields().size === 0) return schema;

  // With no prototype, `__proto__` is a name like any other.
  const properties: Record<string, JsonSchema> = Object.create(null);
  shape.fields().forEach((field, name) => {
    if (!field.readOnly) properties[name] = cut(field, field.description, level + 1, levels);
  });
  schema.properties = properties;
  const required = shape.required.filter((name) => name in properties);
  if (required.length > 0) schema.required = required;
  return schema;
}
