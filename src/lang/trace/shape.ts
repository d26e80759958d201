import { choicesHint } from "../../contract/nearest.ts";
import type { LangProblem } from "../../contract/problem.ts";
import type { ReadResult } from "../../contract/read.ts";
import type { ColumnType } from "../../contract/source.ts";
import type { ComponentName } from "../components.ts";

/** Where a value comes from: a query's column, or with no `field` the query as a whole. */
export type Origin = { query: string; field?: string };
export type Scalar = string | number | boolean | null;

/** What is known of a value without running the program. */
export type Shape = { origins: readonly Origin[] } & (
  | { kind: "unknown" }
  | {
      kind: "value";
      type?: ColumnType;
      /** Present when the value is always the same. */
      literal?: Scalar;
      /** The parts of it that were written out in the program. */
      written?: readonly Scalar[];
    }
  | {
      kind: "list";
      item: Traced;
      /** Present when the list was written out, position by position. */
      slots?: Traced[];
    }
  | { kind: "record"; fields: Map<string, Traced>; label: string }
  | Element
  | { kind: "action"; steps: Step[] }
);

export type Element = { kind: "element"; name: ComponentName; statement: string; props: Record<string, Traced> };
export type Step = { name: string; target?: string; args: Traced[]; statement: string };

/** Every shape that an expression may have: a choice has more than one. */
export type Traced = readonly Shape[];
export type Report = (code: LangProblem["code"], message: string, hint: string) => void;

export const unknown = (origins: readonly Origin[] = []): Traced => [{ kind: "unknown", origins }];
export const value = (origins: readonly Origin[], type?: ColumnType): Traced => [{ kind: "value", origins, type }];
export const literal = (fixed: Scalar): Traced => [{ kind: "value", origins: [], literal: fixed, written: [fixed] }];
export const list = (item: Traced, origins: readonly Origin[] = []): Traced => [{ kind: "list", item, origins }];
export const record = (label: string, fields: [string, Traced][], origins: readonly Origin[] = []): Traced => [
  { kind: "record", label, fields: new Map(fields), origins },
];

export const isNull = (shape: Shape): boolean => shape.kind === "value" && shape.literal === null;
export const either = (...options: Traced[]): Traced => [...new Set(options.flat())];

export function literalOf(traced: Traced | undefined): Scalar | undefined {
  const [only, other] = traced ?? [];
  return !other && only?.kind === "value" ? only.literal : undefined;
}

/** The origins of a value and of a list's items. A record counts as a whole, not field by field. */
export function originsOf(...all: (Traced | undefined)[]): Origin[] {
  const origins = all.flatMap((traced = []) =>
    traced.flatMap((shape) => (shape.kind === "list" ? [...shape.origins, ...originsOf(shape.item)] : shape.origins)),
  );
  return [...new Map(origins.map((origin) => [`${origin.query}.${origin.field}`, origin])).values()];
}

/** A list's items, with lists inside it opened too. Anything else stands for itself. */
export function flatten(traced: Traced | undefined): Shape[] {
  return (traced ?? []).flatMap((shape) => (shape.kind === "list" ? flatten(shape.item) : shape));
}

/** The items of a list. What is not known to be a list has unknown items. */
export function itemsOf(traced: Traced): Traced {
  return either(
    ...traced.map((shape) => (shape.kind === "list" ? shape.item : isNull(shape) ? [] : unknown(shape.origins))),
  );
}

/** `subject.name`. On a list it takes that field of every item. */
export function member(subject: Traced, name: string, report: Report): Traced {
  const options = subject.filter((shape) => !isNull(shape));
  const has = (shape: Shape) => shape.kind === "unknown" || (shape.kind === "record" && shape.fields.has(name));
  return either(
    ...options.map((shape): Traced => {
      if (shape.kind === "unknown") return [shape];
      if (shape.kind === "list")
        return name === "length"
          ? value(shape.origins, "integer")
          : list(member(shape.item, name, report), shape.origins);
      if (shape.kind === "value" && name === "length") return value(shape.origins, "integer");
      const field = shape.kind === "record" ? shape.fields.get(name) : undefined;
      if (field) return field;
      // Written-out objects may differ from each other, but a query serves a field or does not.
      if (shape.origins.length === 0 && options.some(has)) return literal(null);
      report("unserved_field", `${describe(shape)} has no field "${name}".`, fieldHint(shape, name));
      return unknown(shape.origins);
    }),
  );
}

function fieldHint(shape: Shape, name: string): string {
  if (shape.kind !== "record") return "It is a single value. For a part of JSON text, use json_extract in SQL.";
  const rows = shape.fields.get("rows");
  const inRows = flatten(rows).some((row) => row.kind === "record" && row.fields.has(name));
  if (inRows) return `Columns are under rows: use .rows[0].${name} for one value, or .rows.${name} for all.`;
  return choicesHint(name, [...shape.fields.keys()], "fields");
}

export function describe(shape: Shape): string {
  if (shape.kind === "record") return shape.label;
  if (shape.kind === "element") return `The component ${shape.name}`;
  if (shape.kind === "action") return "An action";
  if (shape.kind === "value" && shape.literal !== undefined) return JSON.stringify(shape.literal).slice(0, 40);
  const [origin] = originsOf([shape]);
  const name = origin ? ` ${[origin.query, "rows", origin.field].filter(Boolean).join(".")}` : "";
  return `${shape.kind === "list" ? "The list" : "The value"}${name}`;
}

/** What preflight needs of a query's result. */
export type Served = Pick<ReadResult, "columns" | "rows">;

/** The shape of a Query's value. Its fields come from its columns, so an empty result has them all. */
export function queryShape(query: string, { columns, rows }: Served): Traced {
  const whole = [{ query }];
  const fields = columns.map(({ name, type }): [string, Traced] => {
    const origins = [{ query, field: name }];
    const seen = rows.map((row) => row[name]).filter((cell) => cell !== null);
    if (type === "json") return [name, jsonShape(seen, `${query}.rows.${name}`, origins, 0)];
    // A computed column that served no value has no known type.
    return [name, value(origins, seen.length > 0 || type !== "text" ? type : undefined)];
  });
  const facts = (label: string, names: string[]) =>
    record(
      label,
      names.map((name) => [name, value(whole)]),
      whole,
    );
  const extent = (name: string): [string, Traced] => [name, value([{ query, field: `#${name}` }])];
  return record(
    `The query ${query}`,
    [
      ["rows", list(record(`A row of ${query}`, fields, whole), whole)],
      ...["total", "truncated", "limited", "state", "complete", "asOf", "receipt"].map(extent),
      ["columns", list(facts(`A column of ${query}`, ["name", "type", "format"]))],
      ["sources", list(facts(`A source of ${query}`, ["source", "table", "state", "asOf", "complete"]))],
      ["binding", unknown(whole)],
    ],
    whole,
  );
}

const JSON_DEPTH = 8;

/** The shape that a JSON column's values have between them. */
function jsonShape(samples: unknown[], label: string, origins: Origin[], depth: number): Traced {
  const present = samples.filter((sample) => sample !== null && sample !== undefined);
  if (present.length === 0 || depth > JSON_DEPTH) return unknown(origins);
  if (present.every(Array.isArray)) return list(jsonShape(present.flat(), label, origins, depth + 1), origins);
  if (present.every((sample) => typeof sample !== "object")) return value(origins);
  if (present.some((sample) => typeof sample !== "object" || Array.isArray(sample))) return unknown(origins);

  const byKey = new Map<string, unknown[]>();
  for (const [key, cell] of present.flatMap((sample) => Object.entries(sample as object))) {
    if (!byKey.get(key)?.push(cell)) byKey.set(key, [cell]);
  }
  return record(
    label,
    [...byKey].map(([key, cells]) => [key, jsonShape(cells, `${label}.${key}`, origins, depth + 1)]),
    origins,
  );
}
