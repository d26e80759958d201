import type { Column, ColumnType } from "../contract/source.ts";
import { quoteName } from "../contract/sql-text.ts";
import type { Db } from "../workspace/database.ts";
import { newId } from "../workspace/ids.ts";
import type { Stored } from "./typing/convert.ts";

export const AFFINITY: Record<ColumnType, string> = {
  text: "TEXT",
  integer: "INTEGER",
  real: "REAL",
  boolean: "INTEGER",
  date: "TEXT",
  datetime: "TEXT",
  json: "TEXT",
};
const VALUES_PER_STATEMENT = 400;

/** Makes a table that no reader sees until it is swapped in, and gives its name. */
export function createStaging(db: Db, columns: readonly Column[]): string {
  const name = newId("_snappy_staging");
  db.exec(`CREATE TABLE ${name} (${columns.map((it) => `${quoteName(it.name)} ${AFFINITY[it.type]}`).join(", ")})`);
  return name;
}

export function stagingTables(db: Db): string[] {
  const sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB '_snappy_staging_*'";
  return db.prepare<[], string>(sql).pluck().all();
}

/** Only the holder of the source's lease may call this: any staging table is then its own, or a dead import's. */
export function dropStaging(db: Db): void {
  if (db.inTransaction) db.exec("ROLLBACK");
  for (const name of stagingTables(db)) db.exec(`DROP TABLE ${quoteName(name)}`);
}

/** Inserts rows that are laid end to end in one list, many to a statement. */
export function inserter(db: Db, staging: string, width: number): (values: Stored[]) => void {
  const tuple = `(${Array(width).fill("?").join(",")})`;
  const prepare = (rows: number) => db.prepare(`INSERT INTO ${staging} VALUES ${Array(rows).fill(tuple).join(",")}`);
  const rows = Math.ceil(VALUES_PER_STATEMENT / width);
  const [many, one] = [prepare(rows), prepare(1)];
  return (values) => {
    let at = 0;
    for (const step = rows * width; at + step <= values.length; at += step) many.run(...values.slice(at, at + step));
    for (; at < values.length; at += width) one.run(...values.slice(at, at + width));
  };
}
