import {
  type ActionStep,
  type ElementNode,
  evaluate,
  evaluateRoot,
  type OpenUIError,
  type ParseResult,
} from "#openui/core";
import { headless } from "../../lang/schema.ts";
import { contextFor, type QueryRun, type State } from "./queries.ts";

/** Bounds the reads that one program can cause. */
const MOST_STATES = 8;
const MOST_FOR_ONE_VARIABLE = 3;
/** Enough rows to draw everything once. */
const ROWS = 2;

/** Evaluates the program as a browser would, and gives what went wrong and the states that its buttons lead to. */
export function evaluateHeadlessly(
  parsed: ParseResult,
  state: State,
  { results }: QueryRun,
): { errors: OpenUIError[]; next: State[] } {
  const errors: OpenUIError[] = [];
  const ctx = contextFor(
    state,
    new Map([...results].map(([name, result]) => [name, { ...result, rows: result.rows.slice(0, ROWS) }])),
  );
  const root = evaluateRoot(parsed, { ctx, library: headless().library, store: null, errors });

  const next = new Map<string, State>();
  const tried = new Map<string, number>();
  for (const steps of plansIn(root)) {
    const sets = steps.filter((step) => step.type === "set");
    const variables = sets.map(({ target }) => target).join();
    const count = tried.get(variables) ?? 0;
    if (sets.length === 0 || count >= MOST_FOR_ONE_VARIABLE || next.size >= MOST_STATES) continue;
    const after = {
      ...state,
      ...Object.fromEntries(sets.map(({ target, valueAST }) => [target, evaluate(valueAST, ctx)])),
    };
    tried.set(variables, count + 1);
    next.set(JSON.stringify(after), after);
  }
  return { errors, next: [...next.values()] };
}

function plansIn(node: unknown): ActionStep[][] {
  if (Array.isArray(node)) return node.flatMap(plansIn);
  const { type, typeName, props } = Object(node) as ElementNode;
  if (type !== "element") return [];
  return typeName === "Button" ? [Object(props.action).steps ?? []] : Object.values(props).flatMap(plansIn);
}
