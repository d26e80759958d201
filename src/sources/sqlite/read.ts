import { isUtf8 } from "node:buffer";
import Database from "better-sqlite3";
import { quoteName } from "../../contract/sql-text.ts";
import { type Batch, type Cell, counted, type Field, quoted, Unreadable } from "../../mirror/incoming.ts";
import type { Db } from "../../workspace/database.ts";
import type { Member, OpenFile } from "../kind.ts";
import { type ColumnInfo, describeColumn } from "./columns.ts";

const BATCH_WEIGHT = 200_000;
const MOST_VIEW_ROWS = 5_000_000;
const CLOCK_VIEW = {
  code: "clock_view",
  message: "This view reads the clock. Its rows are those of the last import, and move on when the database changes.",
};

/** Reads every table and view in one transaction, so the copy is of one moment even while another program writes. */
export const openSqlite: OpenFile = async (path) => {
  let db: Db | undefined;
  try {
    const source = new Database(path, { readonly: true, fileMustExist: true, timeout: 5_000 });
    db = source;
    source.exec("BEGIN");
    const listed = source
      .prepare<[], { name: string; type: string }>(
        `SELECT name, type FROM pragma_table_list
         WHERE schema = 'main' AND type <> 'shadow' AND name NOT GLOB 'sqlite_*' ORDER BY name`,
      )
      .all();
    const members: Member[] = [];
    const skipped: string[] = [];
    for (const [at, { name, type }] of listed.entries()) {
      const rowsIn = type === "view" ? `_snappy_view_${at}` : name;
      const why =
        type === "virtual" ? "its rows belong to an extension" : type === "view" && evaluateView(source, name, rowsIn);
      if (why) skipped.push(`Skipped the ${type === "view" ? type : "virtual table"} ${quoted(name)}: ${why}.`);
      else members.push(memberOf(source, name, rowsIn));
    }
    if (members.length === 0) {
      const message = ["it has no tables.", ...skipped].join(" ");
      throw new Unreadable("bad_file", message, "Check that it is the right file.");
    }
    return { members, skipped, close: () => void source.close() };
  } catch (error) {
    db?.close();
    throw explained(error);
  }
};

/**
 * Runs a view once, into a temporary table, and gives the reason if that fails. A view may call its application's own
 * functions or never end, and must not take the database's tables down with it.
 */
function evaluateView(db: Db, view: string, into: string): string | undefined {
  try {
    db.exec(`CREATE TEMP TABLE ${into} AS SELECT * FROM main.${quoteName(view)} LIMIT ${MOST_VIEW_ROWS + 1}`);
  } catch (error) {
    if (error instanceof Database.SqliteError && db.inTransaction) return error.message;
    throw error;
  }
  if (!db.prepare(`SELECT 1 FROM ${into} LIMIT 1 OFFSET ${MOST_VIEW_ROWS}`).get()) return undefined;
  db.exec(`DROP TABLE ${into}`);
  return `it has more than ${counted(MOST_VIEW_ROWS, "row")}`;
}

function readsClock(db: Db, view: string): boolean {
  const sql = db.prepare<[string], string>("SELECT sql FROM sqlite_schema WHERE name = ?").pluck().get(view);
  return /'now'|\bcurrent_(date|time)|\b(date|datetime|unixepoch|julianday)\(\s*\)/i.test(sql ?? "");
}

/** `rowsIn` is the table itself, or the temporary one that holds a view's rows. */
function memberOf(db: Db, table: string, rowsIn: string): Member {
  const view = rowsIn !== table;
  const infos = db.prepare<[string], ColumnInfo>("SELECT name, type, pk FROM pragma_table_xinfo(?)").all(table);
  const keyed = infos.filter((info) => info.pk > 0).sort((a, b) => a.pk - b.pk);
  return {
    key: table,
    label: table,
    primaryKey: keyed.map((info) => info.name),
    ...(view && { view }),
    async *batches(warn) {
      try {
        if (view && readsClock(db, table)) warn(CLOCK_VIEW);
        yield* copy(db, table, rowsIn, infos);
      } catch (error) {
        throw explained(error);
      }
    },
  };
}

function* copy(db: Db, label: string, table: string, infos: readonly ColumnInfo[]): Generator<Batch> {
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
  for (const name of suspects) refuseBadText(db, label, table, name);
  yield { fields, rows, fraction: 1 };
}

/** SQLite stores any bytes as text, and the driver hides the ones that are not UTF-8 behind U+FFFD. */
function refuseBadText(db: Db, label: string, table: string, column: string): void {
  if (db.pragma("encoding", { simple: true }) !== "UTF-8") return;
  const name = quoteName(column);
  const sql = `SELECT CAST(${name} AS BLOB) FROM ${quoteName(table)} WHERE typeof(${name}) = 'text'`;
  for (const bytes of db.prepare<[], Buffer>(sql).pluck().iterate()) {
    if (isUtf8(bytes)) continue;
    const message = `column ${quoted(column)} of table ${quoted(label)} holds text that is not UTF-8.`;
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
