export type Token = { kind: "comment" | "string" | "name" | "param" | "number" | "keyword" | "plain"; text: string };

const KEYWORDS =
  `select from where group by order having limit offset join left right full inner outer cross on using as and or
  not in is null like glob between exists case when then else end distinct union all except intersect with recursive over
  partition filter window asc desc cast values true false`.split(/\s+/);

// An unclosed string or comment runs to the end, as it does for SQLite.
const PATTERNS: [Token["kind"], string][] = [
  ["comment", String.raw`--.*|/\*[^]*?(?:\*/|$)`],
  ["string", "'[^']*'?"],
  ["name", String.raw`"[^"]*"?|\x60[^\x60]*\x60?|\[[^\]]*\]?`],
  ["param", String.raw`:[\p{L}_][\p{L}\d_]*`],
  ["number", String.raw`\d+(?:\.\d+)?`],
  ["keyword", String.raw`(?:${KEYWORDS.join("|")})(?![\p{L}\d_])`],
  ["plain", String.raw`[\p{L}_][\p{L}\d_]*|\s+|[^]`],
];
const TOKEN = new RegExp(PATTERNS.map(([kind, pattern]) => `(?<${kind}>${pattern})`).join("|"), "giu");

/** Splits SQL so that the pieces, joined, are the text again. */
export const tokenize = (sql: string): Token[] =>
  [...sql.matchAll(TOKEN)].map(({ 0: text, groups }) => ({
    kind: PATTERNS.find(([kind]) => groups?.[kind] !== undefined)?.[0] ?? "plain",
    text,
  }));

/** The server binds these itself. */
const GIVEN = ["today", "now"];

export function parameterNames(sql: string): string[] {
  const names = tokenize(sql).flatMap(({ kind, text }) => (kind === "param" ? text.slice(1) : []));
  return [...new Set(names)].filter((name) => !GIVEN.includes(name));
}

/** A typed parameter is a number only if it reads back the same, so `00420` and 19-digit ids stay text. */
export const parameterValue = (text: string): string | number =>
  Number.isFinite(Number(text)) && String(Number(text)) === text && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER
    ? Number(text)
    : text;
