import {
  type ActionStep,
  type ElementNode,
  type EvaluationContext,
  evaluate,
  evaluateRoot,
  isReactiveAssign,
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

/** Evaluates the program as a browser would, and gives what went wrong and the states that its controls lead to. */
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
  for (const change of changesIn(root, state, ctx)) {
    const variables = Object.keys(change).join();
    const count = tried.get(variables) ?? 0;
    if (variables === "" || count >= MOST_FOR_ONE_VARIABLE || next.size >= MOST_STATES) continue;
    tried.set(variables, count + 1);
    next.set(JSON.stringify(change), { ...state, ...change });
  }
  return { errors, next: [...next.values()] };
}

/** What each button sets, and for each Select its first other choice. */
function changesIn(node: unknown, state: State, ctx: EvaluationContext): State[] {
  if (Array.isArray(node)) return node.flatMap((child) => changesIn(child, state, ctx));
  const { type, typeName, props } = Object(node) as ElementNode;
  if (type !== "element") return [];
  if (typeName === "Button") {
    const steps: ActionStep[] = Object(props.action).steps ?? [];
    return [
      Object.fromEntries(
        steps.flatMap((step) => (step.type === "set" ? [[step.target, evaluate(step.valueAST, ctx)]] : [])),
      ),
    ];
  }
  if (typeName !== "Select" || !isReactiveAssign(props.value))
    return Object.values(props).flatMap((prop) => changesIn(prop, state, ctx));
  const { target } = props.value;
  const other = [props.items]
    .flat(8)
    .map((item) => Object(item).props?.value)
    .find((value) => value !== undefined && value !== state[target]);
  return other === undefined ? [] : [{ [target]: other }];
}
