import {
  type GraphQLArgument,
  type GraphQLInputField,
  type GraphQLInputType,
  getNamedType,
  getNullableType,
  isEnumType,
  isInputObjectType,
  isListType,
  isNonNullType,
} from "graphql";
import type { JsonSchema } from "../../../../contract/json-schema.ts";
import type { Incremental } from "../../../../contract/profile.ts";
import type { Args } from "../../../../contract/read.ts";
import type { Column } from "../../../../contract/source.ts";
import { snakeCase } from "../../../../mirror/names.ts";
import { everyState, STATE } from "../openapi/widening.ts";
import { plainText } from "../openapi/words.ts";
import { scalarType } from "./selection.ts";

type Input = GraphQLArgument | GraphQLInputField;

/** Filters refer to each other without end, so an argument is spelt out to the depth that stays within this. */
const MOST_PROPERTIES = 150;
const DEEPEST = 3;

export const isRequired = (input: Input): boolean => isNonNullType(input.type) && input.defaultValue === undefined;

export const firstLine = (text: string | null | undefined): string | undefined =>
  plainText(text ?? "", 200) || undefined;

function fieldsOf(type: GraphQLInputType): GraphQLInputField[] {
  const named = getNamedType(type);
  return isInputObjectType(named) ? Object.values(named.getFields()) : [];
}

export function schemaOf(argument: GraphQLArgument): JsonSchema {
  let depth = 1;
  for (let level = fieldsOf(argument.type); depth < DEEPEST; depth++) {
    level = level.flatMap(({ type }) => fieldsOf(type));
    if (level.length > MOST_PROPERTIES) break;
  }
  return described(argument, depth);
}

function described(input: Input, depth: number): JsonSchema {
  const nullable = !isNonNullType(input.type) || undefined;
  return {
    ...typed(input.type, depth),
    nullable,
    description: firstLine(input.description),
    default: input.defaultValue,
  };
}

function typed(wrapped: GraphQLInputType, depth: number): JsonSchema {
  const type = getNullableType(wrapped);
  if (isListType(type)) return { type: "array", items: typed(type.ofType, depth) };
  if (isEnumType(type)) return { type: "string", enum: type.getValues().map(({ name }) => name) };
  if (isInputObjectType(type)) {
    if (depth === 0) return { type: "object" };
    const fields = fieldsOf(type);
    return {
      type: "object",
      properties: Object.fromEntries(fields.map((field) => [field.name, described(field, depth - 1)])),
      required: fields.filter(isRequired).map(({ name }) => name),
    };
  }
  const { name } = getNamedType(type);
  const known = BUILT_IN.get(name);
  // Any JSON may stand for a custom scalar, and an ID is text or a number.
  return known ? { type: known } : { format: name };
}

const BUILT_IN = new Map<string, JsonSchema["type"]>([
  ["String", "string"],
  ["Int", "integer"],
  ["Float", "number"],
  ["Boolean", "boolean"],
]);

const CHANGED = "(last_)?(updated|modified|changed)(_at|_on|_time|_date)?";
const CHANGED_FIELD = new RegExp(`^${CHANGED}$`);
/** Over the way to an argument, in snake case: `since`, `filter_updated_at_gte`, `where_updated_at_gte`. */
const SINCE = new RegExp(`^((filters?|filter_by|where)_)?(since|${CHANGED}_(gte|ge|since|gt|after|from|min))$`);

/** Only for rows that say when they changed: without that, `since` more likely means when they were made. */
export function incrementalOf(args: readonly Input[], columns: readonly Column[]): Incremental | undefined {
  const field = columns.find(({ name }) => CHANGED_FIELD.test(snakeCase(name)))?.name;
  if (!field) return undefined;
  const found = [...waysTo(args, [])].filter(({ way }) => SINCE.test(snakeCase(way.join(" "))));
  // `gt` would miss a row that changed in the very instant of the watermark.
  for (const { way, type } of found.sort(
    (a, b) => Number(/gt$/i.test(a.way.join())) - Number(/gt$/i.test(b.way.join())),
  )) {
    const format = type === "String" ? "datetime" : scalarType(type);
    if (format === "datetime" || format === "date") return { type: "since", param: way.join("."), format, field };
  }
  return undefined;
}

function* waysTo(inputs: readonly Input[], before: string[]): Generator<{ way: string[]; type: string }> {
  for (const { name, type } of inputs) {
    if (isListType(getNullableType(type))) continue;
    const way = [...before, name];
    const fields = fieldsOf(type);
    if (fields.length === 0) yield { way, type: getNamedType(type).name };
    else if (before.length === 0 || (before.length === 1 && CHANGED_FIELD.test(snakeCase(name)))) {
      if (!fields.some(isRequired)) yield* waysTo(fields, way);
    }
  }
}

const HIDDEN = /^(include|with|show)_(archived|closed|completed|disabled|inactive|hidden|cancell?ed)$/;

/** What makes a list show the rows that it hides by default. */
export function wideningOf(args: readonly GraphQLArgument[]): Args {
  const wide: Args = {};
  for (const { name, type, defaultValue } of args) {
    const plain = getNullableType(type);
    if (String(plain) === "Boolean" && HIDDEN.test(snakeCase(name))) wide[name] = true;
    const named = getNamedType(type);
    const offered = isEnumType(named) ? named.getValues().map((value) => value.name) : [];
    const every = STATE.test(name) ? everyState(offered, defaultValue, isListType(plain)) : undefined;
    if (every !== undefined) wide[name] = every;
  }
  return wide;
}
