import type { JsonSchema } from "../../../../contract/json-schema.ts";
import { type Document, isNode, isSimple, listOf, type Node, textOf, textsOf } from "./document.ts";

/** A schema with its references, `allOf`, `oneOf` and `anyOf` worked out. Its parts are worked out when asked for. */
export type Shape = {
  /** Its name among the description's schemas. */
  name?: string;
  /** The types that it allows, beside null. Empty when it allows any. */
  types: readonly Type[];
  format?: string;
  description: string;
  enum?: unknown[];
  default?: unknown;
  nullable?: boolean;
  readOnly?: boolean;
  minimum?: number;
  maximum?: number;
  required: readonly string[];
  items: () => Shape;
  fields: () => Fields;
};
export type Fields = ReadonlyMap<string, Shape>;
type Type = NonNullable<JsonSchema["type"]>;

const NO_FIELDS: Fields = new Map();
const NONE: readonly never[] = [];
const [noItems, noFields] = [(): Shape => ANY, (): Fields => NO_FIELDS];

/** Every member is there from the start, so that all shapes have one layout in the engine. */
const blank = (): Shape => ({
  name: undefined,
  types: NONE,
  format: undefined,
  description: "",
  enum: undefined,
  default: undefined,
  nullable: undefined,
  readOnly: undefined,
  minimum: undefined,
  maximum: undefined,
  required: NONE,
  items: noItems,
  fields: noFields,
});

export const ANY = blank();
const TYPES = new Map<unknown, Type[]>(
  (["string", "integer", "number", "boolean", "array", "object"] as const).map((type) => [type, [type]]),
);

const MOST_NESTING = 64;

export const is = (shape: Shape, type: Type): boolean => shape.types.includes(type);
export const isScalar = (shape: Shape): boolean => !is(shape, "object") && !is(shape, "array");

/** Gives the shape of any schema of one document. Every reference to one schema gives the same fields. */
export function shapeReader(document: Document): (schema: unknown) => Shape {
  const shared = new Map<unknown, Shape>();
  let nesting = 0;

  function shapeOf(schema: unknown): Shape {
    if (!isNode(schema)) return ANY;
    const shape = blank();
    let composed = false;
    // Schemas are many and hold few keywords each, so going through those is much faster than asking for each.
    for (const keyword in schema) {
      if (keyword === "$ref" || keyword === "allOf" || keyword === "oneOf" || keyword === "anyOf") composed = true;
      else learn(shape, keyword, schema[keyword]);
    }
    return composed ? compose(schema, shape) : shape;
  }

  function learn(shape: Shape, keyword: string, value: unknown): void {
    if (keyword === "type" && Array.isArray(value)) {
      shape.types = value.filter((type) => TYPES.has(type));
      if (value.includes("null")) shape.nullable = true;
    } else if (keyword === "type") shape.types = TYPES.get(value) ?? shape.types;
    else if (keyword === "description" || keyword === "format") shape[keyword] = textOf(value);
    else if (keyword === "nullable" || keyword === "readOnly") shape[keyword] ||= value === true || undefined;
    else if (keyword === "properties" && isNode(value)) {
      if (shape.types.length === 0) shape.types = ["object"];
      shape.fields = once(() => {
        const fields = new Map<string, Shape>();
        for (const name of Object.keys(value)) fields.set(name, shapeOf(value[name]));
        return fields;
      });
    } else if (keyword === "items") {
      if (shape.types.length === 0) shape.types = ["array"];
      shape.items = once(() => sharedShape(value));
    } else if (keyword === "required") shape.required = textsOf(value);
    else if (keyword === "enum" && listOf(value).length > 0 && listOf(value).every(isSimple))
      shape.enum = listOf(value);
    else if (keyword === "const" && isSimple(value)) shape.enum = [value];
    else if (keyword === "default" && (Array.isArray(value) ? value.every(isSimple) : isSimple(value)))
      shape.default = value ?? undefined;
    else if ((keyword === "minimum" || keyword === "maximum") && typeof value === "number") shape[keyword] = value;
  }

  function compose(schema: Node, own: Shape): Shape {
    const { $ref } = schema;
    if (typeof $ref === "string") {
      const shape = sharedShape(document.target($ref));
      if (shape !== ANY) shape.name ??= $ref.slice($ref.lastIndexOf("/") + 1);
      return own.description || own.nullable || own.fields !== ANY.fields ? allOf([own, shape]) : shape;
    }
    const choices = listOf(schema.oneOf ?? schema.anyOf);
    const options = choices.filter((option) => !isNode(option) || option.type !== "null");
    if (options.length < choices.length) own.nullable = true;
    return allOf([own, ...listOf(schema.allOf).map(sharedShape), anyOf(options.map(sharedShape))]);
  }

  function sharedShape(schema: unknown): Shape {
    const known = shared.get(schema);
    if (known || nesting > MOST_NESTING) return known ?? ANY;
    // A schema that is made of itself adds nothing to itself.
    shared.set(schema, ANY);
    nesting++;
    // Converters write the older tuple form, which means a choice, as `items` with no type.
    const isChoice = isNode(schema) && !schema.type && isNode(schema.items) && schema.items.anyOf;
    const shape = shapeOf(isChoice ? schema.items : schema);
    nesting--;
    shared.set(schema, shape);
    return shape;
  }

  return shapeOf;
}

function allOf(all: Shape[]): Shape {
  const parts = all.filter((part, at) => part !== ANY && all.indexOf(part) === at);
  if (parts.length < 2) return parts[0] ?? ANY;
  const shape = joined(parts, allOf);
  for (const part of parts) {
    shape.name ??= part.name;
    if (shape.types.length === 0) shape.types = part.types;
    shape.format ??= part.format;
    shape.description ||= part.description;
    shape.enum ??= part.enum;
    shape.default ??= part.default;
    shape.nullable ??= part.nullable;
    shape.readOnly ??= part.readOnly;
    shape.minimum ??= part.minimum;
    shape.maximum ??= part.maximum;
    if (part.required.length > 0) shape.required = [...new Set([...shape.required, ...part.required])];
  }
  return shape;
}

/** It has the fields of every option, and demands only what they all demand. */
function anyOf(all: Shape[]): Shape {
  const options = all.length < 2 ? all : [...new Set(all)];
  const head = options[0] ?? ANY;
  if (options.length < 2) return head;
  const shape = joined(options, anyOf);
  if (options.every((each) => each.types.length > 0)) {
    shape.types = options.reduce<Type[]>(
      (types, each) => types.concat(each.types.filter((type) => !types.includes(type))),
      [],
    );
  }
  if (options.every((each) => each.format === head.format)) shape.format = head.format;
  if (options.every(isScalar)) shape.description = head.description;
  if (options.every((each) => each.enum)) shape.enum = [...new Set(options.flatMap((each) => each.enum))];
  if (options.some((each) => each.nullable)) shape.nullable = true;
  shape.required = head.required.filter((name) => options.every((each) => each.required.includes(name)));
  return shape;
}

/** A shape with the items and the fields of all the parts. */
function joined(parts: Shape[], join: (shapes: Shape[]) => Shape): Shape {
  const shape = blank();
  const lists = parts.filter((part) => part.items !== ANY.items);
  const objects = parts.filter((part) => part.fields !== ANY.fields);
  const fields = (): Fields => {
    const found = new Map<string, Shape[]>();
    for (const part of objects) part.fields().forEach((field, name) => void addTo(found, name, field));
    return new Map(Array.from(found, ([name, shapes]) => [name, join(shapes)]));
  };
  shape.items = lists.length > 1 ? once(() => join(lists.map((part) => part.items()))) : (lists[0] ?? ANY).items;
  shape.fields = objects.length > 1 ? once(fields) : (objects[0] ?? ANY).fields;
  return shape;
}

export function addTo<K, V>(groups: Map<K, V[]>, key: K, value: V): void {
  const group = groups.get(key);
  if (group) group.push(value);
  else groups.set(key, [value]);
}

function once<T>(work: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= work());
}

/** Remembers what was worked out for an object, for as long as the object lives. */
export function remembered<K extends object, V>(work: (key: K) => V): (key: K) => V {
  const known = new WeakMap<K, V>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      value = work(key);
      known.set(key, value);
    }
    return value;
  };
}
