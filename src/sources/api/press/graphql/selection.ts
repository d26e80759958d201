import {
  type GraphQLCompositeType,
  type GraphQLField,
  type GraphQLOutputType,
  type GraphQLSchema,
  getNamedType,
  getNullableType,
  isAbstractType,
  isLeafType,
  isListType,
  isRequiredArgument,
  isUnionType,
} from "graphql";
import type { Column, ColumnType } from "../../../../contract/source.ts";

export type Field = GraphQLField<unknown, unknown>;
/** The text between a field's braces, and the columns that it gives. */
export type Selection = { text: string; columns: Column[] };

/** Servers price a query by its size, so a row has at most this many values, nested ones included. */
const MOST_VALUES = 200;
/** An object with no id and no more fields than this, such as a sum of money, is taken whole. */
const SMALL = 8;
const NAME_LIKE = /^(id|name|title|login|username|displayName|nameWithOwner|key|identifier|number|slug|code)$/;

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
  const budget = { left: MOST_VALUES };
  const members = isAbstractType(row) ? schema.getPossibleTypes(row).length : 1;
  // With many members, the first few would spend it all and leave the rest without an id.
  return select(schema, row, members > SMALL ? "names" : "row", budget);
}

function select(
  schema: GraphQLSchema,
  type: GraphQLCompositeType,
  extent: "row" | "names",
  budget: { left: number },
): Selection {
  const columns = new Map<string, Column>();
  /** Fields of one name in different fragments must have one type, or the document is invalid. */
  const types = new Map<string, string>();
  const parts: string[] = [];

  function take(fields: Field[]): string[] {
    return fields.flatMap((field) => {
      const { name } = field;
      if ((types.get(name) ?? String(field.type)) !== String(field.type)) return [];
      if (budget.left <= 0 && name !== "id") return [];
      const inner = isLeaf(field) ? undefined : select(schema, compositeOf(field), "names", budget).text;
      if (inner === "") return [];
      budget.left--;
      types.set(name, String(field.type));
      columns.set(name, { name, type: columnType(field.type) });
      return [inner ? `${name} { ${inner} }` : name];
    });
  }

  const own = take(wanted(type, extent));
  if (isAbstractType(type)) {
    parts.push("__typename");
    columns.set("__typename", { name: "__typename", type: "text" });
  }
  parts.push(...own);
  const members = isAbstractType(type) ? schema.getPossibleTypes(type) : [];
  const shared = new Set(types.keys());
  for (const member of members.slice(0, MOST_VALUES)) {
    // An interface that has an id needs no more, and a reference to a wide union says only what it is.
    if (extent === "names" && (shared.has("id") || (members.length > SMALL && budget.left < MOST_VALUES / 2))) break;
    const more = take(wanted(member, extent).filter(({ name }) => !shared.has(name)));
    if (more.length > 0) parts.push(`... on ${member.name} { ${more.join(" ")} }`);
  }
  return { text: parts.join(" "), columns: [...columns.values()] };
}

export const compositeOf = (field: Field): GraphQLCompositeType => getNamedType(field.type) as GraphQLCompositeType;

function isValue(type: GraphQLCompositeType): boolean {
  const fields = plainFields(type);
  return fields.length > 0 && fields.length <= SMALL && !fields.some(({ name }) => /^(id|pageInfo)$/.test(name));
}

/** Plain values come first, so that the budget runs out on references. */
function wanted(type: GraphQLCompositeType, extent: "row" | "names"): Field[] {
  const fields = plainFields(type);
  const leaves = fields.filter(isLeaf);
  if (extent === "names") return isValue(type) ? leaves : leaves.filter(({ name }) => NAME_LIKE.test(name));
  const objects = fields.filter((field) => {
    if (isLeaf(field)) return false;
    const target = compositeOf(field);
    if (plainFields(target).some(({ name }) => name === "pageInfo")) return false;
    return !isList(field.type) || (field.args.length === 0 && isValue(target));
  });
  return [...leaves, ...objects];
}
