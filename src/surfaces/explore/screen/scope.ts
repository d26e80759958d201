import type { Filter, Measure } from "../../../contract/explore.ts";
import { quoteName, tableName } from "../../../contract/sql-text.ts";
import { dayOf, relativeDay } from "../calendar.ts";
import { capital, spoken } from "../names.ts";
import type { Field, Profile } from "../profile/profile.ts";
import { isNumeric, unitOf } from "../profile/roles.ts";
import { measureLabel } from "./labels.ts";
import { Program } from "./program.ts";

/** A measure, ready for SQL and for the screen. */
export type Figure = {
  sql: string;
  label: string;
  /** The label, with the currency when there is one. */
  axis: string;
  format: string;
  /** Parts add up to the whole, so shares mean something. */
  adds: boolean;
  /** No rows means zero, and not "unknown". */
  zeroWhenEmpty: boolean;
  /** Only amounts below zero pass the filters, so the largest is the lowest. */
  outflow: boolean;
  measure: Measure;
  field?: Field;
};

/** The rows that a screen is about, and the program that is being written over them. */
export class Scope {
  readonly program = new Program();
  readonly table: string;
  /** What the rows are called. */
  readonly noun: string;
  /** The filters as one condition; empty when there are none. */
  readonly condition: string;

  constructor(
    readonly profile: Profile,
    readonly filters: Filter[],
  ) {
    this.table = tableName(profile.source, profile.table.name);
    this.noun = spoken(profile.table.name);
    const alternatives = new Map<string, string[]>();
    for (const [i, filter] of filters.entries()) {
      const key = ["=", "year", "contains"].includes(filter.op) ? `any ${filter.column}` : `${i}`;
      alternatives.set(key, [...(alternatives.get(key) ?? []), this.test(filter)]);
    }
    this.condition = [...alternatives.values()]
      .map((tests) => (tests.length > 1 ? `(${tests.join(" OR ")})` : tests[0]))
      .join(" AND ");
  }

  field(name: string): Field {
    return this.profile.fields.find((field) => field.name === name) as Field;
  }

  /** `FROM … WHERE …` for the rows that pass the filters and these conditions. */
  from(...conditions: string[]): string {
    const all = [this.condition, ...conditions].filter(Boolean);
    return `FROM ${this.table}${all.length > 0 ? ` WHERE ${all.join(" AND ")}` : ""}`;
  }

  /** SQL for the day in a filter on a time column. */
  day({ value }: Filter): string {
    return relativeDay(value) ?? this.program.param(typeof value === "number" ? `${value}-01-01` : String(value));
  }

  private test(filter: Filter): string {
    const { op, value } = filter;
    const field = this.field(filter.column);
    const column = quoteName(field.name);
    const param = (bound: Filter["value"]) => this.program.param(typeof bound === "boolean" ? Number(bound) : bound);
    if (value === "") return `${cellOf(field)} IS ${op === "=" ? "" : "NOT "}NULL`;
    if (op === "year") return `substr(${dayOf(field)}, 1, 4) = ${param(String(value))}`;
    if (op === "contains") return `instr(casefold(${column}), casefold(${param(value)})) > 0`;
    if (field.clock) return `${dayOf(field)} ${op === "!=" ? "IS NOT" : op} ${this.day(filter)}`;
    const operand = isNumeric(field) && typeof value === "string" ? `CAST(${param(value)} AS NUMERIC)` : param(value);
    // A blank is "not Texas" too.
    return `${column} ${op === "!=" ? "IS NOT" : op} ${operand}`;
  }

  figure(measure: Measure): Figure {
    const { fn } = measure;
    const field = measure.column === undefined ? undefined : this.field(measure.column);
    const counts = fn === "count" || fn === "distinct";
    const unit = counts || !field ? undefined : unitOf(field);
    const below = ({ column, op, value }: Filter) => column === field?.name && op === "<" && value === 0;
    const outflow = !counts && this.filters.some(below);
    const extreme = fn === "min" || fn === "max";
    const applied = outflow && extreme ? (fn === "max" ? "min" : "max") : fn;
    const label = capital(
      measureLabel(fn, field, this.noun).replace(/^highest|^lowest/, (word) =>
        !outflow ? word : word === "highest" ? "largest" : "smallest",
      ),
    );
    const cell = field ? cellOf(field) : "*";
    const sql = fn === "distinct" ? `count(DISTINCT ${cell})` : `${applied}(${cell})`;
    const mixedSigns =
      !outflow &&
      field?.values.some(({ value }) => Number(value) < 0) &&
      !this.filters.some(({ column, op, value }) => column === field.name && op[0] === ">" && Number(value) >= 0);
    return {
      sql,
      label,
      axis: unit && unit !== "percent" && !label.toUpperCase().includes(unit) ? `${label} (${unit})` : label,
      format:
        unit ??
        (field && !counts && field.role !== "measure" && fn !== "avg" ? formatOf(field) : undefined) ??
        "number",
      adds: fn === "count" || (fn === "sum" && !mixedSigns),
      zeroWhenEmpty: counts || fn === "sum",
      outflow,
      measure,
      field,
    };
  }
}

/** A column's value, with empty text as null: both are blank. */
export const cellOf = (field: Field): string =>
  field.type === "text" ? `nullif(${quoteName(field.name)}, '')` : quoteName(field.name);

/** How a column's own values are shown. Ids, years and coordinates are not grouped or rounded. */
export function formatOf(field: Field): string | undefined {
  if (field.clock && field.clock !== "year") return "date";
  if (!isNumeric(field)) return undefined;
  return field.role === "measure" ? (unitOf(field) ?? "number") : "plain";
}

/** `DESC` or `ASC`, so that the top or the bottom comes first. */
export const direction = (figure: Figure, order: "top" | "bottom" = "top"): string =>
  (order === "top") !== figure.outflow ? "DESC" : "ASC";
