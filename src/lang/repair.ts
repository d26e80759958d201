import { type ASTNode, type EvaluationContext, isElementNode, type Library } from "#openui/core";
import { isNull, plainText } from "./formats.ts";

type Fn = (...args: unknown[]) => unknown;

const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function toNumber(value: unknown): number | null {
  const n = typeof value === "object" || value === "" ? Number.NaN : Number(value);
  return Number.isFinite(n) ? n : null;
}

const arithmetic =
  (apply: (a: number, b: number) => number): Fn =>
  (left, right) => {
    const [a, b] = [toNumber(left), toNumber(right)];
    return a === null || b === null ? null : toNumber(apply(a, b));
  };

/** Numbers order as numbers and anything else as text, which orders ISO dates. Null has no order. */
function order(left: unknown, right: unknown): number {
  if (isNull(left) || isNull(right) || left === "" || right === "") return Number.NaN;
  const [a, b] = [toNumber(left), toNumber(right)];
  if (a !== null && b !== null) return a - b;
  const [x, y] = [plainText(left), plainText(right)];
  return x < y ? -1 : Number(x > y);
}

const TESTS: Record<string, Fn> = {
  ">": (a, b) => order(a, b) > 0,
  ">=": (a, b) => order(a, b) >= 0,
  "<": (a, b) => order(a, b) < 0,
  "<=": (a, b) => order(a, b) <= 0,
  // Not JavaScript's loose equality, in which "", "0E0" and "00" all equal 0.
  "==": (a, b) => same(a, b),
  "!=": (a, b) => !same(a, b),
  contains: (a, b) => plainText(a).toLowerCase().includes(plainText(b).toLowerCase()),
};

function same(a: unknown, b: unknown): boolean {
  if (isNull(a) || isNull(b)) return isNull(a) && isNull(b);
  const asBit = (value: unknown) =>
    typeof value === "boolean" && (typeof a === "number" || typeof b === "number") ? Number(value) : value;
  return plainText(asBit(a)) === plainText(asBit(b));
}

const aggregate =
  (apply: (numbers: number[]) => number, ofNoRows: number | null): Fn =>
  (list) => {
    const numbers = itemsOf(list).flatMap((item) => toNumber(item) ?? []);
    if (numbers.length > 0) return apply(numbers);
    return Array.isArray(list) && list.length === 0 ? ofNoRows : null;
  };

function eachNumber(apply: (n: number, decimals: number) => number): Fn {
  const fn: Fn = (value, decimals) => {
    if (Array.isArray(value)) return value.map((item) => fn(item, decimals));
    const n = toNumber(value);
    return n === null ? null : apply(n, toNumber(decimals) ?? 0);
  };
  return fn;
}

const sum = (numbers: number[]): number => numbers.reduce((total, n) => total + n, 0);
const add = arithmetic((a, b) => a + b);
const at = (item: unknown, path: unknown): unknown =>
  plainText(path)
    .split(".")
    .filter(Boolean)
    .reduce((value, key) => Object(value)[key], item);

/** What stands in for each operator and function that OpenUI answers wrongly without an error. */
const REPAIRS: Record<string, Fn> = {
  ...TESTS,
  "+": (a, b) => (typeof a === "string" || typeof b === "string" ? plainText(a) + plainText(b) : add(a, b)),
  "-": arithmetic((a, b) => a - b),
  "*": arithmetic((a, b) => a * b),
  "/": arithmetic((a, b) => a / b),
  "%": arithmetic((a, b) => a % b),
  Sum: aggregate(sum, 0),
  Avg: aggregate((numbers) => sum(numbers) / numbers.length, null),
  Min: aggregate((numbers) => numbers.reduce((a, b) => Math.min(a, b)), null),
  Max: aggregate((numbers) => numbers.reduce((a, b) => Math.max(a, b)), null),
  Round: eachNumber((n, decimals) => Math.round(n * 10 ** decimals) / 10 ** decimals),
  Abs: eachNumber((n) => Math.abs(n)),
  Floor: eachNumber((n) => Math.floor(n)),
  Ceil: eachNumber((n) => Math.ceil(n)),
  Filter: (list, path, op, value) => itemsOf(list).filter((item) => TESTS[plainText(op)]?.(at(item, path), value)),
  present: (value) => (Array.isArray(value) && value.length === 0 ? null : value),
  flat: (value) => itemsOf(value).flat(32),
};

// No program can spell these names.
const call = (name: string, ...args: ASTNode[]): ASTNode => ({ k: "Comp", name: `#${name}`, args });
const PARAMS = { type: "object", properties: { a: {}, b: {}, c: {}, d: {} } };

/** The functions and actions that OpenUI's evaluator needs for a repaired program. */
export function callablesOf(library: Library<unknown>): Pick<EvaluationContext, "functions" | "actions"> {
  const schema = library.toJSONSchema();
  const own = Object.entries(schema.functions ?? {}).map(([name, spec]) => [
    name,
    { ...spec, fn: library.functions?.[name]?.fn },
  ]);
  const repairs = Object.entries(REPAIRS).map(([name, fn]) => [
    `#${name}`,
    { params: PARAMS, fn: ({ a, b, c, d }: Record<string, unknown>) => fn(a, b, c, d) ?? null },
  ]);
  return { functions: Object.fromEntries([...own, ...repairs]), actions: schema.actions };
}

const KINDS = /^(Comp|(State|Runtime)?Ref|BinOp|UnaryOp|Ternary|Member|Index|Assign|Str|Num|Bool|Null|Arr|Obj|Ph)$/;
export const isExpression = (node: object): node is ASTNode =>
  "k" in node && typeof node.k === "string" && KINDS.test(node.k);

function repairNode(node: ASTNode): ASTNode {
  if (node.k === "Ternary") return { ...node, cond: call("present", node.cond) };
  if (node.k === "UnaryOp")
    return node.op === "!"
      ? { ...node, operand: call("present", node.operand) }
      : call("-", { k: "Num", v: 0 }, node.operand);
  if (node.k === "BinOp")
    return Object.hasOwn(REPAIRS, node.op)
      ? call(node.op, node.left, node.right)
      : { ...node, left: call("present", node.left) };
  if (node.k !== "Comp") return node;
  if (node.name === "Action") return { ...node, args: [call("flat", { k: "Arr", els: node.args })] };
  return Object.hasOwn(REPAIRS, node.name) ? call(node.name, ...node.args) : node;
}

/**
 * Rewrites a parsed tree, just before it is evaluated, so that a missing value or a division by zero stays missing in
 * place of becoming 0, dates compare, `contains` ignores case, an empty list is false, and steps may come in lists.
 * `further` is a further rewrite of each expression.
 */
export function repair<T>(tree: T, further = (node: ASTNode): ASTNode => node): T {
  // The parser shares one node among all uses of a statement, so a walk that forgets is exponential.
  const done = new Map<object, unknown>();
  function visit(node: unknown): unknown {
    if (typeof node !== "object" || node === null || (isElementNode(node) && node.hasDynamicProps === false))
      return node;
    if (!done.has(node)) {
      const inner: Record<string, unknown> = Array.isArray(node) ? Object(node.slice()) : { ...node };
      for (const key of Object.keys(inner)) inner[key] = visit(inner[key]);
      done.set(node, isExpression(inner) ? further(repairNode(inner)) : inner);
    }
    return done.get(node);
  }
  return visit(tree) as T;
}
