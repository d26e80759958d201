import {
  type GraphQLNamedType,
  type GraphQLOutputType,
  type GraphQLSchema,
  getNamedType,
  getNullableType,
  isCompositeType,
} from "graphql";
import type { Effect } from "../../../../contract/source.ts";
import { numbered, snakeCase } from "../../../../mirror/names.ts";
import type { ApiOperation, Parameter, Reply } from "../../connector.ts";
import { firstLine, incrementalOf, isRequired, schemaOf } from "./arguments.ts";
import { type Listing, listingOf } from "./listing.ts";
import { columnType, type Field, nest, type Selection, selectRow } from "./selection.ts";

/** The way from the root to a field: directly, or through a root field whose value is narrowed to the type `on`. */
export type Route = { root: "query" | "mutation"; via?: Field; on?: string; field: Field };

export type Compiled = Route & { operation: ApiOperation; listing?: Listing };

export function operationOf(schema: GraphQLSchema, route: Route, effect: Effect): Compiled {
  const { root, via, on, field } = route;
  const at = via ? ["data", via.name, field.name] : ["data", field.name];
  const listing = root === "query" ? listingOf(field, at) : undefined;
  const row = listing?.row ?? getNamedType(field.type);
  const { text, columns } = selectionOf(schema, row);
  const paging = listing?.paging;
  const size = paging && paging.type !== "none" ? paging.size : undefined;

  const parameters: Parameter[] = [];
  const variables: string[] = [];
  function call({ name, args }: Field, own: boolean): string {
    const passed = args.flatMap((argument) => {
      // A walk goes forwards, and servers refuse `last` beside `first`.
      if (own && paging?.type === "cursor" && /^(last|before)$/.test(argument.name)) return [];
      const variable = numbered(argument.name, (next) => parameters.some((other) => other.name === next));
      const paged = own && paging && "param" in paging && paging.param === argument.name;
      const start =
        paged && paging.type !== "cursor" && isRequired(argument) ? Number(paging.type === "page") : undefined;
      const fallback = own && argument.name === size?.param ? size.value : start;
      const required = isRequired(argument) && fallback === undefined;
      parameters.push({ name: variable, in: "variable", required, schema: schemaOf(argument), fallback });
      variables.push(`$${variable}: ${isRequired(argument) ? argument.type : getNullableType(argument.type)}`);
      return [`${argument.name}: $${variable}`];
    });
    return passed.length > 0 ? `${name}(${passed.join(", ")})` : name;
  }

  const rows = [...(listing?.rowsAt ?? []), ...(listing?.itemAt ? [listing.itemAt] : [])].reduceRight(
    (inner, name) => nest(name, inner),
    text,
  );
  // The field's own arguments are named first, so that paging finds them under their own names.
  let body = nest(call(field, true), [rows, ...(listing?.beside ?? [])].join(" "));
  if (on) body = nest(`... on ${on}`, body);
  if (via) body = nest(call(via, false), body);

  const steps = [via?.name, on, field.name].filter((step) => step !== undefined);
  const key = columns.find(({ name }) => /^(id|_id|uuid)$/.test(name))?.name;
  let reply: Reply = { shape: "object", rowsAt: at, columns, key: key ? [key] : undefined };
  if (listing) reply = { ...reply, shape: "list", rowsAt: [...at, ...listing.rowsAt], itemAt: listing.itemAt };
  else if (!isCompositeType(row)) {
    reply = { shape: "object", rowsAt: ["data"], columns: [{ name: field.name, type: columnType(field.type) }] };
  }
  const summary = firstLine(field.description) ?? snakeCase(steps.join(" ")).replaceAll("_", " ");
  const operation: ApiOperation = {
    id: `${root} ${steps.join(".")}`,
    name: snakeCase(`${root} ${steps.join(" ")}`),
    method: "POST",
    path: "",
    effect,
    summary: via && field.description ? `${on ?? getNamedType(via.type).name}: ${summary}` : summary,
    description: firstLine(row.description),
    tags: isCompositeType(row) ? [row.name] : undefined,
    deprecated: field.deprecationReason != null || undefined,
    parameters,
    graphql: nest(variables.length > 0 ? `${root}(${variables.join(", ")})` : root, body),
    reply,
    paging: paging ?? { type: "none" },
    incremental: listing && incrementalOf(field.args, columns),
  };
  return { ...route, operation, listing };
}

const selectionOf = (schema: GraphQLSchema, row: GraphQLNamedType): Selection =>
  isCompositeType(row)
    ? selectRow(schema, row)
    : { text: "", columns: [{ name: "value", type: columnType(row as GraphQLOutputType) }] };
