import { type ASTNode, isElementNode } from "#openui/core";
import { COMPONENTS } from "../../../src/lang/components.ts";
import { isExpression } from "../../../src/lang/repair.ts";
import { FAILED, LOADING, PARTIAL, type Withheld } from "../../../src/lang/withheld.ts";

/** The queries that an expression reads, and those of them whose rows it counts or totals. */
type Uses = { reads: Set<string>; totals: Set<string> };

const TOTALS = new Set(["Count", "Sum", "Avg", "Min", "Max"]);

/** Names that no statement can have. The evaluator's `resolveRef` turns each into its marker. */
export const WITHHELD_REFS = new Map<string, Withheld>([
  ["#failed", FAILED],
  ["#loading", LOADING],
  ["#partial", PARTIAL],
]);

const isObject = (node: unknown): node is object => typeof node === "object" && node !== null;
const mapValues = (record: object, change: (value: unknown) => unknown) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));

// The parser shares one node among all uses of a statement, so a walk that forgets is exponential.
const known = new WeakMap<object, Uses>();

function usesOf(node: object): Uses {
  const found = known.get(node);
  if (found) return found;
  const uses: Uses = { reads: new Set(), totals: new Set() };
  known.set(node, uses);

  const expression = isExpression(node) ? node : undefined;
  // A name that has not streamed in yet may turn out to be a query.
  if (expression?.k === "Ph" || (expression?.k === "RuntimeRef" && expression.refType === "query")) {
    uses.reads.add(expression.n);
  }
  // @Run names a query without reading it: a button that retries must work while its query is down.
  const parts = expression?.k === "Comp" ? (expression.name === "Run" ? [] : expression.args) : Object.values(node);
  for (const part of parts.filter(isObject)) {
    const inner = usesOf(part);
    for (const name of inner.reads) uses.reads.add(name);
    for (const name of inner.totals) uses.totals.add(name);
  }
  if (expression && countedBy(expression)) uses.totals = uses.reads;
  if (expression && asksIfEmpty(expression)) uses.totals = new Set();
  return uses;
}

function countedBy(node: ASTNode): ASTNode | undefined {
  if (node.k === "Member") return node.field === "length" ? node.obj : undefined;
  return node.k === "Comp" && TOTALS.has(node.name) ? node.args[0] : undefined;
}

/** Whether there are any rows is known even when only some have come. */
function asksIfEmpty(node: ASTNode): boolean {
  if (node.k !== "BinOp" || node.right.k !== "Num" || node.right.v !== 0 || !/^(==|!=|>)$/.test(node.op)) return false;
  const counted = countedBy(node.left);
  return counted?.k === "Member" && counted.field === "rows";
}

/**
 * Rewrites a parsed tree so that each value computed from a query that has no whole answer becomes a marker. OpenUI
 * would compute on, and make a zero of a sum and "no rows" of a condition. Components and lists keep their places, so
 * a control keeps its focus, and each component gains `reads`: the names of its queries, separated by spaces.
 */
export function withhold<T>(tree: T, stateOf: (query: string) => Withheld | undefined): T {
  const done = new Map<object, unknown>();

  function marker(node: ASTNode | undefined, shown = true): ASTNode | undefined {
    if (!node) return undefined;
    const { reads, totals } = usesOf(node);
    for (const [n, reason] of WITHHELD_REFS) {
      const names = reason !== PARTIAL ? reads : shown ? totals : [];
      if ([...names].some((name) => stateOf(name) === reason)) return { k: "Ref", n };
    }
    return undefined;
  }

  function rewrite(node: object): unknown {
    const reads = [...usesOf(node).reads].join(" ");
    if (Array.isArray(node)) return node.map(visit);
    if (isElementNode(node)) return { ...node, props: { ...mapValues(node.props, visit), reads } };
    if (!isExpression(node)) return mapValues(node, visit);

    if (node.k === "Arr") return { ...node, els: node.els.map(visit) };
    if (node.k === "Obj") return { ...node, entries: node.entries.map(([key, value]) => [key, visit(value)]) };
    if (node.k === "Ternary") {
      // A bare count as a condition asks only whether there are rows.
      const condition = marker(node.cond, !countedBy(node.cond));
      return condition ?? { ...mapValues(node, visit), cond: node.cond };
    }
    if (node.k === "BinOp" && node.op === "&&") return marker(node.left) ?? { ...node, right: visit(node.right) };
    if (node.k === "Comp" && node.name === "Each") {
      const [list, variable, body] = node.args;
      return marker(list) ?? { ...node, args: [list, variable, visit(body)] };
    }
    if (node.k === "Comp" && node.mappedProps && Object.hasOwn(COMPONENTS, node.name)) {
      return { ...node, mappedProps: { ...mapValues(node.mappedProps, visit), reads: { k: "Str", v: reads } } };
    }
    return marker(node) ?? node;
  }

  function visit(node: unknown): unknown {
    if (!isObject(node) || usesOf(node).reads.size === 0) return node;
    if (!done.has(node)) done.set(node, rewrite(node));
    return done.get(node);
  }

  return visit(tree) as T;
}
