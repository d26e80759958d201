import { fail, type Outcome, ok } from "../../contract/outcome.ts";
import { quoteName } from "../../contract/sql-text.ts";
import type { TableRecord } from "../../mirror/catalog.ts";
import { isWord, sqlTokens } from "../../mirror/sandbox/sql-tokens.ts";
import { decodeValue } from "../../mirror/sandbox/values.ts";
import { fitsInteger } from "../../mirror/typing/numbers.ts";
import type { Db } from "../../workspace/database.ts";
import type { SourceKind } from "../kind.ts";
import { outdated } from "../rows/check-change.ts";
import { inUtc, timeParts } from "../rows/check-value.ts";
import { rowWrite } from "../rows/row-write.ts";
import type { Param, RowColumn, RowTable } from "../rows/table.ts";
import { type ColumnInfo, promisedType } from "./columns.ts";
import { readReactions } from "./reactions.ts";
import { type File, transact } from "./transact.ts";

type Info = ColumnInfo & { notnull: number; dflt_value: string | null; hidden: number };

/** How SQLite's own functions spell a time. */
const USUAL_TIME = "2000-01-01 00:00:00";
const ROW_IDS = ["rowid", "_rowid_", "oid"];

export const prepareWrite: SourceKind["prepareWrite"] = (path, record, change, { sqlSeconds }) => {
  const file = { path, seconds: sqlSeconds };
  return transact(file, "read", async (_, db) => {
    const table = describeTable(db, file, record);
    return table.ok ? rowWrite(table.value, change) : table;
  });
};

/** Names and types are the mirror's, since reads give those. All else is as the file has it now. */
function describeTable(db: Db, file: File, record: TableRecord): Outcome<RowTable> {
  const table = record.origin?.member ?? record.name;
  const spelling = quoteName(table);
  const one = (sql: string, ...params: string[]) =>
    db
      .prepare<string[], string>(sql)
      .pluck()
      .get(...params);
  const definition = one("SELECT sql FROM sqlite_schema WHERE type = 'table' AND name = ?", table);
  if (!definition) return outdated(spelling);

  const infos = db.prepare<[string], Info>("SELECT * FROM pragma_table_xinfo(?)").all(table);
  // Only an INTEGER PRIMARY KEY, which numbers new rows itself, does without an index.
  const numbersRows = !one("SELECT name FROM pragma_index_list(?) WHERE origin = 'pk'", table);
  const columns = infos.map((info): RowColumn & Pick<Info, "pk"> => {
    const promised = promisedType(info.type);
    const { name = info.name, type = promised, format } = record.columns.find(({ key }) => key === info.name) ?? {};
    const generated = info.hidden > 1;
    return {
      ...{ name, type, format, key: info.name, pk: info.pk, notNull: info.notnull === 1 },
      filled: generated || !/^null$/i.test(info.dflt_value ?? "null") || (info.pk > 0 && numbersRows),
      fixed: generated ? "is generated, and cannot be set" : undefined,
      loose: type.startsWith("date") && type !== promised,
    };
  });
  const rowId = ROW_IDS.find((alias) => !infos.some(({ name }) => name.toLowerCase() === alias));
  const tokens = sqlTokens(definition);

  function encode({ type, key }: RowColumn, text: string): Outcome<Param> {
    if (type === "integer" && !fitsInteger(BigInt(text)))
      return fail("bad_arguments", "takes a whole number of at most 64 bits", "");
    if (type === "integer") return ok(Number.isSafeInteger(Number(text)) ? Number(text) : text);
    if (type === "real" || type === "boolean") return ok(Number(text) + 0);
    if (type !== "datetime") return ok(text);
    const name = quoteName(key);
    const like = one(`SELECT ${name} FROM ${spelling} WHERE ${name} GLOB '????-??-??[ T]??:*' LIMIT 1`);
    return ok(spellTime(text, like ?? USUAL_TIME));
  }

  return ok({
    database: file.path,
    spelling,
    columns,
    primaryKey: columns.filter(({ pk }) => pk > 0).sort((a, b) => a.pk - b.pk),
    rowId: rowId ? { name: rowId, key: rowId, type: "integer", notNull: true, filled: true } : undefined,
    reactions: readReactions(db),
    // A table's own ON CONFLICT REPLACE would delete the other row. OR ABORT overrules the statements of triggers too,
    // so it is said only where it is needed.
    onConflict: tokens.some((token, at) => isWord(token, "on") && isWord(tokens[at + 1], "conflict"))
      ? "OR ABORT"
      : undefined,
    placeholder({ type, format }, param) {
      if (format === "hex") return "unhex(?)";
      return type === "integer" && typeof param === "string" ? "CAST(? AS INTEGER)" : "?";
    },
    encode,
    decode,
    transact: (mode, work) => transact(file, mode, work),
  });
}

/** Times are compared as text, so a new one is spelled `like` the column's others. One with no zone is in UTC. */
function spellTime(iso: string, like: string): string {
  const usual = timeParts(like);
  const isUtc = !/[1-9]/.test(usual.zone);
  const { seconds, fraction, zone } = timeParts(isUtc ? (inUtc(iso) ?? iso) : iso);
  const digits = fraction.replace(/0+$/, "").padEnd(usual.fraction.length, "0");
  return `${seconds.replace("T", like.charAt(10))}${digits && `.${digits}`}${isUtc ? usual.zone : zone}`;
}

/** As the import would hold it, and a read then give it. */
function decode({ type }: RowColumn, param: Param): unknown {
  if (param === null) return null;
  if (type === "boolean" && (param === 0 || param === 1)) return param === 1;
  if (type === "datetime" && /^\d{4}-\d\d-\d\d( |$)/.test(`${param}`))
    return `${`${param}`.slice(0, 10)}T${`${param}`.slice(11) || "00:00:00"}`;
  return type === "text" ? String(param) : decodeValue(param, type);
}
