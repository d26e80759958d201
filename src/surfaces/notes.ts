import type { LangProblem } from "../contract/problem.ts";
import type { Note, Notes, ReadResult } from "../contract/read.ts";
import type { Source } from "../contract/source.ts";
import { plainText } from "../lang/formats.ts";

const MOST = { notes: 5, rows: 200, columns: 12, bytes: 64 * 1024 };

/** A note judges rows that the turn read, and no others: the model cannot bring rows of its own in this way. */
export function checkNotes(notes: Note[], reads: readonly ReadResult[]): LangProblem[] {
  const columns = Math.max(0, ...notes.map(({ rows }) => new Set(rows.flatMap(Object.keys)).size));
  if (
    notes.length > MOST.notes ||
    columns > MOST.columns ||
    notes.some(({ rows }) => rows.length > MOST.rows) ||
    JSON.stringify(notes).length > MOST.bytes
  ) {
    const message = `Notes are limited to ${MOST.notes} tables of ${MOST.rows} rows and ${MOST.columns} columns, and 64 KB in all.`;
    return [
      {
        code: "too_large",
        statement: "notes",
        message,
        hint: "Write only your judgment, and join the rest from the source.",
      },
    ];
  }

  return notes.flatMap(({ name, table, key, rows }, i): LangProblem[] => {
    const problem = (code: LangProblem["code"], message: string, hint: string) => [
      { code, statement: `notes.${name}`, message, hint },
    ];
    if (notes.findIndex((other) => other.name === name) < i)
      return problem("bad_arguments", `Two notes are named ${name}.`, "Give each its own name.");
    const ofTable = reads.filter(
      ({ sources, columns }) =>
        sources.some((each) => `${each.source}.${each.table}` === table) &&
        columns.some((each) => each.name === key && !each.fixedBy),
    );
    if (ofTable.length === 0)
      return problem(
        "binding_drift",
        `This turn has not read the column "${key}" of ${table}.`,
        "Read the rows that you judge, with their key under this name. The table is source.table.",
      );

    const seen = new Set(ofTable.flatMap((read) => read.rows.map((row) => plainText(row[key]))));
    const keys = rows.map((row) => plainText(row[key]));
    const stray = keys.find((each) => each === "" || !seen.has(each));
    if (stray !== undefined)
      return problem(
        "binding_drift",
        `No row that this turn read has ${key} ${JSON.stringify(stray)}.`,
        `Give each row of the note the "${key}" of a row that you read.`,
      );
    if (rows.length === 0 || new Set(keys).size < keys.length)
      return problem(
        "bad_arguments",
        "A note has one row for each key, and at least one.",
        "Merge the rows that share a key.",
      );
    return [];
  });
}

/** The notes of a new surface. Those kept from the version before stay as old as they are. */
export function stampNotes(written: Note[], kept: Notes | undefined, sources: Source[], now: Date): Notes | undefined {
  const rowsOf = (table: string) =>
    sources.flatMap(({ slug, tables }) => tables.filter(({ name }) => `${slug}.${name}` === table))[0]?.rows ?? 0;
  const older = kept?.tables.filter(({ name }) => !written.some((note) => note.name === name)) ?? [];
  const tables = [...older, ...written.map((note) => ({ ...note, rowsThen: rowsOf(note.table) }))];
  return tables.length > 0
    ? { writtenAt: kept && older.length > 0 ? kept.writtenAt : now.toISOString(), tables }
    : undefined;
}
