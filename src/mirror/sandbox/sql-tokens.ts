export type SqlToken = {
  kind: "word" | "name" | "string" | "number" | "parameter" | "symbol";
  /** A word in lower case, a quoted name without its quotes, a parameter without its colon. */
  value: string;
  start: number;
  end: number;
  /** How many brackets are open around it. A bracket has the depth of what is outside it. */
  depth: number;
};

const TOKEN =
  /\s+|--[^\n]*|\/\*[\s\S]*?(?:\*\/|$)|('(?:[^']|'')*'?)|("(?:[^"]|"")*"?|`(?:[^`]|``)*`?|\[[^\]]*\]?)|(0[xX][\da-fA-F_]+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][+-]?\d+)?)|[:@$]([\w\u0080-\uffff]+)|([A-Za-z_\u0080-\uffff][\w$\u0080-\uffff]*)|(\|\||->>?|[<>!=]=|<>|<<|>>|[\s\S])/g;

const unquote = (text: string): string => text.slice(1, -1).replaceAll(text.charAt(0).repeat(2), text.charAt(0));

/** Splits SQLite's SQL, leaving out spaces and comments. What a statement may do is never decided from these. */
export function sqlTokens(sql: string): SqlToken[] {
  const tokens: SqlToken[] = [];
  let depth = 0;
  for (const match of sql.matchAll(TOKEN)) {
    const [text, string, name, number, parameter, word, symbol] = match;
    const add = (kind: SqlToken["kind"], value: string) =>
      tokens.push({ kind, value, start: match.index, end: match.index + text.length, depth });
    if (symbol === ")") depth--;
    if (string) add("string", unquote(string));
    else if (name) add("name", unquote(name));
    else if (number) add("number", number.replaceAll("_", ""));
    else if (parameter) add("parameter", parameter);
    else if (word) add("word", word.toLowerCase());
    else if (symbol) add("symbol", symbol);
    if (symbol === "(") depth++;
  }
  return tokens;
}

export const isWord = (token: SqlToken | undefined, ...words: string[]): boolean =>
  token?.kind === "word" && words.includes(token.value);

export const isSymbol = (token: SqlToken | undefined, symbol: string): boolean =>
  token?.kind === "symbol" && token.value === symbol;

export const isName = (token: SqlToken | undefined): boolean => token?.kind === "word" || token?.kind === "name";

/** Every name that stands before a dot, in lower case: the sources that a statement may mean, and its aliases. */
export function qualifiers(tokens: SqlToken[]): string[] {
  const names = tokens.filter((token, i) => isName(token) && isSymbol(tokens[i + 1], "."));
  return [...new Set(names.map((token) => token.value.toLowerCase()))];
}

/** The expression of the statement's own outer LIMIT. */
export function outerLimit(sql: string): string | undefined {
  const tokens = sqlTokens(sql);
  const at = tokens.findLastIndex((token) => token.depth === 0 && isWord(token, "limit"));
  const clause = at < 0 ? [] : tokens.slice(at + 1);
  const comma = clause.findIndex((token) => token.depth === 0 && isSymbol(token, ","));
  const offset = clause.findIndex((token) => token.depth === 0 && isWord(token, "offset"));
  const count = clause.slice(comma + 1, offset < 0 ? undefined : offset);
  return count.length > 0 ? sql.slice(count[0]?.start, count.at(-1)?.end) : undefined;
}

/** The statement without its closing semicolon or comment, so that it can stand in brackets. */
export function bareStatement(sql: string, tokens: SqlToken[]): string {
  return sql.slice(0, tokens.findLast((token) => !isSymbol(token, ";"))?.end ?? 0);
}
