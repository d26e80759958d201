import { fail, type Outcome, ok } from "../../contract/outcome.ts";
import type { Args } from "../../contract/read.ts";
import { isSymbol, isWord, type SqlToken } from "../../mirror/sandbox/sql-tokens.ts";
import { ONLY_READS } from "./explain-error.ts";
import { postgresTokens } from "./tokens.ts";
import type { Bound } from "./transaction.ts";

/** One query, without its closing semicolon, and with a value for each of its parameters. */
export type Statement = { sql: string; tokens: SqlToken[]; params: Args };
/** The SQL that `:today` and `:now` stand for. */
export type Clock = { today: string; now: string };

const OTHER_STATEMENTS = `abort alter analyze begin call checkpoint close cluster comment commit copy create deallocate
  declare delete discard do drop end execute explain fetch grant import insert listen load lock merge move notify prepare
  reassign refresh reindex release reset revoke rollback savepoint security set show start truncate unlisten update
  vacuum`.split(/\s+/);

const WRITES = ["insert", "update", "delete", "merge"];

export const isClock = ({ params }: Statement, name: string): name is keyof Clock =>
  (name === "today" || name === "now") && !Object.hasOwn(params, name);

export function parseStatement(sql: string, params: Args): Outcome<Statement> {
  const all = postgresTokens(sql);
  const tokens = all.slice(0, all.findLastIndex((token) => !isSymbol(token, ";")) + 1);
  const first = tokens.find((token) => !isSymbol(token, "("));
  // In WITH … DELETE, the verb follows the last bracket.
  const writes = tokens.some(
    (token, at) => token.depth === 0 && isSymbol(tokens[at - 1], ")") && isWord(token, ...WRITES),
  );
  if (isWord(first, ...OTHER_STATEMENTS) || writes || tokens.some((token) => isSymbol(token, ";"))) {
    return fail("wrong_lane", "Only one SELECT statement can run here.", ONLY_READS);
  }
  if (!isWord(first, "select", "with", "values", "table")) {
    return fail("bad_arguments", "SQL failed: a statement starts with SELECT or WITH.", "Check its first word.");
  }
  // Either would let PostgreSQL read another name than the one that is checked here.
  const escapesName = (token: SqlToken) =>
    token.kind === "name" && /^u&$/i.test(sql.slice(token.start - 2, token.start));
  if (sql.includes("\0") || tokens.some(escapesName)) {
    return fail(
      "bad_arguments",
      'SQL cannot hold a NUL character or a U&"…" name.',
      "Write the name as it is spelled.",
    );
  }

  const statement = { sql, tokens, params };
  for (const { kind, value: name } of tokens) {
    if (kind !== "parameter") continue;
    if (name.startsWith("$")) {
      const hint = "Name each parameter, as :name, and give its value in params.";
      return fail("bad_arguments", `SQL failed: ${name} has no name.`, hint);
    }
    if (!Object.hasOwn(params, name) && !isClock(statement, name)) {
      return fail("bad_arguments", `SQL failed: :${name} has no value.`, `Give it in params, as {"${name}": …}.`);
    }
  }
  return ok(statement);
}

/** The type that PostgreSQL gives the same value as a literal. Text and null take theirs from where they stand. */
export function castOf(value: unknown): string {
  if (typeof value === "boolean") return "::boolean";
  if (typeof value !== "number") return "";
  return !Number.isSafeInteger(value) ? "::numeric" : Math.abs(value) < 2 ** 31 ? "::int4" : "::int8";
}

/** The text of the statement's tokens, with `$1`, `$2`… for its parameters. */
export function bind(statement: Statement, clock: Clock): Bound {
  const { sql, tokens, params } = statement;
  const values: unknown[] = [];
  const places = new Map<string, number>();

  function placeholder(name: string, at: number): string {
    if (isClock(statement, name)) return clock[name];
    const value = params[name] ?? null;
    const after = tokens.slice(at + 1, at + 4);
    const asArray =
      Array.isArray(value) &&
      ((isWord(tokens[at - 2], "any", "all", "some") && isSymbol(tokens[at - 1], "(")) ||
        (isSymbol(after[0], "::") && isSymbol(after[2], "[")));
    // `:name IS NULL` says nothing of the type, and must not settle it for the places that do.
    const tested = isWord(after[0], "is") && after.some((token) => isWord(token, "null"));
    // A name keeps its number, or GROUP BY would not know an expression again.
    const key = `${name} ${asArray} ${tested}`;
    const isJson = typeof value === "object" && value !== null && !asArray;
    if (!places.has(key)) places.set(key, values.push(isJson ? JSON.stringify(value) : value));
    return `($${places.get(key)}${castOf(value) || (tested ? "::text" : "")})`;
  }

  const pieces = tokens.map((token, at) => {
    const gap = sql.slice(tokens[at - 1]?.end ?? token.start, token.start);
    return gap + (token.kind === "parameter" ? placeholder(token.value, at) : sql.slice(token.start, token.end));
  });
  return { text: pieces.join(""), values };
}

/** The count of the statement's own outer LIMIT or FETCH FIRST, as an expression. */
export function ownLimit({ tokens }: Statement): SqlToken[] | undefined {
  const isOuter = (token: SqlToken, ...words: string[]) => token.depth === 0 && isWord(token, ...words);
  const at = tokens.findLastIndex((token, i) => isOuter(token, "limit", "fetch") && !isSymbol(tokens[i - 1], "."));
  if (at < 0 || isWord(tokens[at - 1], "as") || isWord(tokens[at + 1], "all")) return undefined;
  const clause = tokens.slice(at + (isWord(tokens[at], "fetch") ? 2 : 1));
  const end = clause.findIndex((token) => isOuter(token, "offset", "row", "rows"));
  return end < 0 ? clause : clause.slice(0, end);
}
