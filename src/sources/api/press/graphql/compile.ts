import {
  buildClientSchema,
  buildSchema,
  GraphQLError,
  type GraphQLNamedType,
  type GraphQLSchema,
  getNamedType,
  type IntrospectionQuery,
  isAbstractType,
  isCompositeType,
  isObjectType,
} from "graphql";
import { messageOf } from "../../../../contract/outcome.ts";
import { nameTable, numbered } from "../../../../mirror/names.ts";
import { valueAt } from "../../../remote/path.ts";
import type { Connector, Resource } from "../../connector.ts";
import { effectOfChange } from "../effect.ts";
import { nounOf } from "../openapi/words.ts";
import { unreadable } from "../read-description.ts";
import { isRequired, wideningOf } from "./arguments.ts";
import { listingOf, sizeArgument } from "./listing.ts";
import { type Compiled, operationOf, type Route } from "./operation.ts";
import { type Field, isList, plainFields } from "./selection.ts";

/** A first sync should end in minutes, so only the lists that the schema refers to most are mirrored unasked. */
const MOST_USUAL = 12;
/** Children, and theirs: a repository's issues, and an issue's comments. */
const GENERATIONS = 2;

/** `source` is SDL or the result of introspection. Throws `Unreadable`. */
export function compileGraphql(source: unknown, title: string): Connector {
  const schema = schemaFrom(source);
  const query = schema.getQueryType();
  if (!query) throw unreadable("it has no Query type.", "Give the API's whole schema, not queries or a part of it.");
  const roots = Object.values(query.getFields());
  const read = (route: Omit<Route, "root">): Compiled => operationOf(schema, { root: "query", ...route }, "read");

  const reads = roots.map((field) => read({ field }));
  const doors = reads.filter(({ field, listing }) => !listing && field.deprecationReason == null);
  for (const { field: via } of doors)
    reads.push(...listsIn(getNamedType(via.type)).map((field) => read({ via, field })));

  // Where a type has no root field of its own to find it by id, Relay's `node` serves.
  const opened = new Set(doors.filter(({ field }) => idArgument(field)).map(({ field }) => getNamedType(field.type)));
  for (let generation = 0; generation < GENERATIONS; generation++) {
    for (const row of new Set(reads.filter((one) => needs(one).length === 0 || one.on).map(rowOf))) {
      if (!isObjectType(row) || opened.has(row)) continue;
      opened.add(row);
      const via = doors.find(({ field }) => {
        const type = getNamedType(field.type);
        return idArgument(field) && isAbstractType(type) && schema.isSubType(type, row);
      })?.field;
      if (via) reads.push(...listsIn(row).map((field) => read({ via, on: row.name, field })));
    }
  }

  const writes = Object.values(schema.getMutationType()?.getFields() ?? {}).map((field) =>
    operationOf(schema, { root: "mutation", field }, effectOfChange(field.name)),
  );
  const taken = new Set<string>();
  for (const { operation } of [...reads, ...writes]) {
    operation.name = numbered(operation.name, (name) => taken.has(name));
    taken.add(operation.name);
  }
  const resources = resourcesOf(schema, reads);
  const operations = [...reads, ...writes].map(({ operation }) => operation);
  return { from: "graphql", title, auth: [], operations, resources };

  function listsIn(type: GraphQLNamedType): Field[] {
    if (!isCompositeType(type) || type === query || !("getFields" in type)) return [];
    return Object.values(type.getFields()).filter(
      (field) => field.deprecationReason == null && isCompositeType(listingOf(field, [])?.row),
    );
  }
}

function schemaFrom(source: unknown): GraphQLSchema {
  try {
    // Published schemas use directives that they do not declare, and the server is the judge of what is valid.
    if (typeof source === "string") return buildSchema(source, { assumeValid: true });
    return buildClientSchema((valueAt(source, "data") ?? source) as IntrospectionQuery, { assumeValid: true });
  } catch (error) {
    const line = error instanceof GraphQLError && error.locations?.[0]?.line;
    const cause = messageOf(error).slice(0, 200).replace(/\.$/, "");
    throw unreadable(
      `it is not a GraphQL schema${line ? ` at line ${line}` : ""}: ${cause}.`,
      "Export it again, whole.",
    );
  }
}

const rowOf = ({ listing }: Compiled): GraphQLNamedType | undefined => listing?.row;
const needs = ({ operation }: Compiled): string[] =>
  operation.parameters.filter(({ required }) => required).map(({ name }) => name);

function idArgument({ args }: Field): string | undefined {
  const required = args.filter(isRequired);
  return required.every(({ name }) => name === "id") ? args.find(({ name }) => name === "id")?.name : undefined;
}

function resourcesOf(schema: GraphQLSchema, reads: Compiled[]): Resource[] {
  const mentions = new Map<unknown, number>();
  for (const type of Object.values(schema.getTypeMap())) {
    for (const field of isObjectType(type) ? plainFields(type) : []) {
      const target = getNamedType(field.type);
      if (!isList(field.type)) mentions.set(target, (mentions.get(target) ?? 0) + 1);
    }
  }
  /** `issues` is the list of Issue, where `issueSearch` and `assignedIssues` show some of them. */
  const isMain = (one: Compiled): boolean => nounOf(one.field.name) === nounOf(rowOf(one)?.name ?? "");
  const lists = reads
    .filter((one) => isCompositeType(rowOf(one)) && !one.operation.deprecated)
    .sort(
      (a, b) =>
        Number(!!a.via) - Number(!!b.via) ||
        Number(isMain(b)) - Number(isMain(a)) ||
        (mentions.get(rowOf(b)) ?? 0) - (mentions.get(rowOf(a)) ?? 0),
    );

  const resources: Resource[] = [];
  const names = new Set<string>();
  /** By type, the table that its children hang from. */
  const homes = new Map<unknown, Resource>();
  function add(one: Compiled, parent?: Resource["parent"]): void {
    const { operation, via, on, field } = one;
    const owner = on ?? (via && (parent ? getNamedType(via.type).name : via.name));
    const table = nameTable(owner ? [owner, field.name] : [field.name], (name) => names.has(name));
    const key = operation.reply.key ?? [];
    const first = !homes.has(rowOf(one)) && key.length > 0 && (!!parent || needs(one).length === 0);
    // With a size and no way to the next page, a full page may not be all there is.
    const capped = operation.paging?.type === "none" ? sizeArgument(field) : undefined;
    const usual = first && !parent && !capped && !/search/i.test(field.name) && homes.size < MOST_USUAL;
    const maxRows =
      typeof capped?.defaultValue === "number" && capped.defaultValue > 0 ? capped.defaultValue : undefined;
    const resource = { table, list: operation.name, key, args: wideningOf(field.args), usual, parent, maxRows };
    if (first) homes.set(rowOf(one), resource);
    operation.table = table;
    names.add(table);
    resources.push(resource);
  }

  const byId = (one: Compiled): boolean => !!one.via && !!idArgument(one.via);
  for (const one of lists) if (!byId(one) && needs(one).length === 0) add(one);
  for (let generation = 0; generation < GENERATIONS; generation++) {
    const parents = new Map(homes);
    for (const one of lists) {
      if (one.operation.table || !one.via || !byId(one)) continue;
      const home = parents.get(one.on ? schema.getType(one.on) : getNamedType(one.via.type));
      const id = numbered("id", (name) => one.field.args.some((argument) => argument.name === name));
      if (home) add(one, { table: home.table, params: { [id]: home.key[0] ?? "id" } });
    }
  }
  for (const one of lists) if (!one.operation.table && (!byId(one) || needs(one).length > 0)) add(one);

  for (const { operation, field, via, listing } of reads) {
    if (!via && !listing && idArgument(field)) operation.table = homes.get(getNamedType(field.type))?.table;
  }
  return resources;
}
