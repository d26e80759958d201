import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import type { Note } from "../../contract/read.ts";
import type { Column, ColumnType } from "../../contract/source.ts";
import { quoteName } from "../../contract/sql-text.ts";
import { NOTES_SCHEMA } from "../analysis/dependence.ts";
import type { Attachment } from "./protocol.ts";
import { encodeParameter } from "./values.ts";

const UNUSED_MS = 24 * 60 * 60 * 1000;
const AFFINITY: Partial<Record<ColumnType, string>> = { integer: "INTEGER", boolean: "INTEGER", real: "REAL" };

/** The notes as a database to attach. Its file is named after their content, so it is written once and never changes. */
export function attachNotes(folder: string, notes: readonly Note[]): Attachment {
  const version = createHash("sha256").update(JSON.stringify(notes)).digest("hex").slice(0, 32);
  const path = join(folder, `notes-${version}.db`);
  const tables = notes.map((note) => ({ name: note.name, columns: columnsOf(note), complete: true, version }));
  if (existsSync(path)) utimesSync(path, new Date(), new Date());
  else {
    mkdirSync(folder, { recursive: true });
    sweep(folder);
    // Another process may be reading the same notes, and must never meet half a file.
    const draft = join(folder, `notes-${randomUUID()}.draft`);
    writeFileSync(draft, serialise(notes));
    renameSync(draft, path);
  }
  return { slug: NOTES_SCHEMA, path, tables };
}

/** The key, then every field of any row. SQLite cannot tell names apart by case, so the first spelling stands. */
function columnsOf({ key, rows }: Note): Column[] {
  const names = [...new Set([key, ...rows.flatMap(Object.keys)])];
  return names
    .filter((name, i) => names.findIndex((other) => other.toLowerCase() === name.toLowerCase()) === i)
    .map((name) => ({ name, type: typeOf(rows.map((row) => cell(row, name)).filter((value) => value !== null)) }));
}

const cell = (row: Note["rows"][number], name: string): unknown =>
  Object.entries(row).find(([field]) => field.toLowerCase() === name.toLowerCase())?.[1] ?? null;

function typeOf(values: unknown[]): ColumnType {
  const all = (kind: string) => values.length > 0 && values.every((value) => typeof value === kind);
  if (all("number")) return values.every(Number.isSafeInteger) ? "integer" : "real";
  return all("boolean") ? "boolean" : all("object") ? "json" : "text";
}

function serialise(notes: readonly Note[]): Buffer {
  const db = new Database(":memory:");
  try {
    for (const note of notes) {
      const [table, columns] = [quoteName(note.name), columnsOf(note)];
      db.exec(
        `CREATE TABLE ${table} (${columns.map(({ name, type }) => `${quoteName(name)} ${AFFINITY[type] ?? "TEXT"}`)})`,
      );
      const insert = db.prepare(`INSERT INTO ${table} VALUES (${columns.map(() => "?")})`);
      for (const row of note.rows) insert.run(columns.map(({ name }) => encodeParameter(cell(row, name))));
    }
    return db.serialize();
  } finally {
    db.close();
  }
}

function sweep(folder: string): void {
  for (const file of readdirSync(folder).filter((name) => name.startsWith("notes-"))) {
    const used = statSync(join(folder, file), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - used > UNUSED_MS) rmSync(join(folder, file), { force: true });
  }
}
