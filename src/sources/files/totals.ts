import type { Warning } from "../../contract/problem.ts";
import { type Batch, type Cell, counted } from "../../mirror/incoming.ts";
import { isValue, textOf } from "../../mirror/typing/evidence.ts";
import { readNumber } from "../../mirror/typing/numbers.ts";
import { filled, isBlank, labelOf, shown } from "./header.ts";

type Warn = (warning: Warning) => void;

/** A row of totals is looked for in this many last rows, since notes may follow it. */
export const TAIL_ROWS = 6;

const TOTAL = /^(grand )?(totals?|sum|summe|gesamt|totale|totaal):?$/i;
const NAMES_A_TOTAL = /\b(totals?|summe|gesamt(summe)?|totale|totaal)\b/i;
const SUBTOTAL = /^(sub-? ?totals?\b|(grand )?totals?:?$)|\S total$/i;

const isNote = (row: readonly Cell[]): boolean => filled(row).length === 1 && !isValue(filled(row)[0]);

/** A note or a total, which need not fill its row. */
export const isFooter = (row: readonly Cell[]): boolean => isNote(row) || NAMES_A_TOTAL.test(labelOf(row[0]));

/**
 * A table's last rows, without its row of totals and the notes under that. A label alone never drops a row: it must
 * also be the sum of the others, for which `again` reads the whole table once more.
 */
export async function withoutTotals(tail: Cell[][], again: () => AsyncIterable<Batch>, warn: Warn): Promise<Cell[][]> {
  const last = tail.at(-1) ?? [];
  const rows = isNote(last) && labelOf(last[0]) === "```" ? tail.slice(0, -1) : tail;
  const at = rows.findLastIndex((row) => !isNote(row));
  const total = rows[at] ?? [];
  const [label, ...rest] = filled(total);
  const labelled = rest.some(isValue) && [TOTAL, NAMES_A_TOTAL].some((words) => words.test(labelOf(label)));
  const bare = at > 2 && isBlank(total[0]) && filled(total).every(isValue);
  if (!labelled && !bare) return rows;

  const { sums, unlabelled } = await survey(again(), total);
  if (sums && (labelled || unlabelled === 1)) {
    const notes = rows.slice(at + 1);
    const under = notes[0] ? `, with ${counted(notes.length, "note")} under it, starting with ${shown(notes[0])}` : "";
    warn({ code: "totals_row", message: `The last row, ${shown(total)}, sums the others and is left out${under}.` });
    return rows.slice(0, at);
  }
  if (TOTAL.test(labelOf(label))) {
    warn({ code: "totals_kept", message: `The last row, ${shown(total)}, is kept: it is not the sum of the others.` });
  }
  return rows;
}

/** Whether some figure in `total` is the sum of the two or more above it, and how many rows start with a blank. */
async function survey(batches: AsyncIterable<Batch>, total: readonly Cell[]) {
  const columns = (["point", "comma"] as const).flatMap((decimal) => {
    const read = (cell: Cell): number =>
      Number(typeof cell === "string" ? readNumber(cell.trim(), decimal)?.digits : textOf(cell ?? "")) || 0;
    return total.flatMap((cell, at) => (read(cell) ? [{ at, read, wanted: read(cell), sum: 0 }] : []));
  });
  let [count, unlabelled] = [0, 0];
  for await (const { rows } of batches) {
    for (const row of rows) {
      if (!isNote(row)) count++;
      if (isBlank(row[0])) unlabelled++;
      for (const column of columns) column.sum += column.read(row[column.at]);
    }
  }
  // The total itself was added in too.
  const sums = count > 2 && columns.some(({ sum, wanted }) => Math.abs(sum - 2 * wanted) <= Math.abs(wanted) * 1e-4);
  return { sums, unlabelled };
}

/** Totals among the rows cannot be told from data for sure, so they stay, and a warning says what that does to a sum. */
export class Subtotals {
  #count = 0;
  #first: readonly Cell[] | undefined;

  see(rows: readonly Cell[][]): void {
    for (const row of rows) {
      const label = row[0];
      if (typeof label !== "string" || label.length > 60 || !SUBTOTAL.test(label) || !row.some(isValue)) continue;
      this.#count++;
      this.#first ??= row;
    }
  }

  report(warn: Warn): void {
    if (!this.#first) return;
    const message = `Kept ${counted(this.#count, "row")} labelled as a total, first ${shown(this.#first)}. A sum over the table may count amounts twice.`;
    warn({ code: "subtotal_rows", message });
  }
}
