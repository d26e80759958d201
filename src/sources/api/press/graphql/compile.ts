import {
  buildClientSchema,
  buildSchema,
  GraphQLError,
  type GraphQLNamedType,
  type GraphQLSchema,
  getIntrospectionQuery,
  getNamedType,
  type IntrospectionQuery,
  isAbstractType,
  isCompositeType,
  isObjectType,
} from "graphql";
import { messageOf } from "../../../../contract/outcome.ts";
import { numbered } from "../../../../mirror/names.ts";
import { valueAt } from "../../../remote/path.ts";
import type { Connector } from "../../connector.ts";
import { effectOfChange } from "../effect.ts";
import { unreadable } from "../read-description.ts";
import { listingOf } from "./listing.ts";
import { type Compiled, operationOf, type Route } from "./operation.ts";
import { GENERATIONS, idArgument, needs, resourcesOf, rowOf } from "./resources.ts";
import type { Field } from "./selection.ts";

/** It asks for nothing that an old server would not know. */
export const introspectionQuery = (): string => getIntrospectionQuery();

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
