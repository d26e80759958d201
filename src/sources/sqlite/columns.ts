import type { Column, ColumnType } from "../../contract/source.ts";
import { quoteName } from "../../contract/sql-text.ts";
import type { Db } from "../../workspace/database.ts";

export type ColumnInfo = { name: string; type: string; pk: number };
/** `value` is the SQL that gives the value to store. */
export type CopiedColumn = { name: string; declared: Omit<Column, "name">; value: string };

const DAY = "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]";
const DECLARED: [RegExp, ColumnType][] = [
  [/bool/i, "boolean"],
  [/datetime|timestamp/i, "datetime"],
  [/date/i, "date"],
  [/json/i, "json"],
  [/int/i, "integer"],
  [/real|floa|doub|dec|num/i, "real"],
];

export const promisedType = (declared: string): ColumnType =>
  DECLARED.find(([pattern]) => pattern.test(declared))?.[1] ?? "text";

/** SQLite lets any column hold anything, so the values decide the type, and the declaration only breaks ties. */
export function describeColumn(db: Db, table: string, info: ColumnInfo): CopiedColumn {
  // The column's own collation may be one that only its application has.
  const name = `(${quoteName(info.name)} COLLATE BINARY)`;
  const promised = promisedType(info.type);
  const safe = Number.MAX_SAFE_INTEGER;
  const sql = `SELECT DISTINCT CASE typeof(${name})
      WHEN 'integer' THEN iif(${name} IN (0, 1), 'bit', iif(${name} BETWEEN -${safe} AND ${safe}, 'integer', 'huge'))
      WHEN 'text' THEN CASE
        WHEN ${promised === "json" ? `json_valid(${name})` : "0"} THEN 'json'
        WHEN ${name} GLOB '${DAY}' AND date(${name}) = ${name} THEN 'date'
        WHEN ${name} GLOB '${DAY}[ T][0-9][0-9]:*' AND datetime(${name}) NOT NULL THEN 'datetime'
        ELSE 'text' END
      ELSE typeof(${name}) END
    FROM ${quoteName(table)} WHERE ${name} NOT NULL`;
  const held = db.prepare<[], string>(sql).pluck().all();
  const only = (...kinds: string[]): boolean => held.every((kind) => kinds.includes(kind));
  const as = (type: ColumnType, value = name): CopiedColumn => ({ name: info.name, declared: { type }, value });

  if (held.length === 0 && !/blob/i.test(info.type)) return as(promised);
  if (only("blob"))
    return { ...as("text", `iif(${name} NOT NULL, hex(${name}), NULL)`), declared: { type: "text", format: "hex" } };
  if (only("bit") && promised === "boolean") return as("boolean");
  if (only("bit", "integer") && promised === "real" && info.pk === 0) return as("real");
  if (only("bit", "integer", "huge")) return as("integer");
  if (only("bit", "integer", "real")) return as("real");
  if (only("json")) return as("json");
  if (only("date")) return as("date");
  // A key keeps its spelling, or it would no longer find its row in the database.
  if (only("date", "datetime") && info.pk === 0) {
    return as(
      "datetime",
      `substr(${name}, 1, 10) || 'T' || iif(length(${name}) > 10, substr(${name}, 12), '00:00:00')`,
    );
  }
  return as("text", `iif(typeof(${name}) = 'blob', quote(${name}), ${name})`);
}
