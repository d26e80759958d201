import { type Outcome, ok } from "../contract/outcome.ts";
import type { SqlArgs, TableArgs } from "../contract/read.ts";
import { quoteName, tableName } from "../contract/sql-text.ts";
import type { Selection } from "../mirror/sandbox/sandbox.ts";
import type { TableOperation } from "./handles.ts";
import { tableTerms } from "./table-terms.ts";

const OPERATORS: Record<string, string> = { ne: "IS NOT", gt: ">", gte: ">=", lt: "<", lte: "<=" };

/** The SELECT that a table's read handle stands for. Names are quoted and values are bound. */
function tableSelect({ source, table, shape }: TableOperation, args: TableArgs): Outcome<SqlArgs> {
  const terms = tableTerms(`${source}.${table}`, shape.columns, args);
  if (!terms.ok) return terms;
  const { where, order } = terms.value;

  const params: Record<string, unknown> = {};
  const bind = (value: unknown): string => {
    const name = `p${Object.keys(params).length + 1}`;
    params[name] = value;
    return `:${name}`;
  };
  const conditions = where.flatMap(([name, test]) => {
    const column = quoteName(name);
    if (Array.isArray(test))
      return [`(${column} IN (${test.map(bind).join(", ")})${test.includes(null) ? ` OR ${column} IS NULL` : ""})`];
    if (test === null || typeof test !== "object") return [`${column} IS ${bind(test)}`];
    return Object.entries(test).map(([op, value]) =>
      op === "contains"
        ? `instr(casefold(${column}), casefold(${bind(value)})) > 0`
        : `${column} ${OPERATORS[op]} ${bind(value)}`,
    );
  });

  const sql = [
    `SELECT * FROM ${tableName(source, table)}`,
    conditions.length > 0 && `WHERE ${conditions.join(" AND ")}`,
    order.length > 0 &&
      `ORDER BY ${order.map(({ name, direction }) => `${quoteName(name)} ${direction} NULLS LAST`).join(", ")}`,
    args.offset && `LIMIT -1 OFFSET ${args.offset}`,
  ];
  return ok({ sql: sql.filter(Boolean).join(" "), params, limit: args.limit });
}

/** Reads a table's handle from its mirror. */
export async function readTable(
  operation: TableOperation,
  args: TableArgs,
  select: (args: SqlArgs) => Promise<Outcome<Selection>>,
): Promise<Outcome<Selection>> {
  const sql = tableSelect(operation, args);
  return withSkipped(sql.ok ? await select(sql.value) : sql, args);
}

/** The rows before the offset matched too. Past the end, how many did is unknown. */
export function withSkipped<T extends Pick<Selection, "rows" | "total" | "truncated">>(
  page: Outcome<T>,
  { offset = 0 }: TableArgs,
): Outcome<T> {
  if (!page.ok || offset === 0) return page;
  const { total, rows } = page.value;
  return ok({ ...page.value, truncated: true, total: total === null || rows.length === 0 ? null : total + offset });
}
