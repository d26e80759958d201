import { isUtf8 } from "node:buffer";
import Database from "better-sqlite3";
import { quoteName } from "../../contract/sql-text.ts";
import { type Batch, type Cell, type Field, quoted, Unreadable } from "../../mirror/incoming.ts";
import type { Db } from "../../workspace/database.ts";
import type { Member, OpenFile } from "../kind.ts";
import { type ColumnInfo, describeColumn } from "./columns.ts";

const BATCH_WEIGHT = 200_000;

/** Reads every table in one transaction, so the copy is of one moment even while another program writes. */
export const openSqlite: OpenFile = async (path) => {
  let db: Db | undefined;
  try {
    const source = new Database(path, { readonly: true, fileMustExist: true, timeout: 5_000 });
    db = source;
    source.exec("BEGIN");
    const names = source
      .prepare<[], string>(
        `SELECT name FROM pragma_table_list
         WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name`,
      )
      .pluck()
      .all();
    if (names.length === 0) throw new Unreadable("bad_file", "it has no tables.", "Check that it is the right file.");
    return { members: names.map((name) => memberOf(source, name)), close: () => void source.close() };
  } catch (error) {
    db?.close();
    throw explained(error);
  }
};

function memberOf(db: Db, table: string): Member {
  const infos = db.prepare<[string], ColumnInfo>("SELECT name, type, pk FROM pragma_table_xinfo(?)").all(table);
  const keyed = infos.filter((info) => info.pk > 0).sort((a, b) => a.pk - b.pk);
  return {
    key: table,
    label: table,
    primaryKey: keyed.map((info) => info.name),
    async *batches() {
      try {
        yield* copy(db, table, infos);
      } catch (error) {
        throw explained(error);
      }
    },
  };
}

function* copy(db: Db, table: string, infos: readonly ColumnInfo[]): Generator<Batch> {
  const columns = infos.map((info) => describeColumn(db, table, info));
  const fields: Field[] = columns.map(({ name, declared }) => ({ key: name, label: name, declared }));
  const total =
    db
      .prepare<[], number>(`SELECT count(*) FROM ${quoteName(table)} NOT INDEXED`)
      .pluck()
      .get() ?? 0;
  const select = db.prepare<[], Cell[]>(`SELECT ${columns.map((it) => it.value).join(", ")} FROM ${quoteName(table)}`);

  const suspects = new Set<string>();
  let rows: Cell[][] = [];
  let [read, weight] = [0, 0];
  for (const row of select.raw().safeIntegers().iterate()) {
    columns.forEach(({ name, declared }, at) => {
      const cell = row[at];
      if (typeof cell === "number" && declared.type === "text") row[at] = String(cell);
      if (typeof cell === "string" && cell.includes("\ufffd")) suspects.add(name);
      weight += typeof cell === "string" ? 16 + cell.length : 16;
    });
    rows.push(row);
    read++;
    if (weight < BATCH_WEIGHT) continue;
    yield { fields, rows, fraction: read / total };
    [rows, weight] = [[], 0];
  }
  for (const name of suspects) refuseBadText(db, table, name);
  yield { fields, rows, fraction: 1 };
}

/** SQLite stores any bytes as text, and the driver hides the ones that are not UTF-8 behind U+FFFD. */
function refuseBadText(db: Db, table: string, column: string): void {
  if (db.pragma("encoding", { simple: true }) !== "UTF-8") return;
  const name = quoteName(column);
  const sql = `SELECT CAST(${name} AS BLOB) FROM ${quoteName(table)} WHERE typeof(${name}) = 'text'`;
  for (const bytes of db.prepare<[], Buffer>(sql).pluck().iterate()) {
    if (isUtf8(bytes)) continue;
    const message = `column ${quoted(column)} of table ${quoted(table)} holds text that is not UTF-8.`;
    throw new Unreadable("bad_encoding", message, "Convert it to UTF-8, or to a BLOB, in the database.");
  }
}

function explained(error: unknown): unknown {
  if (!(error instanceof Database.SqliteError)) return error;
  if (error.code.startsWith("SQLITE_BUSY")) {
    return new Unreadable("busy", "another program holds it locked.", "Try again when that program has finished.");
  }
  const hint = "Check that it is a whole, unencrypted SQLite database that you may read.";
  return new Unreadable("bad_file", `${error.message}.`, hint);
}
