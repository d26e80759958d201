import { fail, type Outcome, ok } from "../../../contract/outcome.ts";
import type { Args, Row } from "../../../contract/read.ts";
import { ancestryKey } from "../../../mirror/keyed/layout.ts";
import { withDates } from "../../remote/moving-dates.ts";
import { valueAt } from "../../remote/path.ts";
import type { ApiOperation, Resource } from "../connector.ts";
import { requiredArguments, withArguments } from "./arguments.ts";
import type { ReadOptions } from "./client.ts";
import { shaper } from "./columns.ts";
import { type Api, fetchPage } from "./fetch-page.ts";
import { isNothing } from "./json.ts";

/** Gives a listed row in full, or nothing when it has gone. `listArgs` are those that the list was read with. */
export type Detail = (row: Row, listArgs: Args, options: ReadOptions) => Promise<Outcome<Row | undefined>>;

export function detailOf(api: Api, resource: Resource, operation: ApiOperation | undefined): Detail | undefined {
  if (!resource.detail || !operation) return undefined;
  const { params, args: fixed = {} } = resource.detail;
  const shape = shaper(resource);
  // The list's filters mean nothing to one row. What says whose list it is does.
  const inherited = new Set([
    ...requiredArguments(operation),
    ...operation.parameters.filter((it) => it.required || it.in === "path").map(({ name }) => name),
  ]);

  return async (row, listArgs, options) => {
    // A path may also name one of the list's own arguments, where the two operations call it differently.
    const ancestry = Object.fromEntries(Object.entries(listArgs).map(([name, value]) => [ancestryKey(name), value]));
    const fromRow = Object.entries(params).map(
      ([name, path]) => [name, valueAt({ ...row, ...ancestry }, path)] as const,
    );
    const [missing] = fromRow.find(([, value]) => isNothing(value)) ?? [];
    if (missing !== undefined) {
      const hint = `Correct tables.${resource.table}.detail in the profile (snappy-os profile ${api.host.slug}).`;
      return fail("source_error", `A row of ${resource.table} has no value for ${missing}.`, hint);
    }
    const shared = Object.fromEntries(Object.entries(listArgs).filter(([name]) => inherited.has(name)));
    const values = { ...withDates(fixed, api.host.workspace.now()), ...Object.fromEntries(fromRow) };
    const page = await fetchPage(
      api,
      operation,
      { args: withArguments(operation, shared, values), wanted: "one" },
      options,
    );
    if (!page.ok) return page.problem.code === "not_found" ? ok(undefined) : page;
    const [full] = page.value.rows;
    // GraphQL says "gone" with a null. An empty reply of another kind says nothing, and deletes nothing.
    if (!full && operation.graphql) return ok(undefined);
    return ok(shape([{ ...row, ...full }])[0]);
  };
}
