import type { Filter } from "../../src/contract/explore.ts";
import type { TableArgs } from "../../src/contract/read.ts";

type Where = NonNullable<TableArgs["where"]>;

function comparisons({ op, value }: Filter): object {
  switch (op) {
    case "=":
      return { gte: value, lte: value };
    case "year":
      return { gte: `${value}-01-01`, lt: `${Number(value) + 1}-01-01` };
    case "contains":
      return { contains: String(value) };
    default:
      return { [{ "!=": "ne", ">": "gt", ">=": "gte", "<": "lt", "<=": "lte" }[op]]: value };
  }
}

const isExact = ({ op }: Filter): boolean => op === "=";
const clash = (a: Filter, b: Filter): boolean =>
  a.column === b.column &&
  (isExact(a) || isExact(b)
    ? isExact(a) !== isExact(b)
    : Object.keys(comparisons(a)).some((key) => key in comparisons(b)));

/** A read handle takes one bound of each kind for a column, so a later filter replaces one that it clashes with. */
export const withoutClashes = (filters: Filter[]): Filter[] =>
  filters.filter((filter, position) => !filters.slice(position + 1).some((later) => clash(filter, later)));

/** Several "is" filters on one column match any of their values. */
export function whereOf(filters: Filter[]): Where {
  const columns = new Set(filters.map(({ column }) => column));
  return Object.fromEntries(
    [...columns].map((column) => {
      const own = filters.filter((filter) => filter.column === column);
      return [column, own.every(isExact) ? own.map(({ value }) => value) : Object.assign({}, ...own.map(comparisons))];
    }),
  );
}
