import type { JsonSchema } from "../../contract/json-schema.ts";
import type { Outcome } from "../../contract/outcome.ts";
import type { LangProblem } from "../../contract/problem.ts";
import { callsTo, constantText, type Program } from "../../lang/program.ts";
import { literalOf, type Traced } from "../../lang/trace/shape.ts";
import type { Trace } from "../../lang/trace/trace.ts";
import { checkArgumentsOf, type Operation } from "../../sources/handles.ts";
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
    const schema = operation.value.action === "call" ? operation.value.remote.input : undefined;
    const valid = checkArgumentsOf(operation.value, Object(example(args ?? [], schema)));
    return valid.ok ? [] : [asLangProblem(statement, valid.problem)];
  });
}

const STAND_INS = { array: [], object: {}, boolean: true };

/** A value of this shape. What depends on state or on a row is checked when it is used, so any that fits stands in. */
function example([shape]: Traced, schema: JsonSchema | undefined): unknown {
  if (shape?.kind === "record")
    return Object.fromEntries(
      [...shape.fields].map(([key, field]) => [key, example(field, schema?.properties?.[key])]),
    );
  if (shape?.kind === "list") return [];
  if (shape?.kind === "value" && shape.literal !== undefined) return shape.literal;
  return schema?.enum?.[0] ?? STAND_INS[schema?.type as keyof typeof STAND_INS] ?? 1;
}
