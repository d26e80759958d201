import { fail, type Outcome, ok } from "../../contract/outcome.ts";
import type { Args, Drill, Row } from "../../contract/read.ts";
import { sqlTokens } from "../sandbox/sql-tokens.ts";
import { originOf, soleBlock } from "./origin.ts";
import { type Block, columnOf, type Query, quoteOf, type Statement } from "./resolve.ts";
import { rewrite } from "./rewrite.ts";
import { type Expr, partsOf } from "./syntax.ts";

/** The block that aggregates, and for each of its keys the place in the result that shows it. */
type Grouping = { block: Block; keys: { expr: Expr; at: number }[] };

export const notDrillable = (why: string): Outcome<never> =>
  fail(
    "bad_input",
    `The rows behind this result cannot be listed: ${why}.`,
    "Open its SQL in the editor, and select the rows there.",
  );

/** Finds the one aggregate that a result shows, also through SELECTs that only pick from its rows. */
export function groupingOf(statement: Statement, query: Query = statement.query): Outcome<Grouping> {
  const block = soleBlock(query);
  if (!block) return notDrillable("it combines several SELECTs");
  if (block.core.distinct) return notDrillable("DISTINCT may merge its groups");
  const [input, ...others] = block.inputs;
  if (!input) return notDrillable("its outer SELECT reads no table");

  const inner = !block.grouped && input.kind === "query" && others.length === 0 && groupingOf(statement, input.query);
  if (!block.grouped && !inner) return notDrillable("it is no aggregate, so each row stands for itself");
  if (inner && !inner.ok) return inner;
  const place = (shows: (expr: Expr) => boolean) => block.outputs.findIndex(({ expr }) => shows(expr));
  const keys = inner
    ? inner.value.keys.map(({ expr, at }) => ({
        expr,
        at: place((shown) => statement.fields.get(shown)?.index === at),
      }))
    : block.keys.map((expr) => ({ expr, at: place((shown) => sameValue(statement, shown, expr)) }));
  const hidden = keys.find(({ at }) => at < 0);
  if (hidden) return notDrillable(`it groups by ${quoteOf(statement, hidden.expr)}, which is not among its columns`);
  return ok({ block: inner ? inner.value.block : block, keys });
}

function sameValue(statement: Statement, first: Expr, second: Expr): boolean {
  const bare = (expr: Expr): Expr => {
    const inner = expr.kind === "operation" && expr.operator === "collate" ? expr.args[0] : statement.aliases.get(expr);
    return inner ? bare(inner) : expr;
  };
  const head = (expr: Expr): unknown => {
    if (expr.kind === "literal") return `${typeof expr.value} ${expr.real} ${expr.value}`;
    if (expr.kind === "call" || expr.kind === "parameter") return expr.name;
    if (expr.kind === "subquery") return statement.sql.slice(expr.start, expr.end);
    return expr.kind === "operation"
      ? expr.operator
      : expr.kind === "cast"
        ? expr.type
        : expr.kind === "column" && expr.path.join(".");
  };
  const [a, b] = [bare(first), bare(second)];
  const [fieldA, fieldB] = [statement.fields.get(a), statement.fields.get(b)];
  if (fieldA && fieldB) return fieldA.input === fieldB.input && fieldA.index === fieldB.index;
  const [partsA, partsB] = [partsOf(a), partsOf(b)];
  if (a.kind !== b.kind || head(a) !== head(b) || partsA.length !== partsB.length) return false;
  return partsA.every((part, i) => partsB[i] && sameValue(statement, part, partsB[i]));
}

/** The SELECT of the rows behind one row of a result, whose columns have these names. */
export function drillInto(statement: Statement, columns: string[], row: Row | undefined, given: Args): Outcome<Drill> {
  const grouping = groupingOf(statement);
  if (!grouping.ok) return grouping;
  const { block, keys } = grouping.value;
  const names = keys.map(({ at }) => columns[at] ?? "");
  const missing = names.filter((name) => !row || !Object.hasOwn(row, name));
  if (missing.length > 0) {
    return fail(
      "bad_input",
      `The row lacks ${missing.join(", ")}, by which the result is grouped.`,
      "Give one row of the result, as the read gave it.",
    );
  }

  // The result columns go, so each mention of one is spelled out.
  const [edit, plain] = [rewrite(statement), rewrite(statement)];
  for (const [mention, meant] of statement.aliases) edit.replace(mention, `(${plain.expression(meant)})`);
  const params = { ...given };
  const tests = keys.map(({ expr }, i) => {
    const value = row?.[names[i] ?? ""];
    const text = edit.expression(expr);
    const key = expr.kind === "column" || expr.kind === "call" ? text : `(${text})`;
    if (value === null) return `${key} IS NULL`;
    let name = `key${i + 1}`;
    while (Object.hasOwn(params, name)) name += "_";
    const origin = expr.kind === "column" ? originOf(statement, expr) : undefined;
    const isJson = origin && columnOf(origin)?.type === "json";
    params[name] = isJson ? JSON.stringify(value) : value;
    if (isJson) return `json(${key}) = json(:${name})`;
    // An integer beyond 2^53 travels as text.
    const mayBeInteger = typeof value === "string" && /^-?[1-9]\d{15,18}$/.test(value);
    return mayBeInteger ? `${key} IN (:${name}, CAST(:${name} AS INTEGER))` : `${key} = :${name}`;
  });

  const { fromSpan = block.core, where } = block.core;
  const conditions = [...(where ? [`(${edit.text(where)})`] : []), ...tests];
  const sql = edit.under(
    block,
    `SELECT *\nFROM ${edit.text(fromSpan)}${conditions.length > 0 ? `\nWHERE ${conditions.join("\n  AND ")}` : ""}`,
  );
  return ok({ sql, params: parametersUsed(sql, params) });
}

export function parametersUsed(sql: string, params: Args): Args {
  const used = new Set(sqlTokens(sql).flatMap(({ kind, value }) => (kind === "parameter" ? value : [])));
  return Object.fromEntries(Object.entries(params).filter(([name]) => used.has(name)));
}
