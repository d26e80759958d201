import type { Warning } from "../contract/problem.ts";
import { quoteName } from "../contract/sql-text.ts";
import type { Db } from "../workspace/database.ts";
import type { StoredColumn, TableRecord } from "./catalog.ts";
import { counted, quoted, Unreadable } from "./incoming.ts";
import type { Loaded } from "./load.ts";
import { createStaging } from "./staging.ts";

type Pair = { column: StoredColumn; old?: StoredColumn; fresh?: StoredColumn };

const REPLACE_INSTEAD = "replace the table (without --append), or import the file as a new table (without --into).";

/** Stages the rows of `table` followed by those of `loaded`. Columns are matched by name, whatever their case. */
export function appendRows(db: Db, table: TableRecord, loaded: Loaded): Loaded {
  const pairs = pairColumns(table, loaded);
  const from = (side: "old" | "fresh", some: readonly Pair[]): string =>
    `SELECT ${some.map((pair) => valueAs(pair[side], pair.column)).join(", ")}
     FROM ${side === "old" ? quoteName(table.name) : loaded.staging}`;
  for (const pair of pairs) refuseRounding(db, pair, table, loaded);

  const given = pairs.filter((pair) => pair.fresh);
  const count = (sql: string): number => db.prepare<[], number>(`SELECT count(*) FROM (${sql})`).pluck().get() ?? 0;
  const repeats = count(`${from("fresh", given)} INTERSECT ${from("old", given)}`);
  if (repeats > 0 && repeats === count(from("fresh", given).replace("SELECT", "SELECT DISTINCT"))) {
    throw new Unreadable(
      "conflict",
      `every row of it is already in ${table.name}.`,
      "Nothing was added. Check that this is the new export.",
    );
  }

  const columns = pairs.map((pair) => pair.column);
  const staging = createStaging(db, columns);
  db.exec(`INSERT INTO ${staging} ${from("old", pairs)}; INSERT INTO ${staging} ${from("fresh", pairs)}`);
  const warnings = [...loaded.warnings, ...differences(pairs, repeats)];
  return { staging, rows: table.rows + loaded.rows, columns, primaryKey: [], warnings };
}

function pairColumns(table: TableRecord, loaded: Loaded): Pair[] {
  const unmatched = new Map(loaded.columns.map((column) => [column.name.toLowerCase(), column]));
  const pairs = table.columns.map((old): Pair => {
    const fresh = unmatched.get(old.name.toLowerCase());
    unmatched.delete(old.name.toLowerCase());
    return { column: fresh ? widen(old, fresh, loaded.warnings) : old, old, fresh };
  });
  if (!pairs.some((pair) => pair.fresh)) {
    throw new Unreadable(
      "conflict",
      `it has no column in common with ${table.name}.`,
      `Check the file, ${REPLACE_INSTEAD}`,
    );
  }
  return [...pairs, ...[...unmatched.values()].map((fresh) => ({ column: fresh, fresh }))];
}

/** Stored numbers and dates no longer have their first spelling, so they are never turned back into text. */
function widen(old: StoredColumn, fresh: StoredColumn, warnings: readonly Warning[]): StoredColumn {
  if (fresh.empty) return old;
  if (old.empty) return { ...fresh, name: old.name, key: old.key };
  const types = [old.type, fresh.type].sort().join();
  const type = types === "integer,real" ? "real" : types === "date,datetime" ? "datetime" : old.type;
  const sameUnit =
    old.format === fresh.format || (!(old.format && fresh.format) && (old.format ?? fresh.format) !== "percent");
  if (sameUnit && (old.type === fresh.type || types === "integer,real" || types === "date,datetime")) {
    const { format = fresh.format, decimal = fresh.decimal, dateOrder = fresh.dateOrder } = old;
    return { ...old, type, format, decimal, dateOrder };
  }
  const shown = (column: StoredColumn): string => column.type + (column.format ? ` (${column.format})` : "");
  const why = warnings.find(({ message }) => message.includes(quoted(fresh.name)))?.message ?? "";
  throw new Unreadable(
    "conflict",
    `its column ${quoted(fresh.name)} is ${shown(fresh)}, but the table's is ${shown(old)}. ${why}`.trim(),
    `Mend that column, ${REPLACE_INSTEAD}`,
  );
}

function refuseRounding(db: Db, { column, old, fresh }: Pair, table: TableRecord, loaded: Loaded): void {
  const whole = [old, fresh].find((side) => side?.type === "integer");
  if (column.type !== "real" || !whole) return;
  const [name, safe] = [quoteName(whole.name), Number.MAX_SAFE_INTEGER];
  const source = whole === old ? quoteName(table.name) : loaded.staging;
  if (!db.prepare(`SELECT 1 FROM ${source} WHERE ${name} NOT BETWEEN -${safe} AND ${safe}`).get()) return;
  const message = `${quoted(column.name)} would mix fractions with integers that would be rounded.`;
  throw new Unreadable("conflict", message, `Mend that column, ${REPLACE_INSTEAD}`);
}

function valueAs(stored: StoredColumn | undefined, column: StoredColumn): string {
  if (!stored) return "NULL";
  return quoteName(stored.name) + (stored.type === "date" && column.type === "datetime" ? " || 'T00:00:00'" : "");
}

function differences(pairs: readonly Pair[], repeats: number): Warning[] {
  const lacking = (side: "old" | "fresh"): string =>
    pairs.flatMap((pair) => (pair[side] ? [] : quoted(pair.column.name))).join(", ");
  const [added, missing] = [lacking("old"), lacking("fresh")];
  return [
    added && { code: "columns_added", message: `Earlier rows have no value for ${added}.` },
    missing && { code: "columns_missing", message: `The appended rows have no value for ${missing}.` },
    repeats && { code: "repeated_rows", message: `The appended file repeats ${counted(repeats, "earlier row")}.` },
  ].filter((warning) => typeof warning === "object");
}
