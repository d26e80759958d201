import type { NoteState, Notes, ReadResult, TableState } from "../contract/read.ts";
import { type Source, type Table, worstState } from "../contract/source.ts";
import { NOTES_SCHEMA } from "../mirror/analysis/dependence.ts";
import type { TableRef } from "../mirror/sandbox/protocol.ts";

type ReadState = Pick<ReadResult, "state" | "complete" | "asOf" | "sources" | "notes">;

const find = (sources: Source[], source: string | undefined, table: string | undefined): Table | undefined =>
  sources.find(({ slug }) => slug === source)?.tables.find(({ name }) => name === table);

/** What the mirrors say of the tables that a statement opened. */
export const tableStates = (opened: TableRef[], visible: Source[]): TableState[] =>
  opened.flatMap(({ source, table }): TableState[] => {
    const found = find(visible, source, table);
    if (!found) return [];
    const { state, asOf, complete, problem } = found;
    return [{ source, table, state, asOf, complete, ...(problem && { cause: problem.message }) }];
  });

/** The age and extent of a read over `sources`. A note is no source, and has an account of its own. */
export function readState(
  sources: TableState[],
  opened: TableRef[],
  visible: Source[],
  notes: Notes | undefined,
  now: Date,
): ReadState {
  const used = notes ? notesOpened(opened, visible, notes) : [];
  const account = {
    sources,
    complete: sources.every(({ complete }) => complete),
    ...(used.length > 0 && { notes: used }),
  };

  if (sources.length > 0) {
    const asOf = sources.flatMap(({ asOf }) => asOf ?? []).sort()[0] ?? null;
    return { state: worstState(sources.map(({ state }) => state)), asOf, ...account };
  }
  // A statement that opens no table computed its values just now.
  return used[0]
    ? { state: "cached", asOf: used[0].writtenAt, ...account }
    : { state: "live", asOf: now.toISOString(), ...account };
}

function notesOpened(opened: TableRef[], visible: Source[], { writtenAt, tables }: Notes): NoteState[] {
  return tables
    .filter(({ name }) => opened.some(({ source, table }) => source === NOTES_SCHEMA && table === name))
    .map(({ name, table, rowsThen }) => {
      const [source, judged] = table.split(".");
      const rows = find(visible, source, judged)?.rows;
      return { name, table, writtenAt, arrived: rows === undefined ? null : Math.max(0, rows - rowsThen) };
    });
}
