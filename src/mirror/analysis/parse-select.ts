import { Cursor } from "./cursor.ts";
import { readExpression, readExpressions, readOrder, readWindow } from "./parse-expression.ts";
import type { Core, Cte, FromItem, Item, Relation, Select } from "./syntax.ts";

const CLAUSES = ["from", "where", "group", "having", "order", "limit", "union", "intersect", "except"];
const JOIN_WORDS = ["natural", "left", "right", "full", "outer", "inner", "cross"];
const AFTER_TABLE = [...JOIN_WORDS, "join", "on", "using", "indexed", "not"];

/** The structure of a SELECT that SQLite has accepted. It checks nothing, and throws at a form that it does not know. */
export function parseSelect(sql: string): Select {
  const cursor = new Cursor(sql);
  const select = readSelect(cursor);
  if (cursor.peek() && !cursor.sees(";")) throw new SyntaxError(`Unread text at ${cursor.start}`);
  return select;
}

export const seesSelect = (cursor: Cursor): boolean => cursor.sees("select", "with", "values");

export function readSelect(cursor: Cursor): Select {
  return cursor.spanned(() => {
    const hasCtes = cursor.take("with", "recursive") || cursor.take("with");
    const ctes = hasCtes ? cursor.list(() => readCte(cursor)) : [];
    const arms = [readCores(cursor, "union")];
    while (cursor.sees("union", "intersect", "except")) {
      const operator = cursor.next().value as Core["operator"];
      cursor.take("all");
      arms.push(readCores(cursor, operator));
    }
    const orderBy = readOrder(cursor);
    const limit = cursor.take("limit") ? readExpressions(cursor).at(-1) : undefined;
    if (cursor.take("offset")) readExpression(cursor);
    return { ctes, cores: arms.flat(), orderBy, limit };
  });
}

function readCte(cursor: Cursor): Cte {
  return cursor.spanned(() => {
    const name = cursor.name();
    const columns = cursor.sees("(")
      ? cursor.bracketed(() => ({ names: cursor.list(() => cursor.name()), end: cursor.end }))
      : undefined;
    cursor.expect("as");
    cursor.take("not");
    cursor.take("materialized");
    return { name, columns, select: cursor.bracketed(() => readSelect(cursor)) };
  });
}

function readCores(cursor: Cursor, operator: Core["operator"]): Core[] {
  if (!cursor.take("values")) return [cursor.spanned(() => ({ operator, ...readClauses(cursor) }))];
  return cursor.list(() =>
    cursor.spanned(() => {
      const items = cursor
        .bracketed(() => readExpressions(cursor))
        .map((expr, i) => ({ expr, alias: `column${i + 1}` }));
      const bare = { distinct: false, from: [], groupBy: [], windows: new Map() };
      return { ...bare, operator, isValues: true, items, itemsEnd: cursor.end };
    }),
  );
}

function readClauses(cursor: Cursor): Omit<Core, "operator" | "start" | "end"> {
  cursor.expect("select");
  const distinct = cursor.take("distinct");
  cursor.take("all");
  const items = cursor.list(() => readItem(cursor));
  const itemsEnd = cursor.end;
  const { from = [], ...fromSpan } = cursor.take("from") ? cursor.spanned(() => ({ from: readFrom(cursor) })) : {};
  const where = cursor.take("where") ? readExpression(cursor) : undefined;
  const groupBy = cursor.take("group", "by") ? readExpressions(cursor) : [];
  const having = cursor.take("having") ? readExpression(cursor) : undefined;
  const named = () => {
    const name = cursor.name();
    cursor.expect("as");
    return [name, readWindow(cursor)] as const;
  };
  const windows = new Map(cursor.take("window") ? cursor.list(named) : []);
  const clauses = { isValues: false, distinct, items, itemsEnd, from, where, groupBy, having, windows };
  return "start" in fromSpan ? { ...clauses, fromSpan } : clauses;
}

function readItem(cursor: Cursor): Item {
  if (cursor.take("*")) return { star: true };
  if (cursor.word(1) === "." && cursor.word(2) === "*") {
    const of = cursor.name();
    cursor.take(".", "*");
    return { star: true, of };
  }
  return { expr: readExpression(cursor), alias: readAlias(cursor, []) };
}

function readAlias(cursor: Cursor, alsoEnding: string[]): string | undefined {
  if (cursor.take("as")) return cursor.name();
  const kind = cursor.peek()?.kind;
  const ends = cursor.sees(...CLAUSES, ...alsoEnding) || (cursor.sees("window") && cursor.word(2) === "as");
  return kind === undefined || kind === "symbol" || ends ? undefined : cursor.name();
}

function readFrom(cursor: Cursor): FromItem[] {
  const items: FromItem[] = [];
  let words: string[] = [];
  do {
    const join = (["left", "right", "full"] as const).find((side) => words.includes(side)) ?? "inner";
    const [first, ...more] = readJoined(cursor);
    const on = cursor.take("on") ? readExpression(cursor) : undefined;
    const using = cursor.take("using") ? cursor.bracketed(() => cursor.list(() => cursor.name())) : [];
    if (first) items.push({ ...first, join, natural: words.includes("natural"), on, using }, ...more);
    words = [];
    while (cursor.sees(...JOIN_WORDS)) words.push(cursor.next().value);
  } while (cursor.take("join") || cursor.take(","));
  return items;
}

/** One relation, or the several of a join in brackets. */
function readJoined(cursor: Cursor): FromItem[] {
  if (cursor.sees("(") && !["select", "with", "values"].includes(cursor.word(1))) {
    const inner = cursor.bracketed(() => readFrom(cursor));
    const alias = readAlias(cursor, AFTER_TABLE);
    return inner.map((item) => (alias && inner.length === 1 ? { ...item, alias } : item));
  }
  const item = cursor.spanned(() => ({ relation: readRelation(cursor) }));
  const alias = readAlias(cursor, AFTER_TABLE);
  if (cursor.take("indexed", "by")) cursor.name();
  cursor.take("not", "indexed");
  return [{ ...item, alias, join: "inner", natural: false, using: [] }];
}

function readRelation(cursor: Cursor): Relation {
  if (cursor.sees("(")) return { kind: "select", select: cursor.bracketed(() => readSelect(cursor)) };
  const path = cursor.path();
  if (!cursor.sees("(")) return { kind: "table", path };
  return { kind: "function", name: path.at(-1) ?? "", args: cursor.bracketed(() => readExpressions(cursor)) };
}
