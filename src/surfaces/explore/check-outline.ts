import type { Filter, Outline } from "../../contract/explore.ts";
import { choicesHint } from "../../contract/nearest.ts";
import { type Failure, fail, type Outcome, ok } from "../../contract/outcome.ts";
import { grainsOf, isDay, periodCount, relativeDay } from "./calendar.ts";
import { choicesOf } from "./profile/picks.ts";
import type { Field, Profile } from "./profile/profile.ts";
import { isNumeric } from "./profile/roles.ts";

/** One read's most rows. */
export const MOST_PERIODS = 10_000;
const MOST_RANKED = 1_000;
const MOST_FILTERS = 50;

/** How many groups a chart over time draws. */
export const lineCount = (rank: Outline["rank"]): number => Math.min(rank?.n ?? 5, 8);

const refuse = (message: string, hint: string): Failure => fail("bad_input", message, hint);

/** Refuses an outline that the table cannot answer, and gives each filter's value its column's type. */
export function checkOutline(outline: Outline, profile: Profile): Outcome<Outline> {
  const { measure, groupBy, rank } = outline;
  const time = outline.time && { ...outline.time };
  const fields = new Map(profile.fields.map((field) => [field.name, field]));
  const choices = choicesOf(profile);

  for (const name of [measure?.column, groupBy, time?.column, ...outline.filters.map(({ column }) => column)]) {
    if (name !== undefined && !fields.has(name)) {
      return refuse(`${outline.table} has no column "${name}".`, choicesHint(name, [...fields.keys()], "columns"));
    }
  }
  if (outline.filters.length > MOST_FILTERS) {
    return fail("too_large", `An outline takes at most ${MOST_FILTERS} filters.`, "Use the SQL editor for more.");
  }

  const measured = measure?.column === undefined ? undefined : fields.get(measure.column);
  if (measure && measure.fn !== "count") {
    if (!measured) return refuse(`"${measure.fn}" needs a column.`, choicesHint("", choices.measures, "measures"));
    const orders = (measure.fn === "min" || measure.fn === "max") && measured.clock;
    if (measure.fn !== "distinct" && (!isNumeric(measured) || measured.clock === "epoch") && !orders) {
      return refuse(`"${measured.name}" does not hold numbers.`, choicesHint("", choices.measures, "measures"));
    }
  }

  const filters: Filter[] = [];
  for (const filter of outline.filters) {
    const typed = typedFilter(filter, fields.get(filter.column) as Field);
    if (!typed.ok) return typed;
    if (!filters.some((known) => JSON.stringify(known) === JSON.stringify(typed.value))) filters.push(typed.value);
  }

  const clock = time && fields.get(time.column);
  if (time && clock) {
    if (!clock.clock)
      return refuse(`"${clock.name}" does not hold dates.`, choicesHint("", choices.times, "time columns"));
    // A column of years has no months: its finest grain is the nearest that can be given.
    if (!grainsOf(clock).includes(time.grain)) time.grain = grainsOf(clock)[0] ?? "year";
    const lines = groupBy === undefined ? 1 : lineCount(rank);
    if (lines * periodCount(clock, filters, time.grain) > MOST_PERIODS) {
      return fail(
        "too_large",
        `"${clock.name}" runs from ${clock.days?.first} to ${clock.days?.last}. By ${time.grain}, that is over ${MOST_PERIODS} points.`,
        "Go by a longer period, or filter to some years.",
      );
    }
    if (measured?.clock && measure?.fn !== "distinct") {
      return refuse("A date cannot be charted over time.", "Count the rows, or remove the time grain.");
    }
  }

  const grouped = groupBy !== undefined || time !== undefined;
  if (rank && rank.n > MOST_RANKED) {
    return fail("too_large", `A ranking holds at most ${MOST_RANKED} places.`, "Ask for fewer, or drop the ranking.");
  }
  if (rank && !grouped && (!measured || measure?.fn === "count" || measure?.fn === "distinct")) {
    return refuse("There is nothing to rank.", "Add a grouping, or a measure to rank the rows by.");
  }
  const counts = measure ? measure.fn === "count" : grouped;
  return ok({ ...outline, filters, ...(time && { time }), ...(counts && { measure: { fn: "count" } }) });
}

function typedFilter({ column, op, value }: Filter, field: Field): Outcome<Filter> {
  const text = String(value).trim();
  const as = (typed: Filter["value"]): Outcome<Filter> => ok({ column, op, value: typed });
  const needs = (what: string) => refuse(`"${text}" does not fit "${column}" with ${op}.`, `Give ${what}.`);

  if (value === "") return op === "=" || op === "!=" ? as("") : needs("a value. Only = and != can test for a blank");
  if (op === "contains") return as(String(value));
  if (op === "year" && !field.clock) return refuse(`"${column}" does not hold dates.`, "Compare it with = instead.");
  if (op === "year" || field.clock === "year")
    return /^\d{4}$/.test(text) ? as(Number(text)) : needs("a year, such as 2025");
  if (field.clock) {
    const day = field.clock === "month" && isDay(`${text}-01`) ? `${text}-01` : text;
    return isDay(day) || relativeDay(day)
      ? as(day)
      : needs('a day, such as 2025-03-01, "30 days ago" or "start of this month"');
  }
  if (field.type === "boolean") {
    return /^(true|false|yes|no|1|0)$/i.test(text) ? as(/^(true|yes|1)$/i.test(text)) : needs("true or false");
  }
  if (!isNumeric(field)) return as(String(value));
  if (!/^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) || !Number.isFinite(Number(text)))
    return needs("a number, such as 1250.5");
  // An integer beyond 2^53 stays text, which SQLite compares exactly.
  return as(/^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text)) ? text : Number(text));
}
