import {
  type ASTNode,
  type ElementNode,
  type EvaluationContext,
  evaluate,
  evaluateRoot,
  type Library,
  type OpenUIError,
  type ParseResult,
} from "#openui/core";
import type { Args, Binding } from "../../../src/contract/read.ts";
import { repair } from "../../../src/lang/repair.ts";
import { FAILED, LOADING, PARTIAL, type Withheld } from "../../../src/lang/withheld.ts";
import { attachOrigins, traceOrigins } from "../receipt/trace-origins.ts";
import { keyOf, type ReadState } from "./reads.ts";
import { deferStage } from "./run-action.ts";
import { WITHHELD_REFS, withhold } from "./withhold.ts";
import type { MutationState } from "./writes.ts";

export type Query = {
  name: string;
  /** Absent while the query waits for another, or for the program to be finished. */
  binding?: Binding;
  refreshSeconds?: number;
  state: ReadState;
};

/** Everything that is on screen at one moment: the evaluated tree, and the reads that it was computed from. */
export type Frame = { root: ElementNode | null; queries: Query[]; errors: OpenUIError[] };

export type Runtime = { library: Library<unknown> } & Pick<EvaluationContext, "functions" | "actions">;

export type Inputs = {
  program: ParseResult;
  runtime: Runtime;
  getState: (name: string) => unknown;
  /** Absent until the program may read. */
  reads: ReadonlyMap<string, ReadState> | undefined;
  /** Those that have been run. */
  mutations?: ReadonlyMap<string, MutationState>;
};

const WAITING: ReadState = { status: "loading" };

function open({ program, runtime, getState, reads, mutations }: Inputs) {
  const queries = new Map<string, Query>();
  const context: EvaluationContext = {
    functions: runtime.functions,
    actions: runtime.actions,
    getState,
    resolveRef(name) {
      const state = query(name)?.state;
      if (state) return state.status === "ready" ? state.result : null;
      // The only other name is a mutation's.
      return WITHHELD_REFS.get(name) ?? mutations?.get(name) ?? { status: "idle" };
    },
  };
  const valueIn = (node: ASTNode | null): unknown => (node ? evaluate(repair(node), context) : undefined);

  function query(name: string): Query | undefined {
    if (queries.has(name)) return queries.get(name);
    const statement = program.queryStatements.find(({ statementId }) => statementId === name);
    if (!statement) return undefined;
    // Filed before its inputs are looked at, so that a cycle waits instead of recursing.
    const found: Query = { name, state: WAITING };
    queries.set(name, found);
    if (!reads) return found;

    const inputs = (statement.waitFor ?? []).map((input) => query(input)?.state ?? WAITING);
    const blocked = inputs.find(({ status }) => status === "failed") ?? inputs.find(({ status }) => status !== "ready");
    if (blocked) return Object.assign(found, { state: blocked });

    const binding = { handle: String(valueIn(statement.toolAST)), args: (valueIn(statement.argsAST) ?? {}) as Args };
    const refreshSeconds = Number(valueIn(statement.refreshAST)) || undefined;
    return Object.assign(found, { binding, refreshSeconds, state: reads.get(keyOf(binding)) ?? WAITING });
  }

  function stateOf(name: string): Withheld | undefined {
    const state = query(name)?.state ?? WAITING;
    if (state.status === "ready") return state.result.truncated ? PARTIAL : undefined;
    return state.status === "failed" ? FAILED : LOADING;
  }

  return { context, query, stateOf };
}

/** Evaluates a program against the answers that belong to its present state. A query's defaults are never used. */
export function evaluateFrame(inputs: Inputs): Frame {
  const { program, runtime } = inputs;
  const { context, query, stateOf } = open(inputs);
  const errors: OpenUIError[] = [];
  const queries = program.queryStatements.flatMap(({ statementId }) => query(statementId) ?? []);
  const tree = {
    root: repair(withhold(program.root, stateOf), deferStage),
    rootExpression: repair(withhold(program.rootExpression, stateOf), deferStage),
  };
  const evaluated = evaluateRoot(
    { ...program, ...tree },
    { ctx: context, library: runtime.library, store: null, errors },
  );
  const answered = queries.flatMap(({ name, state }) => (state.status === "ready" ? name : []));
  const origins = answered.length > 0 ? traceOrigins(tree.root ?? tree.rootExpression, answered, context) : undefined;
  const root = attachOrigins(evaluated, origins);
  // A root that is chosen by data is no component until the data has come.
  const settled = queries.every(({ state }) => state.status === "ready");
  return { root, queries, errors: errors.filter(({ code }) => settled || code !== "no-root") };
}

/** The value of one expression, or a marker when it cannot be known now. */
export function evaluateNow(node: ASTNode, inputs: Inputs): unknown {
  const { context, stateOf } = open(inputs);
  return evaluate(repair(withhold(node, stateOf)), context);
}
