import { type Outcome, ok } from "../../../contract/outcome.ts";
import type { ReadResult, Row, SqlArgs } from "../../../contract/read.ts";
import type { Column, Table } from "../../../contract/source.ts";
import { tableName } from "../../../contract/sql-text.ts";
import { dayOf } from "../calendar.ts";
import { type Clock, clockOf, currencyColumnOf, type Facts, flagOf, type Role, roleOf, type Value } from "./roles.ts";
import { inWholeUnits, labelOf } from "./units.ts";

export type RunSql = (args: SqlArgs) => Promise<Outcome<ReadResult>>;

export type Field = Column &
  Facts & {
    role: Role;
    /** Its name in a sentence. */
    label: string;
    /** For an amount, the column that holds each row's currency. */
    currencyIn?: string;
    clock?: Clock;
    flag?: { yes: Value; no: Value };
    /** The first and last day of a time column, over all rows. */
    days?: { first: string; last: string };
  };

/** It guides choices only. No figure on a screen comes from it. */
export type Profile = {
  source: string;
  table: Table;
  fields: Field[];
  /** Every row was seen, so a value that is not in `values` is not in the table. */
  whole: boolean;
};

const SAMPLE_ROWS = 10_000;
const SAMPLE_CELLS = 150_000;
const MAX_TIME_COLUMNS = 20;

/** Longer text is cut to this, and so is never taken for a whole value. */
export const CLIPPED_AT = 120;

/** At most two statements: an even sample of the rows, and the range of the time columns. */
export async function profileTable(sql: RunSql, source: string, table: Table): Promise<Outcome<Profile>> {
  const from = tableName(source, table.name);
  const size = Math.min(SAMPLE_ROWS, Math.ceil(SAMPLE_CELLS / table.columns.length));
  const cells = table.columns.map((column, i) => {
    const [{ type }, cell] = [column, inWholeUnits(column)];
    return `${type === "text" || type === "json" ? `substr(${cell}, 1, ${CLIPPED_AT})` : cell} AS c${i}`;
  });
  // Rowids are scattered by a multiplicative hash: every nth row would miss whatever repeats with that period.
  const spread = `WHERE abs(_rowid_ % 1000003) * 618041 % 1000003 < ${Math.ceil((1000003 * size * 0.95) / table.rows)}`;
  const sample = await sql({
    sql: `SELECT ${cells.join(", ")} FROM ${from} ${table.rows > size ? spread : ""} LIMIT ${size}`,
    limit: size,
  });
  if (!sample.ok) return sample;

  const fields = table.columns.map((column, i): Field => {
    const facts = factsOf(sample.value.rows, `c${i}`);
    const isKey = table.primaryKey.length === 1 && table.primaryKey[0] === column.name;
    const role = roleOf(column, facts, isKey);
    const currencyIn = role === "measure" ? currencyColumnOf(column, table.columns) : undefined;
    return {
      ...column,
      ...facts,
      role,
      label: labelOf(column),
      currencyIn,
      clock: clockOf(column, facts),
      flag: flagOf(column, facts),
    };
  });

  const times = fields.filter((field) => field.clock).slice(0, MAX_TIME_COLUMNS);
  if (times.length > 0) {
    const ends = times.map((field, i) => `min(${dayOf(field)}) AS a${i}, max(${dayOf(field)}) AS z${i}`);
    const ranges = await sql({ sql: `SELECT ${ends.join(", ")} FROM ${from}` });
    if (!ranges.ok) return ranges;
    for (const [i, field] of times.entries()) {
      const { [`a${i}`]: first, [`z${i}`]: last } = ranges.value.rows[0] ?? {};
      if (first && last) field.days = { first: String(first), last: String(last) };
    }
  }
  return ok({ source, table, fields, whole: sample.value.rows.length >= table.rows });
}

function factsOf(rows: Row[], key: string): Facts {
  const counts = new Map<Value, number>();
  let filled = 0;
  for (const row of rows) {
    const value = row[key] as Value | null;
    if (value === null || value === "") continue;
    counts.set(value, (counts.get(value) ?? 0) + 1);
    filled++;
  }
  return {
    filled: filled / (rows.length || 1),
    values: [...counts].map(([value, count]) => ({ value, count })).sort((a, b) => b.count - a.count),
  };
}
