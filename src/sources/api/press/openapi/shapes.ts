import type { JsonSchema } from "../../../../contract/json-schema.ts";
import { type Document, isNode, listOf, type Node, textOf, textsOf } from "./document.ts";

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
export const ANY: Shape = { types: [], description: "", required: [], items: () => ANY, fields: () => NO_FIELDS };
const TYPES: readonly unknown[] = ["string", "integer", "number", "boolean", "array", "object"];
const MOST_NESTING = 64;

export const is = (shape: Shape, type: Type): boolean => shape.types.includes(type);
export const isScalar = (shape: Shape): boolean => !is(shape, "object") && !is(shape, "array");

/** Gives the shape of any schema of one document. The same schema gives the same object. */
export function shapeReader(document: Document): (schema: unknown) => Shape {
  const known = new Map<Node, Shape>();
  let nesting = 0;

  function shapeOf(schema: unknown): Shape {
    if (!isNode(schema) || nesting > MOST_NESTING) return ANY;
    let shape = known.get(schema);
    if (shape) return shape;
    // A schema that is made of itself adds nothing to itself.
    known.set(schema, ANY);
    nesting++;
    shape = typeof schema.$ref === "string" ? referred(schema, schema.$ref) : composed(schema);
    nesting--;
    known.set(schema, shape);
    return shape;
  }

  function referred(schema: Node, ref: string): Shape {
    const shape = shapeOf(document.target(ref));
    if (shape !== ANY) shape.name ??= ref.slice(ref.lastIndexOf("/") + 1);
    return schema.description || schema.nullable || schema.properties ? allOf([plain(schema), shape]) : shape;
  }

  function composed(schema: Node): Shape {
    // Converters write the older tuple form, which means a choice, as `items` with no type.
    if (!schema.type && isNode(schema.items) && schema.items.anyOf) return shapeOf(schema.items);
    const choices = schema.oneOf ?? schema.anyOf;
    if (!choices && !schema.allOf) return plain(schema);
    const options = listOf(choices).filter((option) => !isNode(option) || option.type !== "null");
    const own = plain(schema);
    if (options.length < listOf(choices).length) own.nullable = true;
    return allOf([own, ...listOf(schema.allOf).map(shapeOf), anyOf(options.map(shapeOf))]);
  }

  function plain(schema: Node): Shape {
    const { type, properties, items } = schema;
    const declared = Array.isArray(type) ? type : [type ?? (properties ? "object" : items && "array")];
    const values = schema.const === undefined ? listOf(schema.enum) : [schema.const];
    return {
      name: undefined,
      types: declared.filter((each): each is Type => TYPES.includes(each)),
      format: textOf(schema.format) || undefined,
      description: textOf(schema.description),
      enum: values.length > 0 ? values : undefined,
      default: schema.default ?? undefined,
      nullable: schema.nullable === true || declared.includes("null") || undefined,
      readOnly: schema.readOnly === true || undefined,
      minimum: typeof schema.minimum === "number" ? schema.minimum : undefined,
      maximum: typeof schema.maximum === "number" ? schema.maximum : undefined,
      required: schema.required ? textsOf(schema.required) : ANY.required,
      items: items ? () => shapeOf(items) : ANY.items,
      fields: isNode(properties)
        ? once(() => new Map(Object.keys(properties).map((name) => [name, shapeOf(properties[name])])))
        : ANY.fields,
    };
  }

  return shapeOf;
}

function allOf(all: Shape[]): Shape {
  const parts = [...new Set(all)].filter((part) => part !== ANY);
  if (parts.length < 2) return parts[0] ?? ANY;
  const first = <K extends keyof Shape>(key: K): Shape[K] | undefined =>
    parts.find((part) => part[key] !== undefined)?.[key];
  return {
    name: first("name"),
    types: parts.find((part) => part.types.length > 0)?.types ?? [],
    format: first("format"),
    description: parts.find((part) => part.description)?.description ?? "",
    enum: first("enum"),
    default: first("default"),
    nullable: first("nullable"),
    readOnly: first("readOnly"),
    minimum: first("minimum"),
    maximum: first("maximum"),
    required: [...new Set(parts.flatMap((part) => part.required))],
    ...joined(parts, allOf),
  };
}

/** It has the fields of every option, and demands only what they all demand. */
function anyOf(all: Shape[]): Shape {
  const options = [...new Set(all)];
  const [head = ANY] = options;
  if (options.length < 2) return head;
  return {
    ...ANY,
    types: options.every((each) => each.types.length > 0) ? [...new Set(options.flatMap((each) => each.types))] : [],
    format: options.every((each) => each.format === head.format) ? head.format : undefined,
    description: options.every(isScalar) ? head.description : "",
    enum: options.every((each) => each.enum) ? [...new Set(options.flatMap((each) => each.enum))] : undefined,
    nullable: options.some((each) => each.nullable) || undefined,
    required: head.required.filter((name) => options.every((each) => each.required.includes(name))),
    ...joined(options, anyOf),
  };
}

function joined(parts: Shape[], join: (shapes: Shape[]) => Shape): Pick<Shape, "items" | "fields"> {
  const lists = parts.filter((part) => part.items !== ANY.items);
  const objects = parts.filter((part) => part.fields !== ANY.fields);
  const fields = (): Fields => {
    const found = new Map<string, Shape[]>();
    for (const part of objects) {
      for (const [name, field] of part.fields()) found.get(name)?.push(field) ?? found.set(name, [field]);
    }
    return new Map([...found].map(([name, shapes]) => [name, join(shapes)]));
  };
  return {
    items: lists.length > 1 ? once(() => join(lists.map((part) => part.items()))) : (lists[0] ?? ANY).items,
    fields: objects.length > 1 ? once(fields) : (objects[0] ?? ANY).fields,
  };
}

function once<T>(work: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= work());
}

/** Remembers what was worked out for an object, for as long as the object lives. */
export function remembered<K extends object, V>(work: (key: K) => V): (key: K) => V {
  const known = new WeakMap<K, V>();
  return (key) => {
    if (!known.has(key)) known.set(key, work(key));
    return known.get(key) as V;
  };
}
