import type { Warning } from "../../contract/problem.ts";
import { type Batch, type Cell, counted, type Field, Unreadable } from "../../mirror/incoming.ts";
import { isValue } from "../../mirror/typing/evidence.ts";
import {
  fieldsOf,
  filled,
  findHeader,
  HEADER_ROWS,
  isBlank,
  isHeaderless,
  isUnitsRow,
  labelOf,
  shown,
  unnamedField,
} from "./header.ts";
import { isFooter, Subtotals, TAIL_ROWS, withoutTotals } from "./totals.ts";

/** Consecutive rows of a CSV file or a sheet. `first` is the first one's number, as a spreadsheet shows it. */
export type GridChunk = {
  rows: Cell[][];
  first: number;
  fraction: number | null;
  /** The file stops in this chunk's last row, with no line end. */
  unended?: boolean;
};
export type Grid = (warn: Warn) => AsyncIterable<GridChunk>;
type Warn = (warning: Warning) => void;

/**
 * The table in a grid as people lay it out: without its title, its empty rows and its row of totals. In `delimited`
 * text a row wider than the header has slipped, and is refused. In a sheet it has only an unnamed column.
 */
export async function* gridBatches(grid: Grid, delimited: boolean, warn: Warn): AsyncGenerator<Batch> {
  let tail: Cell[][] = [];
  let fields: readonly Field[] = [];
  const subtotals = new Subtotals();
  // The last rows are held back until they are known to be the last.
  for await (const batch of underHeader(grid, delimited, warn)) {
    batch.rows.unshift(...tail);
    tail = batch.rows.splice(-TAIL_ROWS);
    fields = batch.fields;
    subtotals.see(batch.rows);
    yield batch;
  }
  const again = () => underHeader(grid, delimited, () => {});
  const rows = await withoutTotals(tail, again, warn);
  subtotals.see(rows.slice(0, -1));
  subtotals.report(warn);
  yield { fields, rows, fraction: 1 };
}

async function* underHeader(grid: Grid, delimited: boolean, warn: Warn): AsyncGenerator<Batch> {
  let fields: Field[] | undefined;
  const short = { count: 0, first: 0 };
  for await (const chunk of withFullHead(grid(warn))) {
    let start = 0;
    if (!fields) ({ fields, start } = readHead(chunk.rows, warn));
    const rows: Cell[][] = [];
    for (let at = start; at < chunk.rows.length; at++) {
      const row = chunk.rows[at] ?? [];
      if (row.every(isBlank)) continue;
      if (row.length > fields.length && !row.slice(fields.length).every(isBlank)) {
        if (delimited) throw tooWide(chunk.first + at, row.length, fields.length);
        const known: Field[] = fields;
        fields = Array.from(row, (_, column) => known[column] ?? unnamedField(column));
      }
      if (delimited && row.length < fields.length && !fields[row.length]?.optional) {
        const isLast = chunk.unended && chunk.rows.slice(at + 1).every((later) => later.every(isBlank));
        if (isLast && short.count === 0 && !isFooter(row)) throw cutOff(chunk.first + at);
        short.count++;
        short.first ||= chunk.first + at;
      }
      rows.push(row);
    }
    yield { fields, rows, fraction: chunk.fraction };
  }
  if (short.count === 0) return;
  const message = `Fewer values than columns in ${counted(short.count, "row")}, first in row ${short.first}. The rest are empty.`;
  warn({ code: "short_rows", message });
}

/** Joins the first chunks into one that is long enough to find the header in. */
async function* withFullHead(chunks: AsyncIterable<GridChunk>): AsyncGenerator<GridChunk> {
  let head: GridChunk | undefined;
  let passed = false;
  for await (const chunk of chunks) {
    if (passed) {
      yield chunk;
      continue;
    }
    head = head ? { ...chunk, first: head.first, rows: head.rows.concat(chunk.rows) } : chunk;
    const blank = head.rows.findIndex((row) => !row.every(isBlank));
    head = blank < 0 ? undefined : { ...head, first: head.first + blank, rows: head.rows.slice(blank) };
    if (!head || head.rows.length <= HEADER_ROWS) continue;
    passed = true;
    yield head;
  }
  if (!head) throw new Unreadable("bad_file", "it is empty.", "Export it again. A table needs at least a header row.");
  if (!passed) yield head;
}

function readHead(rows: readonly Cell[][], warn: Warn): { fields: Field[]; start: number } {
  const at = findHeader(rows);
  const header = rows[at] ?? [];
  const above = rows.slice(0, at).filter((row) => !row.every(isBlank));
  if (above[0]) {
    const message = `Left out ${counted(above.length, "row")} above the header, starting with ${shown(above[0])}.`;
    warn({ code: "title_rows", message });
  }
  if (isHeaderless(header)) {
    warn({ code: "no_header", message: "The first row holds values, not names, so the columns are numbered." });
    return { fields: Array.from(header, (_, column) => unnamedField(column)), start: at };
  }
  if (filled(header).some((cell) => isValue(cell) && !/^\d{4}$/.test(labelOf(cell)))) {
    warn({ code: "no_header", message: `${shown(header)} is taken as the header. If it is data, add a header row.` });
  }
  const [next = [], ...below] = rows.slice(at + 1, at + HEADER_ROWS);
  const units = isUnitsRow(next, below);
  if (units) warn({ code: "units_row", message: `Left out the row of units under the header: ${shown(next)}.` });
  return { fields: fieldsOf(header, rows[at - 1] ?? []), start: at + (units ? 2 : 1) };
}

const cutOff = (row: number): Unreadable =>
  new Unreadable(
    "bad_file",
    `it stops in the middle of row ${row}.`,
    "Wait until it is fully written, or export it again. If that row is whole, add a line end after it.",
  );

const tooWide = (row: number, values: number, columns: number): Unreadable =>
  new Unreadable(
    "bad_file",
    `row ${row} has ${counted(values, "value")}, but the header has ${counted(columns, "column")}.`,
    "Put quotes around any value in that row that holds the separator, or add the missing name to the header.",
  );
