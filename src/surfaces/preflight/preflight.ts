import { evaluateRoot, type OpenUIError } from "#openui/core";
import type { ReadContext, ReadGate } from "../../authority/read-gate.ts";
import { type Failure, type Outcome, ok } from "../../contract/outcome.ts";
import type { LangProblem, Warning } from "../../contract/problem.ts";
import type { ReadResult } from "../../contract/read.ts";
import { type ProgramLimits, readProgram } from "../../lang/program.ts";
import { headless } from "../../lang/schema.ts";
import { literalOf } from "../../lang/trace/shape.ts";
import { traceProgram } from "../../lang/trace/trace.ts";
import { readMarkup } from "./markup.ts";
import { distinct } from "./problems.ts";
import { checkQueries, contextFor, runQueries } from "./queries.ts";
import { checkSafety } from "./unsafe-html.ts";
import { checkWrites } from "./writes.ts";

export type Passed = { lang: string; warnings: Warning[]; results: ReadResult[] };

const MOST_PROBLEMS = 30;

/** Decides whether a program may become a surface, and reports every problem at once. */
export async function preflight(
  gate: ReadGate,
  context: ReadContext,
  source: string,
  limits: ProgramLimits,
): Promise<Outcome<Passed>> {
  const program = readProgram(source, limits);
  if (Array.isArray(program)) return refuse(program);

  const { library, parse } = headless();
  const parsed = parse(program.text);
  const state = parsed.stateDeclarations;
  const queries = checkQueries(program);
  const run = await runQueries(parsed, queries.runnable, state, (binding) => gate.read(context, binding));
  const trace = traceProgram(program, run.results);

  const problems = [
    ...queries.problems,
    ...run.problems,
    ...trace.problems,
    ...checkWrites(program, trace, (handle) => gate.resolve(context, handle, "stage")),
  ];
  for (const { statement, props } of trace.elements) {
    for (const template of props.template ?? []) {
      checkSafety(readMarkup(String(literalOf([template]) ?? "")), (code, message, hint) =>
        problems.push({ code, statement, message, hint }),
      );
    }
  }

  // OpenUI has the last word, but where the trace has spoken its hint is the better one.
  const errors: OpenUIError[] = [];
  if (problems.length === 0)
    evaluateRoot(parsed, { ctx: contextFor(state, run.results), library, store: null, errors });
  const spokenFor = new Set(problems.map(({ statement }) => statement));
  for (const { statementId: statement = "root", message } of [...parsed.meta.errors, ...errors]) {
    if (!spokenFor.has(statement))
      problems.push({ code: "parse", statement, message, hint: "Check the signature with ListComponents." });
  }
  if (problems.length > 0) return refuse(problems);

  const unused = trace.unused.map((name) => ({
    code: "unused",
    message: `${name} is not reached from root, so it is not shown.`,
  }));
  return ok({
    lang: program.text,
    warnings: distinct([...run.warnings, ...unused]),
    results: [...run.results.values()],
  });
}

function refuse(found: LangProblem[]): Failure {
  const problems = distinct(found);
  const count = problems.length === 1 ? "1 problem" : `${problems.length} problems`;
  return {
    ok: false,
    problem: {
      code: "refused_surface",
      message: `The screen was refused for ${count}.`,
      hint: "Mend each one and compose again.",
      problems: problems.slice(0, MOST_PROBLEMS),
    },
  };
}
