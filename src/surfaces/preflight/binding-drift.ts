import { isDeepStrictEqual } from "node:util";
import { SHARED_HANDLES } from "../../authority/access.ts";
import type { LangProblem } from "../../contract/problem.ts";
import type { ReadResult } from "../../contract/read.ts";
import type { Program } from "../../lang/program.ts";
import { isFixed, type Traced } from "../../lang/trace/shape.ts";
import type { Trace } from "../../lang/trace/trace.ts";

/** What an agent's turn has seen, and so may bind. */
export type Grounding = {
  reads: readonly ReadResult[];
  /** The version that is being patched. Its queries were grounded when it was made. */
  base?: Program;
};

/** How many rows, and from where, changes no row's meaning. */
const PAGING = ["limit", "offset"];

/** Whether the arguments of a read could be these. What depends on state or on a row could be anything. */
function admits(traced: Traced, read: unknown): boolean {
  const [shape, other] = traced;
  if (!shape || other) return true;
  if (shape.kind === "value") return !isFixed(shape) || shape.literal === undefined || shape.literal === (read ?? null);
  if (shape.kind === "list")
    return (
      !shape.slots ||
      (Array.isArray(read) &&
        read.length === shape.slots.length &&
        shape.slots.every((slot, i) => admits(slot, read[i])))
    );
  if (shape.kind !== "record") return true;
  const given: Record<string, unknown> = Object(read);
  return [...new Set([...shape.fields.keys(), ...Object.keys(given)])].every((key) => {
    const field = shape.fields.get(key);
    return field ? admits(field, given[key]) : false;
  });
}

function withoutPaging(traced: Traced): Traced {
  return traced.map((shape) =>
    shape.kind === "record"
      ? { ...shape, fields: new Map([...shape.fields].filter(([key]) => !PAGING.includes(key))) }
      : shape,
  );
}

/** Law: the screen binds what the model saw. */
export function checkDrift(
  program: Program,
  trace: Trace,
  results: ReadonlyMap<string, ReadResult>,
  { reads, base }: Grounding,
): LangProblem[] {
  const sourcesRead = new Set(reads.flatMap(({ sources }) => sources.map(({ source }) => source)));
  return [...results].flatMap(([statement, { sources, binding }]): LangProblem[] => {
    if (isDeepStrictEqual(base?.statements.get(statement), program.statements.get(statement))) return [];
    const drift = (message: string, hint: string) => [{ code: "binding_drift" as const, statement, message, hint }];

    const unread = sources.find(({ source }) => !sourcesRead.has(source));
    // A search spans whatever may be read, and is grounded by any search.
    if (unread && !(binding.handle === "search" && reads.some((read) => read.binding.handle === "search"))) {
      return drift(
        `${statement} reads ${unread.source}, which this turn has not read.`,
        `Read ${unread.source}.${unread.table} with RunConnectorCommand first, and look at its rows.`,
      );
    }
    if (SHARED_HANDLES.includes(binding.handle) || "sql" in binding.args) return [];
    const seen = reads
      .filter((read) => read.binding.handle === binding.handle)
      .map((read) => Object.fromEntries(Object.entries(read.binding.args).filter(([key]) => !PAGING.includes(key))));
    const args = withoutPaging(trace.argumentsOf.get(statement) ?? []);
    if (seen.length === 0 || seen.some((read) => admits(args, read))) return [];
    return drift(
      `${statement} calls ${binding.handle} with other arguments than this turn read it with.`,
      `Use ${JSON.stringify(seen.at(-1))}, or read it with the new arguments first.`,
    );
  });
}
