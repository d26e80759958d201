import type { ReadContext, ReadGate } from "../../authority/read-gate.ts";
import { type Failure, type Outcome, ok } from "../../contract/outcome.ts";
import type { LangProblem, Warning } from "../../contract/problem.ts";
import type { ReadResult } from "../../contract/read.ts";
import { type ProgramLimits, readProgram } from "../../lang/program.ts";
import { repair } from "../../lang/repair.ts";
import { headless } from "../../lang/schema.ts";
import type { Served } from "../../lang/trace/query-shape.ts";
import { traceProgram } from "../../lang/trace/trace.ts";
import { checkDrift, type Grounding } from "./binding-drift.ts";
import { checkControls } from "./dead-controls.ts";
import { checkSections } from "./empty-sections.ts";
import { withJsonSamples } from "./json-samples.ts";
import { distinct } from "./problems.ts";
import { checkQueries, type Read, runQueries } from "./queries.ts";
import { readScreen } from "./screen.ts";
import { checkAggregates, checkAssembly, checkUnits } from "./shown-values.ts";
import { evaluateHeadlessly } from "./states.ts";
import { checkStaticData } from "./static-data.ts";
import { checkSafety } from "./unsafe-html.ts";
import { warningsOf } from "./warnings.ts";
import { checkWrites } from "./writes.ts";

export type Passed = { lang: string; warnings: Warning[]; results: ReadResult[] };
type Host = { gate: Pick<ReadGate, "read" | "resolve" | "sources">; context: ReadContext; limits: ProgramLimits };

/** On a large table each further state costs whole seconds. The browser withholds what an untried one gets wrong. */
const FURTHER_STATES_MS = 5_000;
const MOST_PROBLEMS = 30;

/** Decides whether a program may become a surface, and reports every problem at once. */
export async function preflight(
  { gate, context, limits }: Host,
  source: string,
  grounding?: Grounding,
): Promise<Outcome<Passed>> {
  const program = readProgram(source, limits);
  if (Array.isArray(program)) return refuse(program);
  const parsed = repair(headless().parse(program.text));

  const answers = new Map<string, ReturnType<Read>>();
  const read: Read = (binding) => {
    const key = JSON.stringify(binding);
    if (!answers.has(key)) answers.set(key, gate.read(context, binding));
    return answers.get(key) as ReturnType<Read>;
  };
  const queries = checkQueries(program);
  const first = await runQueries(parsed, queries.runnable, parsed.stateDeclarations, read);
  const { errors, next } =
    parsed.meta.errors.length > 0
      ? { errors: [], next: [] }
      : evaluateHeadlessly(parsed, parsed.stateDeclarations, first);
  const runs = [first];
  const deadline = performance.now() + FURTHER_STATES_MS;
  for (const state of next) {
    if (performance.now() > deadline) break;
    const run = await runQueries(parsed, queries.runnable, state, read);
    errors.push(...evaluateHeadlessly(parsed, state, run).errors);
    runs.push(run);
  }

  const served = new Map<string, Served>();
  for (const [name, result] of first.results) {
    const fullest =
      runs.flatMap(({ results }) => results.get(name) ?? []).find(({ rows }) => rows.length > 0) ?? result;
    served.set(
      name,
      fullest.columns.some(({ type }) => type === "json")
        ? await withJsonSamples(fullest, gate.sources(context), read)
        : fullest,
    );
  }

  const trace = traceProgram(program, served);
  const problems = [
    ...queries.problems,
    ...runs.flatMap((run) => run.problems),
    ...trace.problems,
    ...checkWrites(program, trace, (handle) => gate.resolve(context, handle, "stage")),
    ...(grounding ? checkDrift(program, trace, first.results, grounding) : []),
  ];
  const screen = readScreen(trace, problems);
  const results = [...first.results.values()];
  for (const { element, markup } of screen.canvases) checkSafety(markup, screen.reportOn(element));
  checkStaticData(program, screen, [...results, ...(grounding?.reads ?? [])]);
  checkAggregates(
    screen,
    runs.map((run) => run.results),
  );
  checkUnits(screen);
  checkAssembly(screen, results);
  checkControls(program, screen);
  checkSections(screen);

  // OpenUI has the last word, but where the trace has spoken its hint is the better one.
  const spokenFor = new Set(problems.map(({ statement }) => statement));
  for (const { statementId: statement = "root", message } of [
    ...parsed.meta.errors,
    ...(problems.length > 0 ? [] : errors),
  ]) {
    if (!spokenFor.has(statement))
      problems.push({ code: "parse", statement, message, hint: "Check the signature with ListComponents." });
  }
  return problems.length > 0
    ? refuse(problems)
    : ok({ lang: program.text, results, warnings: distinct(warningsOf(screen, first.results)) });
}

export function refuse(found: LangProblem[]): Failure {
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
