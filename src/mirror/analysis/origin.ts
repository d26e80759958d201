import type { Field, Input, Query, Statement } from "./resolve.ts";
import type { Expr } from "./syntax.ts";

/** A column as one block reaches it: `via` are the subqueries and CTEs on the way, outermost first. */
export type Origin = Field & { via: Input[] };

const UNCHANGING = ["upper", "lower", "trim", "casefold", "min", "max", "coalesce", "ifnull"];

export const sameOrigin = (a: Origin | undefined, b: Origin | undefined): boolean =>
  a !== undefined &&
  a.input === b?.input &&
  a.index === b.index &&
  a.via.length === b.via.length &&
  a.via.every((input, i) => input === b.via[i]);

export const seenThrough = (input: Input, origin: Origin): Origin => ({ ...origin, via: [input, ...origin.via] });

/** The one block of a query that is no compound. */
export const soleBlock = ({ blocks }: Query) => (blocks.length === 1 ? blocks[0] : undefined);

/** The column whose value an expression hands on, letter case aside. The trail ends at a compound. */
export function originOf(statement: Statement, expr: Expr | undefined): Origin | undefined {
  if (!expr) return undefined;
  if (expr.kind === "call") return UNCHANGING.includes(expr.name) ? originOf(statement, expr.args[0]) : undefined;
  if (expr.kind === "operation") return expr.operator === "collate" ? originOf(statement, expr.args[0]) : undefined;
  const field = statement.fields.get(expr);
  if (!field) return originOf(statement, statement.aliases.get(expr));
  const { input, index } = field;
  const inner = input.kind === "query" ? originOf(statement, soleBlock(input.query)?.outputs[index]?.expr) : undefined;
  return inner ? seenThrough(input, inner) : { ...field, via: [] };
}
