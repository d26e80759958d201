import type { Filter } from "../../../src/contract/explore.ts";
import type { Binding, ReadResult, TableArgs } from "../../../src/contract/read.ts";
import { address, tablePath } from "../../address.ts";
import { useVerb } from "../../queries.ts";
import { slugOf } from "../runtime/reads.ts";

const OPERATORS = { ne: "!=", gt: ">", gte: ">=", lt: "<", lte: "<=", contains: "contains" };

export const sqlOf = ({ handle, args }: Binding): string | undefined =>
  handle === "sql" ? String(args.sql) : undefined;

/** Each parameter of a statement, or argument of a handle, with its value as JSON. */
export function parametersOf({ handle, args }: Binding): [string, string][] {
  const given = Object.entries((handle === "sql" ? args.params : args) ?? {});
  return given.map(([name, value]) => [handle === "sql" ? `:${name}` : name, JSON.stringify(value)]);
}

function filtersOf(where: TableArgs["where"] = {}): Filter[] {
  return Object.entries(where).flatMap(([column, test]) => {
    const tests =
      typeof test === "object" && test !== null && !Array.isArray(test)
        ? Object.entries(test).map(([bound, value]) => [OPERATORS[bound as keyof typeof OPERATORS], value])
        : [test].flat().map((value) => ["=", value]);
    // The table browser writes a missing value as "".
    return tests.map(([op, value]) => ({ column, op, value: value ?? "" }) as Filter);
  });
}

/** Where a read can be seen in full and changed. Notes belong to a surface, so a statement that uses them names it. */
export function useOpening(
  binding: Binding | undefined,
  result: ReadResult | undefined,
  surface: string,
): { href: string; label: string } | undefined {
  const sources = useVerb("sources", {}).data?.sources;
  if (!binding) return undefined;
  const q = sqlOf(binding);
  if (q !== undefined) {
    const { params, limit } = binding.args as { params?: object; limit?: number };
    const usesNotes = !result || result.notes?.length;
    const href = address("/sql", { q, params: params ?? undefined, limit, surface: usesNotes ? surface : undefined });
    return { href, label: "Open in the SQL editor" };
  }

  const [table] = result?.sources ?? [];
  const { slug, remote, tables = [] } = sources?.find((source) => source.slug === slugOf(binding)) ?? {};
  // An operation's arguments mean nothing to the table browser, which would show other rows than these.
  if (remote && !tables.some(({ name }) => name === table?.table && binding.handle === `${slug}_${name}`)) {
    return { href: address(`/sources/${slug}`, { tab: "operations", q: binding.handle }), label: "Show the operation" };
  }
  if (!table) return undefined;
  const { where, orderBy = [] } = binding.args as TableArgs;
  const filters = filtersOf(where ?? undefined);
  const [, sort, order] = /^(.+?)(?: (asc|desc))?$/i.exec([orderBy].flat()[0] ?? "") ?? [];
  const view = { filters: filters.length > 0 ? filters : undefined, sort, order: order?.toLowerCase() };
  return { href: address(tablePath(table.source, table.table), view), label: "Open in the table browser" };
}
