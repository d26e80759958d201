import type { SqlToken } from "../../mirror/sandbox/sql-tokens.ts";

const LETTER = String.raw`A-Za-z_\u0080-\uffff`;
const ESCAPED = String.raw`'(?:[^'\\]|\\[^]|'')*'?`;
/** Two strings with a line break between them are one, and the second has escapes if the first has. */
const CONTINUED = String.raw`[ \t\f\v]*(?:--[^\n\r]*)?[\n\r](?:[ \t\n\r\f\v]|--[^\n\r]*[\n\r])*`;
const PATTERNS = {
  space: String.raw`[ \t\n\r\f\v]+|--[^\n\r]*`,
  comment: String.raw`/\*`,
  string: String.raw`[eE]${ESCAPED}(?:${CONTINUED}${ESCAPED})*|'(?:[^']|'')*'?|(?<tag>\$(?:[${LETTER}][\d${LETTER}]*)?\$)[^]*?(?:\k<tag>|$)`,
  name: `"(?:[^"]|"")*"?`,
  number: String.raw`(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?`,
  // The colon of a slice, as in list[1:n], follows its operand at once.
  parameter: String.raw`(?<![\w)\]]):[${LETTER}][\d${LETTER}]*|\$\d+`,
  word: String.raw`[${LETTER}][\d$${LETTER}]*`,
  symbol: "::|[^]",
};
const KINDS = Object.keys(PATTERNS) as (keyof typeof PATTERNS)[];
const TOKEN = new RegExp(KINDS.map((kind) => `(?<${kind}>${PATTERNS[kind]})`).join("|"), "y");

/**
 * Splits SQL as PostgreSQL does with `standard_conforming_strings` on, leaving out spaces and comments. A string keeps
 * its quotes, and `$1` its dollar.
 */
export function postgresTokens(sql: string): SqlToken[] {
  const tokens: SqlToken[] = [];
  let depth = 0;
  for (let start = 0, end = 0; start < sql.length; start = end) {
    TOKEN.lastIndex = start;
    const groups = TOKEN.exec(sql)?.groups ?? {};
    const kind = KINDS.find((each) => groups[each] !== undefined) ?? "symbol";
    end = kind === "comment" ? endOfComment(sql, start) : TOKEN.lastIndex;
    if (kind === "space" || kind === "comment") continue;
    let value = sql.slice(start, end);
    if (value === ")") depth--;
    const around = value === "(" ? depth++ : depth;
    if (kind === "word") value = value.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());
    if (kind === "name") value = value.slice(1, -1).replaceAll('""', '"');
    if (kind === "parameter") value = value.replace(":", "");
    tokens.push({ kind, value, start, end, depth: around });
  }
  return tokens;
}

/** Comments nest. */
function endOfComment(sql: string, start: number): number {
  let open = 0;
  for (const mark of sql.slice(start).matchAll(/\/\*|\*\//g)) {
    open += mark[0] === "/*" ? 1 : -1;
    if (open === 0) return start + mark.index + 2;
  }
  return sql.length;
}
