import type { Outcome } from "../../contract/outcome.ts";
import type { LangProblem } from "../../contract/problem.ts";
import { validate } from "../../contract/validate.ts";
import { callsTo, constantText, type Program } from "../../lang/program.ts";
import { literalOf, type Traced } from "../../lang/trace/shape.ts";
import type { Trace } from "../../lang/trace/trace.ts";
import { argumentsOf, type TableOperation as Operation } from "../../sources/handles.ts";
import { asLangProblem } from "./problems.ts";

/** Checks the handle and arguments of each Mutation and @Stage. Nothing is run. */
export function checkWrites(
  program: Program,
  trace: Trace,
  resolve: (handle: string) => Outcome<Operation>,
): LangProblem[] {
  const writes = [
    ...callsTo(program, "Mutation").map(([statement, { args }]) => ({
      statement,
      handle: constantText(program, args[0]),
      args: trace.argumentsOf.get(statement),
    })),
    ...trace.steps
      .filter(({ name }) => name === "Stage")
      .map(({ statement, args }) => ({ statement, handle: literalOf(args[0]), args: args[1] })),
  ];

  return writes.flatMap(({ statement, handle, args }): LangProblem[] => {
    if (typeof handle !== "string") {
      return [
        {
          code: "unknown_handle",
          statement,
          message: "The handle is not a literal string.",
          hint: "Name one write handle, in quotes.",
        },
      ];
    }
    const operation = resolve(handle);
    if (!operation.ok) return [asLangProblem(statement, operation.problem)];
    if (args?.some(({ kind }) => kind === "unknown")) return [];
    const { summary, shape } = operation.value;
    const hint = `${summary}. The columns are: ${shape.columns.map(({ name }) => name).join(", ")}.`;
    const valid = validate(argumentsOf(operation.value), example(args ?? []), "bad_arguments", hint);
    return valid.ok ? [] : [asLangProblem(statement, valid.problem)];
  });
}

/** A value of this shape. What depends on state or on a row is checked when it is used, so any scalar stands in. */
function example([shape]: Traced): unknown {
  if (shape?.kind === "record")
    return Object.fromEntries([...shape.fields].map(([key, field]) => [key, example(field)]));
  if (shape?.kind === "list") return [];
  return shape?.kind === "value" && shape.literal !== undefined ? shape.literal : 1;
}
