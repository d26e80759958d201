import { isName, isSymbol, isWord, type SqlToken } from "../../mirror/sandbox/sql-tokens.ts";
import { nodesOf, type Plan } from "./plan.ts";
import { isClock, type Statement } from "./statement.ts";
import { postgresTokens } from "./tokens.ts";

/** `pasted`: one arm of a UNION gives a literal number, though the others read tables. */
type Origin = "fixed" | "pasted" | "data";

const KEYWORDS = "null true false case when then else end and or not is in any all distinct from array row".split(" ");
const TYPE_WORDS = "precision varying with without time zone".split(" ");
/** They give one of their arguments back, or only reshape them. The planner has worked out most others already. */
const PASSES_ON =
  /^(min|max|avg|round|abs|coalesce|nullif|greatest|least|concat(_ws)?|format|to_char|unnest|(to_)?jsonb?(_(?!agg|object_agg)\w+)?)$/;
const COUNTS = /^(count|sum)$/;
/** Functions that take no brackets, and read the clock or the session. */
const AMBIENT = /^(current_|localtime|session_user$|user$)/;
const CLAUSES = "select from join values where on having order limit offset fetch".split(" ");
const CHOOSE_ROWS = "where on having order limit offset fetch".split(" ");

/**
 * For each of the first `count` columns, its `fixedBy`. The planner has folded constants, pulled up subqueries and
 * inlined views, so what is left of a column shows what it depends on. Whatever is not understood counts as data.
 */
export function fixedColumns(statement: Statement, plan: Plan, count: number): (string[] | undefined)[] {
  const nodes = nodesOf(plan);
  const subplan = (name: RegExp) => nodes.find((node) => name.test(node["Subplan Name"] ?? ""));
  const literalValues = valuesLists(statement);

  /** Whether a node's very rows come from literals alone. A series is counted out, not pasted. */
  function isLiteral(node: Plan | undefined): boolean {
    if (!node || isPruned(node) || /Recursive|WorkTable/.test(node["Node Type"])) return false;
    const filter = postgresTokens(node.Filter ?? node["Join Filter"] ?? "");
    if (!isPure(filter, (token, next) => isName(token) && !isSymbol(next, "(") && !AMBIENT.test(token.value)))
      return false;
    if (node["Node Type"] === "Values Scan") return literalValues;
    if (node["Node Type"] === "Function Scan")
      return isPure(postgresTokens(node["Function Call"] ?? "?()"), () => false);
    if (node["Node Type"] === "CTE Scan") return givesLiterals(cteOf(node));
    if (node["Node Type"] === "Subquery Scan") return givesLiterals(inputsOf(node)[0]);
    return !node["Node Type"].endsWith("Scan") && (node.Plans ?? []).every(isLiteral);
  }
  const cteOf = (scan: Plan) => nodes.find((node) => node["Subplan Name"] === `CTE ${scan["CTE Name"]}`);
  const givesLiterals = (node: Plan | undefined) => node !== undefined && isLiteral(node) && allFixed(node);
  const allFixed = (node: Plan | undefined) =>
    node !== undefined && originsOf(node).every((origin) => origin === "fixed");

  function isFixedAlias(alias: string): boolean {
    const node = nodes.find(({ Alias }) => Alias === alias);
    if (node?.["Node Type"] === "CTE Scan") return allFixed(cteOf(node));
    return node?.["Node Type"] === "Subquery Scan" ? allFixed(inputsOf(node)[0]) : isLiteral(node);
  }

  const known = new Map<Plan, Origin[]>();
  function originsOf(node: Plan): Origin[] {
    // A recursive query meets itself here.
    if (!known.has(node))
      known.set(node, ["data"]).set(node, /Append$/.test(node["Node Type"]) ? ofArms(node) : ofOutputs(node));
    return known.get(node) ?? [];
  }

  function ofArms(node: Plan): Origin[] {
    return outputsOf(node).map((_, at) => {
      const arms = inputsOf(node).map((arm) => ({ origin: originsOf(arm)[at], text: outputsOf(arm)[at] ?? "" }));
      if (!isPruned(node) && arms.every(({ origin }) => origin === "fixed")) return "fixed";
      const isNumber = (text: string) =>
        /^\(*'?-?[\d.]*[1-9][\d.]*('::(integer|bigint|numeric|real|double precision))?\)*$/.test(text);
      return arms.some(({ origin, text }) => origin === "pasted" || (origin === "fixed" && isNumber(text)))
        ? "pasted"
        : "data";
    });
  }

  function ofOutputs(node: Plan): Origin[] {
    if (/Recursive|SetOp/.test(node["Node Type"])) return outputsOf(node).map(() => "data");
    const below = inputsOf(node).flatMap((input) =>
      outputsOf(input).map((text, at) => ({ text, origin: originsOf(input)[at] ?? "data" })),
    );
    const literalRows = isLiteral(node);
    return outputsOf(node).map((text) => {
      // What a UNION gives is written as its first arm's expression, so the text alone would mislead.
      const same = below.filter((input) => text === input.text || text === `(${input.text})`);
      if (same.length > 0)
        return same.every(({ origin }) => origin === same[0]?.origin) ? (same[0]?.origin ?? "data") : "data";
      if (below.some((input) => input.origin !== "fixed" && text.includes(`(${input.text})`))) return "data";
      const tokens = postgresTokens(text.replace(/\((?:hashed )?((?:Sub|Init)Plan \d+)\)(?:\.col\d+)?/g, '"$1".value'));
      const fixed = isPure(tokens, (token, next) => {
        if (token.kind === "parameter") return givesLiterals(subplan(new RegExp(`returns.*\\${token.value}\\b`)));
        if (isSymbol(next, "(")) return literalRows && COUNTS.test(token.value);
        if (!isSymbol(next, ".")) return literalRows && !AMBIENT.test(token.value);
        return /^(Sub|Init)Plan \d+$/.test(token.value)
          ? givesLiterals(subplan(new RegExp(`^${token.value}\\b`)))
          : isFixedAlias(token.value);
      });
      return fixed ? "fixed" : "data";
    });
  }

  const origins = originsOf(plan);
  const parameters = valueParameters(statement);
  return Array.from({ length: count }, (_, at) => ((origins[at] ?? "data") === "data" ? undefined : parameters));
}

/** Tables that cannot match may have been left out of the plan. */
const isPruned = (node: Plan): boolean => Boolean(node["One-Time Filter"] || node["Subplans Removed"]);
const inputsOf = (node: Plan): Plan[] => (node.Plans ?? []).filter((child) => !child["Subplan Name"]);
const outputsOf = (node: Plan): string[] => node.Output ?? inputsOf(node).slice(0, 1).flatMap(outputsOf);

/** Whether an expression holds only literals, operators, casts, plain functions, and names that `allows` takes. */
function isPure(tokens: SqlToken[], allows: (token: SqlToken, next: SqlToken | undefined) => boolean): boolean {
  let inType = false;
  return tokens.every((token, at) => {
    const [before, next] = [tokens[at - 1], tokens[at + 1]];
    inType = isSymbol(before, "::") || (inType && isWord(token, ...TYPE_WORDS));
    if (token.kind === "parameter") return allows(token, next);
    if (!isName(token) || inType || isSymbol(before, ".") || isWord(token, ...KEYWORDS)) return true;
    return next?.kind === "string" || (isSymbol(next, "(") && PASSES_ON.test(token.value)) || allows(token, next);
  });
}

/** A plan does not show what is in a VALUES list. Whether the statement has such lists, all of literals. */
function valuesLists(statement: Statement): boolean {
  const { tokens } = statement;
  const lists = tokens.flatMap((start, at) => {
    if (!isWord(start, "values")) return [];
    const rest = tokens.slice(at + 1);
    const end = rest.findIndex(({ depth, kind }) => depth < start.depth || (depth === start.depth && kind === "word"));
    return [end < 0 ? rest : rest.slice(0, end)];
  });
  const isGiven = (token: SqlToken) => token.kind === "parameter" && !isClock(statement, token.value);
  return lists.length > 0 && lists.every((list) => isPure(list, isGiven));
}

/** A plan shows parameters as literals, so any that does more than choose rows may be behind a fixed column. */
function valueParameters(statement: Statement): string[] {
  const choosing: boolean[] = [];
  const names = statement.tokens.flatMap((token) => {
    choosing.length = Math.max(token.depth + 1, 1);
    if (isWord(token, ...CLAUSES)) choosing[token.depth] = isWord(token, ...CHOOSE_ROWS);
    return token.kind === "parameter" && !choosing.includes(true) && !isClock(statement, token.value)
      ? token.value
      : [];
  });
  return [...new Set(names)];
}
