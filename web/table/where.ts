import type { Filter } from "../../src/contract/explore.ts";
import type { TableArgs } from "../../src/contract/read.ts";

const BOUNDS = { "!=": "ne", ">": "gt", ">=": "gte", "<": "lt", "<=": "lte" };

function comparisons({ op, value }: Filter): object {
  if (op === "=") return {};
  if (op === "year") return { gte: `${value}-01-01`, lt: `${Number(value) + 1}-01-01` };
  if (op === "contains") return { contains: String(value) };
  return { [BOUNDS[op]]: value === "" ? null : value };
}

function clash(a: Filter, b: Filter): boolean {
  if (a.column !== b.column) return false;
  if (a.op === "=" || b.op === "=") return a.op !== b.op || a.value === "" || b.value === "";
  return Object.keys(comparisons(a)).some((bound) => bound in comparisons(b));
}

/** A read handle takes one bound of each kind for a column, so a later filter replaces one that it clashes with. */
export const withoutClashes = (filters: Filter[]): Filter[] =>
  filters.filter((filter, position) => !filters.slice(position + 1).some((later) => clash(filter, later)));

/** Takes filters that do not clash. Several "is" filters on one column match any of their values. */
export function whereOf(filters: Filter[]): TableArgs["where"] {
  return Object.fromEntries(
    filters.map(({ column, op, value }) => {
      const own = filters.filter((filter) => filter.column === column);
      if (op !== "=") return [column, Object.assign({}, ...own.map(comparisons))];
      return [column, value === "" ? null : own.map((filter) => filter.value)];
    }),
  );
}
