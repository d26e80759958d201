import type { Cursor } from "./cursor.ts";
import { readSelect, seesSelect } from "./parse-select.ts";
import type { Expr, ExprBody, Window } from "./syntax.ts";

/** SQLite's operators, loosest first. */
const LEVELS = [
  "or",
  "and",
  "",
  "= == != <> is in like glob regexp match between isnull notnull not",
  "< <= > >=",
  "& | << >>",
  "+ -",
  "* / %",
  "|| -> ->>",
  "collate",
];
const STRENGTH = new Map(
  LEVELS.flatMap((level, i) => (level ? level.split(" ").map((word) => [word, i] as const) : [])),
);
const [NOT, EQUALITY, UNARY] = [2, 3, LEVELS.length];

const operation = (operator: string, ...args: Expr[]): ExprBody => ({ kind: "operation", operator, args });

export function readExpression(cursor: Cursor, weakest = 0): Expr {
  let left = cursor.spanned(() => readOperand(cursor));
  for (;;) {
    const strength = STRENGTH.get(cursor.word());
    if (strength === undefined || strength < weakest) return left;
    left = { ...readOperator(cursor, left, strength), start: left.start, end: cursor.end };
  }
}

export const readExpressions = (cursor: Cursor): Expr[] =>
  cursor.sees(")") ? [] : cursor.list(() => readExpression(cursor));

function readOperator(cursor: Cursor, left: Expr, strength: number): ExprBody {
  const not = cursor.take("not") ? "not " : "";
  const word = cursor.next().value;
  const operator = not + (word === "==" ? "=" : word);
  const right = () => readExpression(cursor, strength + 1);
  switch (word) {
    case "null":
    case "isnull":
    case "notnull":
      return operation(operator, left);
    case "collate":
      cursor.name();
      return operation(operator, left);
    case "is": {
      const same = cursor.take("not") === cursor.take("distinct", "from");
      return operation(same ? "is" : "is not", left, right());
    }
    case "between": {
      const low = readExpression(cursor, EQUALITY);
      cursor.expect("and");
      return operation(operator, left, low, right());
    }
    default: {
      const operands = [left, right()];
      return operation(operator, ...operands, ...(cursor.take("escape") ? [right()] : []));
    }
  }
}

function readOperand(cursor: Cursor): ExprBody {
  if (cursor.take("not")) return operation("not", readExpression(cursor, NOT));
  if (cursor.sees("-", "+", "~")) return operation(cursor.next().value, readExpression(cursor, UNARY));
  if (cursor.take("null")) return { kind: "literal", value: null };
  if (cursor.take("case")) return readCase(cursor);
  if (cursor.take("exists"))
    return { kind: "subquery", exists: true, select: cursor.bracketed(() => readSelect(cursor)) };
  if (cursor.take("cast", "(")) {
    const arg = readExpression(cursor);
    cursor.expect("as");
    const type = cursor.rest();
    cursor.expect(")");
    return { kind: "cast", arg, type };
  }
  if (cursor.sees("(")) {
    return cursor.bracketed(() => {
      if (seesSelect(cursor)) return { kind: "subquery", exists: false, select: readSelect(cursor) };
      const [first, ...more] = readExpressions(cursor);
      return first && more.length === 0 ? first : operation("row", ...(first ? [first, ...more] : []));
    });
  }

  // A blob is an x that touches a string.
  const [token, after] = [cursor.peek(), cursor.peek(1)];
  if (cursor.sees("x") && after?.kind === "string" && after.start === token?.end) cursor.next();
  switch (cursor.peek()?.kind) {
    case "string":
      if (cursor.word(1) === ".") break;
      return { kind: "literal", value: cursor.next().value };
    case "number": {
      const { value } = cursor.next();
      return { kind: "literal", value: Number(value), real: /^(?!0x).*[.e]/i.test(value) };
    }
    case "parameter":
      return { kind: "parameter", name: cursor.next().value };
  }
  const path = cursor.path();
  return cursor.sees("(") ? readCall(cursor, path.join(".")) : { kind: "column", path };
}

function readCase(cursor: Cursor): ExprBody {
  const subject = cursor.sees("when") ? undefined : readExpression(cursor);
  const branches: { test?: Expr; result: Expr }[] = [];
  while (cursor.take("when")) {
    const when = readExpression(cursor);
    cursor.expect("then");
    const test = subject ? { ...operation("=", subject, when), start: when.start, end: when.end } : when;
    branches.push({ test, result: readExpression(cursor) });
  }
  const otherwise: Expr = cursor.take("else")
    ? readExpression(cursor)
    : { kind: "literal", value: null, start: cursor.end, end: cursor.end };
  cursor.expect("end");
  return { kind: "case", branches: [...branches, { result: otherwise }] };
}

function readCall(cursor: Cursor, name: string): ExprBody {
  cursor.expect("(");
  const distinct = cursor.take("distinct");
  cursor.take("all");
  const args = cursor.take("*") ? [] : readExpressions(cursor);
  const order = readOrder(cursor);
  cursor.expect(")");

  if (name === "iif" || name === "if") {
    const none: Expr = { kind: "literal", value: null, start: cursor.end, end: cursor.end };
    const results = args.length % 2 === 0 ? [...args, none] : args;
    const branches = results.flatMap((result, i) =>
      i % 2 === 1 ? [{ test: results[i - 1], result }] : i === results.length - 1 ? [{ result }] : [],
    );
    return { kind: "case", branches };
  }

  let filter: Expr | undefined;
  if (cursor.take("filter", "(", "where")) {
    filter = readExpression(cursor);
    cursor.expect(")");
  }
  let over: Window | undefined;
  if (cursor.take("over"))
    over = cursor.sees("(") ? readWindow(cursor) : { base: cursor.name(), partition: [], order: [] };
  return { kind: "call", name, args, distinct, order, filter, over };
}

export function readWindow(cursor: Cursor): Window {
  return cursor.bracketed(() => {
    const base = cursor.sees(")", "partition", "order", "rows", "range", "groups") ? undefined : cursor.name();
    const partition = cursor.take("partition", "by") ? readExpressions(cursor) : [];
    const order = readOrder(cursor);
    cursor.rest();
    return { base, partition, order };
  });
}

export function readOrder(cursor: Cursor): Expr[] {
  if (!cursor.take("order", "by")) return [];
  return cursor.list(() => {
    const term = readExpression(cursor);
    if (cursor.sees("asc", "desc")) cursor.next();
    if (cursor.take("nulls")) cursor.next();
    return term;
  });
}
