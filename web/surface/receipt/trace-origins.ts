import { type ASTNode, type EvaluationContext, evaluate, isElementNode } from "#openui/core";
import { COMPONENTS } from "../../../src/lang/components.ts";
import { isExpression } from "../../../src/lang/repair.ts";
import { columnOf, computedFrom, type Origin, partOf, type Ref, refsOf, withOrigins } from "./origin.ts";

type Call = Extract<ASTNode, { k: "Comp" }>;
type Scope = ReadonlyMap<string, { value: unknown; origin: Origin }>;

/** Given a list, these give a list, item for item. Names with # are those that `repair` puts in. */
const ITEMWISE = /^(Number|Money|Percent|Date|Ago|#Round|#Abs|#Floor|#Ceil)$/;
const STEPS = /^(Action|Run|Set|Reset|OpenUrl|ToAssistant|Stage)$/;
const LIST = "#list";
const NULL: ASTNode = { k: "Null" };

const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function list(items: Origin[], chosenBy: Ref[] = []): Origin {
  return chosenBy.length > 0 || items.some(Boolean) ? { kind: "list", items, chosenBy } : undefined;
}

function record(entries: [string, Origin][]): Origin {
  return entries.some(([, origin]) => origin) ? { kind: "record", fields: Object.fromEntries(entries) } : undefined;
}

/** What decided which items a list has. With no items, that is all that it has to show for itself. */
function choosersOf(origin: Origin, count: number): Ref[] {
  if (origin?.kind === "list") return origin.chosenBy;
  return count > 0 ? [] : refsOf(origin);
}

/**
 * Follows a repaired tree as OpenUI evaluates it, and gives the origin of all that it comes to. Wherever the way
 * depends on a value (a condition, an index, an order) OpenUI is asked for that value, so the two cannot disagree.
 */
export function traceOrigins(tree: unknown, queries: string[], context: EvaluationContext): Origin {
  function valueIn(node: ASTNode, scope: Scope): unknown {
    const resolveRef = (name: string): unknown => (scope.has(name) ? scope.get(name)?.value : context.resolveRef(name));
    return evaluate(node, { ...context, resolveRef });
  }

  function trace(node: unknown, scope: Scope): Origin {
    if (typeof node !== "object" || node === null) return undefined;
    if (Array.isArray(node)) return list(node.map((item) => trace(item, scope)));
    if (!isExpression(node)) return record(Object.entries(node).map(([key, part]) => [key, trace(part, scope)]));

    switch (node.k) {
      case "Ref":
      case "RuntimeRef":
        if (scope.has(node.n)) return scope.get(node.n)?.origin;
        return queries.includes(node.n) ? { kind: "read", ref: { query: node.n, path: [] } } : undefined;
      case "Arr":
        return trace(node.els, scope);
      case "Obj":
        return trace(Object.fromEntries(node.entries), scope);
      case "Member": {
        const holder = trace(node.obj, scope);
        const plucks = holder && node.field !== "length" && Array.isArray(valueIn(node.obj, scope));
        return plucks ? columnOf(holder, node.field) : partOf(holder, node.field);
      }
      case "Index": {
        const part = partOf(trace(node.obj, scope), String(valueIn(node.index, scope)));
        return decidedBy(node.index, part, scope);
      }
      case "Ternary":
        return decidedBy(node.cond, trace(valueIn(node.cond, scope) ? node.then : node.else, scope), scope);
      case "BinOp": {
        // `repair` leaves no other operators than && and ||.
        const takesRight = Boolean(valueIn(node.left, scope)) === (node.op === "&&");
        return takesRight ? decidedBy(node.left, trace(node.right, scope), scope) : trace(node.left, scope);
      }
      case "UnaryOp":
        return computedFrom([trace(node.operand, scope)]);
      case "Comp":
        return traceCall(node, scope);
      default:
        return undefined;
    }
  }

  /** In `r.late ? "Late" : "On time"`, the author's word stands for the data that picked it. */
  function decidedBy(condition: ASTNode, chosen: Origin, scope: Scope): Origin {
    return chosen && chosen.kind !== "computed" ? chosen : computedFrom([chosen, trace(condition, scope)]);
  }

  function traceCall(node: Call, scope: Scope): Origin {
    const { name, args } = node;
    if (Object.hasOwn(COMPONENTS, name)) return record([["props", trace(node.mappedProps, scope)]]);
    if (STEPS.test(name)) return undefined;
    const [first = NULL, ...rest] = args;
    const origin = trace(first, scope);
    if (name === "#present") return origin;
    if (name === "First") return partOf(origin, 0);
    if (name === "Last") return partOf(origin, Math.max(0, itemsOf(valueIn(first, scope)).length - 1));
    if (name === "Each") return traceEach(node, origin, scope);
    if (name === "Sort" || name === "#Filter") return traceChoice(node, origin, scope);

    const origins = [origin, ...rest.map((arg) => trace(arg, scope))];
    const items = ITEMWISE.test(name) && valueIn(first, scope);
    if (!Array.isArray(items)) return computedFrom(origins);
    const isList = args.map((arg, place) => place === 0 || Array.isArray(valueIn(arg, scope)));
    return list(
      items.map((_, index) => computedFrom(origins.map((one, place) => (isList[place] ? partOf(one, index) : one)))),
      choosersOf(origin, items.length),
    );
  }

  function traceEach({ args: [first = NULL, variable, body] }: Call, origin: Origin, scope: Scope): Origin {
    const name = variable?.k === "Str" ? variable.v : variable?.k === "Ref" ? variable.n : "";
    const items = itemsOf(valueIn(first, scope));
    // OpenUI fills in an outer loop's name first, so an inner loop cannot take it over.
    const inner = (value: unknown, index: number): Scope =>
      new Map([[name, { value, origin: partOf(origin, index) }], ...scope]);
    return list(
      items.map((value, index) => trace(body, inner(value, index))),
      choosersOf(origin, items.length),
    );
  }

  /** Sorting is stable and a filter keeps all equal items or none, so equal items come out in the order they went in. */
  function traceChoice({ name, args: [first = NULL, ...rest] }: Call, origin: Origin, scope: Scope): Origin {
    const items = itemsOf(valueIn(first, scope));
    const places = new Map<unknown, number[]>();
    for (let index = items.length - 1; index >= 0; index--) {
      if (!places.get(items[index])?.push(index)) places.set(items[index], [index]);
    }
    const call: Call = { k: "Comp", name, args: [{ k: "Ref", n: LIST }, ...rest] };
    const chosen = itemsOf(valueIn(call, new Map([...scope, [LIST, { value: items, origin }]])));

    const [field = NULL, , comparand] = rest;
    const path = String(valueIn(field, scope) ?? "").split(".");
    const tested = name === "Sort" ? [] : [path.filter(Boolean).reduce(columnOf, origin), trace(comparand, scope)];
    return list(
      chosen.map((item) => partOf(origin, places.get(item)?.pop() ?? -1)),
      [...choosersOf(origin, items.length), ...tested.flatMap(refsOf).map((ref) => ({ ...ref, chooses: true }))],
    );
  }

  return trace(tree, new Map());
}

/** Hands each component of an evaluated tree the origins of its own props. */
export function attachOrigins<T>(value: T, origin: Origin): T {
  if (origin?.kind === "list" && Array.isArray(value)) {
    return value.map((item, index) => attachOrigins(item, origin.items[index])) as T;
  }
  if (origin?.kind !== "record" || !isElementNode(value)) return value;
  const own = origin.fields.props;
  const props = Object.entries(value.props).map(([name, prop]) => [name, attachOrigins(prop, partOf(own, name))]);
  return { ...value, props: withOrigins(Object.fromEntries(props), own) };
}
