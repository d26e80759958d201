import type { Filter } from "../../src/contract/explore.ts";
import type { TableArgs } from "../../src/contract/read.ts";
import type { Column } from "../../src/contract/source.ts";
import { parseUnit } from "../../src/contract/unit.ts";

const BOUNDS = { "!=": "ne", ">": "gt", ">=": "gte", "<": "lt", "<=": "lte" };

function comparisons({ op, value }: Filter): object {
  if (op === "=") return {};
  if (op === "year") return { gte: `${value}-01-01`, lt: `${Number(value) + 1}-01-01` };
  if (op === "contains") return { contains: String(value) };
  return { [BOUNDS[op]]: value === "" ? null : value };
}

/** In a column of moments a day is a span, so "until" and "after" mean its end. Epochs count from local midnight. */
function bound(comparison: string, value: unknown, column: Column | undefined): unknown {
  if (typeof value !== "string" || !/^\d{4}-\d\d-\d\d$/.test(value)) return value;
  const atEnd = comparison === "gt" || comparison === "lte";
  const unit = parseUnit(column?.format);
  if (unit?.kind !== "epoch") return column?.type === "datetime" && atEnd ? `${value}T24:00` : value;
  return (Date.parse(`${value}T${atEnd ? "23:59:59.999" : "00:00"}`) * unit.perSecond) / 1000;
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
export function whereOf(filters: Filter[], columns: Column[] = []): TableArgs["where"] {
  return Object.fromEntries(
    filters.map(({ column, op, value }) => {
      const own = filters.filter((filter) => filter.column === column);
      if (op === "=") return [column, value === "" ? null : own.map((filter) => filter.value)];
      const described = columns.find(({ name }) => name === column);
      const bounds = own.flatMap((filter) => Object.entries(comparisons(filter)));
      return [column, Object.fromEntries(bounds.map(([key, limit]) => [key, bound(key, limit, described)]))];
    }),
  );
}
