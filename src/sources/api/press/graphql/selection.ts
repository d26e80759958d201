import {
  type GraphQLCompositeType,
  type GraphQLField,
  type GraphQLOutputType,
  type GraphQLSchema,
  getNamedType,
  getNullableType,
  isAbstractType,
  isInterfaceType,
  isLeafType,
  isListType,
  isRequiredArgument,
  isUnionType,
} from "graphql";
import type { Column, ColumnType } from "../../../../contract/source.ts";

export type Field = GraphQLField<unknown, unknown>;
/** The text between a field's braces, and the columns that it gives. */
export type Selection = { text: string; columns: Column[] };

/** Servers price a query by its size, so a row has about this many values at most, nested ones included. */
const MOST_VALUES = 200;
/** An object with no id and no more fields than this, such as a sum of money, is taken whole. */
const SMALL = 8;
const NAME_LIKE = /^(id|name|title|login|username|displayName|nameWithOwner|key|identifier|number|slug|code)$/;
/** Nobody asked for these to be copied into a mirror or shown to a model. */
const SECRET = /(token|secret|password|(api|private|access)_?key)$/i;

/** The fields that can be asked for as they are. */
export const plainFields = (type: GraphQLCompositeType): Field[] =>
  isUnionType(type)
    ? []
    : Object.values(type.getFields()).filter(
        (field) => field.deprecationReason == null && !field.args.some(isRequiredArgument),
      );

export const isList = (type: GraphQLOutputType): boolean => isListType(getNullableType(type));
export const isLeaf = (field: Field): boolean => isLeafType(getNamedType(field.type));

export function columnType(type: GraphQLOutputType): ColumnType {
  const named = getNamedType(type);
  if (isList(type) || !isLeafType(named)) return "json";
  return "getValues" in named ? "text" : scalarType(named.name);
}

/** A custom scalar says what it holds only by its name. */
export function scalarType(name: string): ColumnType {
  if (/^(Int|Long|BigInt|bigint|smallint|(Positive|NonNegative|Unsigned)Int)$/.test(name)) return "integer";
  if (/^(Float|float8)$/.test(name)) return "real";
  if (name === "Boolean") return "boolean";
  if (/datetime|timestamptz|^instant$|^time$/i.test(name)) return "datetime";
  if (/date$/i.test(name)) return "date";
  return /json/i.test(name) ? "json" : "text";
}

/** A row's own values, and just enough of each object that it points at to name it and join on it. */
export function selectRow(schema: GraphQLSchema, row: GraphQLCompositeType): Selection {
  const columns = new Map<string, Column>();
  /** Fields of one name in different fragments must have one type, so one that differs takes an alias. */
  const types = new Map<string, string>();
  let left = MOST_VALUES;

  function take(owner: GraphQLCompositeType, skipped: ReadonlySet<string>, share: number): string {
    const floor = left - share;
    const parts = wanted(owner).flatMap((field) => {
      if (skipped.has(field.name) || (left <= floor && field.name !== "id")) return [];
      const inner = isLeaf(field) ? undefined : reference(schema, compositeOf(field));
      if (inner?.length === 0) return [];
      const clashes = (types.get(field.name) ?? String(field.type)) !== String(field.type);
      const name = clashes ? `${field.name}_${owner.name}` : field.name;
      left -= inner?.length ?? 1;
      types.set(name, String(field.type));
      columns.set(name, { name, type: columnType(field.type) });
      return [nest(clashes ? `${name}: ${field.name}` : name, inner?.join(" "))];
    });
    return parts.join(" ");
  }

  const parts = [take(row, new Set(), left)];
  const members = isAbstractType(row) ? schema.getPossibleTypes(row).slice(0, MOST_VALUES) : [];
  const shared = new Set(types.keys());
  for (const [at, member] of members.entries()) {
    const own = take(member, shared, left / (members.length - at));
    if (own) parts.push(nest(`... on ${member.name}`, own));
  }
  if (isAbstractType(row) || columns.size === 0) {
    parts.unshift("__typename");
    columns.set("__typename", { name: "__typename", type: "text" });
  }
  return { text: parts.filter(Boolean).join(" "), columns: [...columns.values()] };
}

export const nest = (outer: string, inner: string | undefined): string => (inner ? `${outer} { ${inner} }` : outer);

function reference(schema: GraphQLSchema, type: GraphQLCompositeType): string[] {
  const whole = isValue(type) && !isAbstractType(type);
  const names = leavesOf(type)
    .map(({ name }) => name)
    .filter((name) => whole || NAME_LIKE.test(name));
  if (!isAbstractType(type)) return names;
  if (names.includes("id")) return ["__typename", ...names];
  // One interface, such as Node, usually gives all the members their id.
  const members = schema.getPossibleTypes(type);
  const owners = [...members.flatMap((member) => member.getInterfaces()), ...members];
  const idOf = (owner: GraphQLCompositeType) =>
    leavesOf(owner)
      .find(({ name }) => name === "id")
      ?.type.toString();
  const id = owners.map(idOf).find(Boolean);
  const fitting = [...new Set(owners)].filter((owner) => id && idOf(owner) === id);
  const wide = fitting
    .filter(isInterfaceType)
    .sort((a, b) => schema.getPossibleTypes(b).length - schema.getPossibleTypes(a).length);
  const fragments = (wide[0] ? [wide[0]] : fitting.slice(0, SMALL)).map(({ name }) => `... on ${name} { id }`);
  return ["__typename", ...names, ...fragments];
}

export const compositeOf = (field: Field): GraphQLCompositeType => getNamedType(field.type) as GraphQLCompositeType;

function isValue(type: GraphQLCompositeType): boolean {
  const fields = plainFields(type);
  return fields.length > 0 && fields.length <= SMALL && !fields.some(({ name }) => /^(id|pageInfo)$/.test(name));
}

const leavesOf = (type: GraphQLCompositeType): Field[] =>
  plainFields(type).filter((field) => isLeaf(field) && !(SECRET.test(field.name) && columnType(field.type) === "text"));

/** Names come first and references last, which is the order in which they can least be spared. */
function wanted(type: GraphQLCompositeType): Field[] {
  const leaves = leavesOf(type).sort((a, b) => Number(NAME_LIKE.test(b.name)) - Number(NAME_LIKE.test(a.name)));
  const objects = plainFields(type).filter((field) => {
    if (isLeaf(field)) return false;
    const target = compositeOf(field);
    if (plainFields(target).some(({ name }) => name === "pageInfo")) return false;
    return !isList(field.type) || (field.args.length === 0 && isValue(target));
  });
  return [...leaves, ...objects];
}
