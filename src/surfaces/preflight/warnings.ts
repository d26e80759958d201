import type { Warning } from "../../contract/problem.ts";
import type { ReadResult } from "../../contract/read.ts";
import { elementsIn, flatten, originsOf, type Traced } from "../../lang/trace/shape.ts";
import type { Screen } from "./screen.ts";

/** Kept with the surface, for its reader. Those of the reads themselves come afresh with each read. */
export const LASTING_WARNINGS = ["no_synthesis", "fixed_date", "no_query"];

const FIELDS = ["Input", "TextArea", "Select", "DatePicker"];
const DATE = /(?:^|['"])((?:19|20)\d\d-[01]\d(?:-[0-3]\d)?)/;

/** What does not stop a program, but bears on what it shows. */
export function warningsOf(screen: Screen, results: ReadonlyMap<string, ReadResult>): Warning[] {
  const { trace } = screen;
  const warnings: Warning[] = [];
  const warn = (code: string, message: string) => warnings.push({ code, message });

  if (results.size === 0) warn("no_query", "This screen has no Query, so nothing on it comes from your data.");
  const apart = unrelatedSources(screen, results);
  if (apart)
    warn("no_synthesis", `${apart.join(" and ")} stand side by side: no query, expression or note relates them.`);

  for (const [name, { sources, binding, warnings: own = [] }] of results) {
    warnings.push(...own);
    for (const { source, table, state, cause = "" } of sources) {
      if (state === "stale" || state === "error" || state === "auth_expired")
        warn("failing_source", `${source}.${table} is ${state}. ${cause}`.trim());
    }
    // A date that comes from a control is the reader's to change.
    const date = DATE.exec(JSON.stringify(binding.args))?.[1];
    const written = JSON.stringify(writtenArguments(screen, name));
    if (date && written.includes(date))
      warn("fixed_date", `${name} is tied to ${date}, and will not move on with the calendar.`);
  }

  for (const { origins } of screen.shown.map(({ value }) => value).filter(({ percentOfColumn }) => percentOfColumn)) {
    const [{ query = "", field = "" } = {}] = origins;
    const sizes =
      results.get(query)?.rows.flatMap((row) => (typeof row[field] === "number" ? Math.abs(row[field]) : [])) ?? [];
    if (sizes.filter((size) => size > 1.5).length > sizes.length / 2) {
      warn(
        "percent_scale",
        `${query}.rows.${field} is shown as a percentage of a fraction, so ${sizes[0]} shows as ${Math.round((sizes[0] ?? 0) * 100)}%. If it is per hundred already, divide it by 100.`,
      );
    }
  }

  const inForms = new Set(
    trace.elements.flatMap(({ props }) => elementsIn(props.fields)).flatMap(({ props }) => elementsIn(props.input)),
  );
  for (const field of trace.elements) {
    if (FIELDS.includes(field.name) && !inForms.has(field) && !trace.statesRead.has(field.binds ?? "")) {
      warn(
        "idle_field",
        `The ${field.name} in ${field.statement} changes nothing: pass it a $variable that a query reads.`,
      );
    }
  }
  for (const name of trace.unused) warn("unused", `${name} is not reached from root, so it is not shown.`);
  return warnings;
}

function writtenArguments({ trace }: Screen, query: string): unknown[] {
  const leaves = (traced: Traced | undefined): unknown[] =>
    flatten(traced).flatMap((shape) =>
      shape.kind === "record"
        ? [...shape.fields.values()].flatMap(leaves)
        : shape.kind === "value" && shape.fixed
          ? [...(shape.written ?? [])]
          : [],
    );
  return leaves(trace.argumentsOf.get(query));
}

/** Two of the screen's sources, when nothing relates any source to another. */
function unrelatedSources({ trace, shown }: Screen, results: ReadonlyMap<string, ReadResult>): string[] | undefined {
  const sourcesOf = (query: string): string[] => results.get(query)?.sources.map(({ source }) => source) ?? [];
  const all = [...new Set([...results.keys()].flatMap(sourcesOf))];
  if (all.length < 2 || [...results.values()].some(({ notes }) => notes?.length)) return undefined;

  const inputsOf = (traced: Traced | undefined): string[] =>
    flatten(traced).flatMap((shape) =>
      shape.kind === "record" && shape.origins.length === 0
        ? [...shape.fields.values()].flatMap(inputsOf)
        : originsOf([shape]).map(({ query }) => query),
    );
  const groups = [
    ...[...results.keys()].map((query) => [query, ...inputsOf(trace.argumentsOf.get(query))]),
    ...shown.map(({ value }) => value.origins.map(({ query }) => query)),
  ];
  return groups.some((queries) => new Set(queries.flatMap(sourcesOf)).size > 1) ? undefined : all;
}
