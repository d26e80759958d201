import type { Filter, Measure } from "../../../contract/explore.ts";
import { quoteName, tableName } from "../../../contract/sql-text.ts";
import { dayOf, relativeDay } from "../calendar.ts";
import { capital, spoken } from "../names.ts";
import type { Field, Profile } from "../profile/profile.ts";
import { isNumeric } from "../profile/roles.ts";
import { inWholeUnits, measureUnitOf, secondsOf, unitOf } from "../profile/units.ts";
import { measureLabel } from "./labels.ts";
import { type Code, Program, resultNamed, text } from "./program.ts";

/** A measure, ready for SQL and for the screen. */
export type Figure = {
  sql: string;
  label: string;
  /** The label, with the unit when there is one. */
  axis: string | Code;
  /** Code when the rows say which currency it is. */
  format: string | Code;
  /** Parts add up to the whole, so shares mean something. */
  adds: boolean;
  /** No rows means zero, and not "unknown". */
  zeroWhenEmpty: boolean;
  /** Only amounts below zero pass the filters, so the largest is the lowest. */
  outflow: boolean;
  measure: Measure;
  field?: Field;
};

/** The currency that a scope keeps to, which `Totals` supplies. */
export const KEPT_CURRENCY = resultNamed("totals").first("currency");

/** The rows that a screen is about, and the program that is being written over them. */
export class Scope {
  readonly program = new Program();
  readonly table: string;
  /** What the rows are called. */
  readonly noun: string;
  /** The filters as one condition; empty when there are none. */
  private readonly filtered: string;

  /** With `currency`, only the rows in the commonest currency count, since amounts in several do not add up. */
  constructor(
    readonly profile: Profile,
    readonly filters: Filter[],
    readonly currency?: Field,
  ) {
    this.table = tableName(profile.source, profile.table.name);
    this.noun = spoken(profile.table.name);
    const alternatives = new Map<string, string[]>();
    for (const [i, filter] of filters.entries()) {
      const key = ["=", "year", "contains"].includes(filter.op) ? `any ${filter.column}` : `${i}`;
      alternatives.set(key, [...(alternatives.get(key) ?? []), this.test(filter)]);
    }
    this.filtered = [...alternatives.values()]
      .map((tests) => (tests.length > 1 ? `(${tests.join(" OR ")})` : tests[0]))
      .join(" AND ");
  }

  field(name: string): Field {
    return this.profile.fields.find((field) => field.name === name) as Field;
  }

  /** `FROM … WHERE …` for the rows that pass the filters and these conditions. */
  from(...conditions: string[]): string {
    const code = this.currency && codeOf(this.currency);
    const commonest =
      code && `(SELECT ${code} ${this.fromAnyCurrency()} GROUP BY 1 ORDER BY count(*) DESC, 1 NULLS LAST LIMIT 1)`;
    return this.fromAnyCurrency(code ? `${code} IS ${commonest}` : "", ...conditions);
  }

  fromAnyCurrency(...conditions: string[]): string {
    const all = [this.filtered, ...conditions].filter(Boolean);
    return `FROM ${this.table}${all.length > 0 ? ` WHERE ${all.join(" AND ")}` : ""}`;
  }

  /** SQL for the day in a filter on a time column. */
  day({ value }: Filter): string {
    return relativeDay(value) ?? this.program.param(typeof value === "number" ? `${value}-01-01` : String(value));
  }

  private test(filter: Filter): string {
    const { op, value } = filter;
    const field = this.field(filter.column);
    const column = inWholeUnits(field);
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
    let sql = fn === "distinct" ? `count(DISTINCT ${cell})` : `${applied}(${cell})`;
    // Cents are added up as whole numbers, which is exact, and converted once.
    if (field?.role === "measure" && !counts) sql = inWholeUnits(field, `${applied}(${quoteName(field.name)})`);
    const varies = !counts && field?.currencyIn !== undefined;
    const kept = varies && field.currencyIn === this.currency?.name;
    const suffix = counts || !field ? undefined : unit === "percent" ? undefined : (unit ?? measureUnitOf(field));
    const axis = suffix && !label.toUpperCase().includes(suffix.toUpperCase()) ? `${label} (${suffix})` : label;
    const mixedSigns =
      !outflow &&
      field?.values.some(({ value }) => Number(value) < 0) &&
      !this.filters.some(({ column, op, value }) => column === field.name && op[0] === ">" && Number(value) >= 0);
    return {
      sql,
      label: unit ? label : axis,
      axis: kept ? text(`${label} (`, KEPT_CURRENCY, ")") : axis,
      format:
        (kept && isWholeMoney(field) ? KEPT_CURRENCY : unit) ??
        (field && !counts && field.role !== "measure" && fn !== "avg" ? formatOf(field) : undefined) ??
        "number",
      adds: fn === "count" || (fn === "sum" && !mixedSigns && varies === kept),
      zeroWhenEmpty: counts || fn === "sum",
      outflow,
      measure,
      field,
    };
  }
}

/** A column's value as people read it: money in whole units, an epoch as a time, and empty text as a blank. */
export function cellOf(field: Field): string {
  if (field.clock === "epoch") return `strftime('%Y-%m-%dT%H:%M:%SZ', ${secondsOf(field)}, 'unixepoch')`;
  return field.type === "text" ? `nullif(${quoteName(field.name)}, '')` : inWholeUnits(field);
}

/** SQL for the value in a column of currencies, whatever its letter case. */
export const codeOf = (currency: Field): string => `upper(${cellOf(currency)})`;

/** Whole numbers beside a currency may be cents that nobody has declared, so they get no currency sign. */
export const isWholeMoney = ({ format, type }: Field): boolean => format !== undefined || type === "real";

/** How a column's own values are shown. Ids, years and coordinates are not grouped or rounded. */
export function formatOf(field: Field): string | undefined {
  if (field.clock && field.clock !== "year") return "date";
  if (!isNumeric(field)) return undefined;
  return field.role === "measure" ? (unitOf(field) ?? "number") : "plain";
}

/** `DESC` or `ASC`, so that the top or the bottom comes first. */
export const direction = (figure: Figure, order: "top" | "bottom" = "top"): string =>
  (order === "top") !== figure.outflow ? "DESC" : "ASC";
