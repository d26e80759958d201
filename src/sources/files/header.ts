import { type Cell, type Field, quoted } from "../../mirror/incoming.ts";
import { isValue, meansNoValue, textOf } from "../../mirror/typing/evidence.ts";

export const isBlank = (cell: Cell): boolean =>
  cell === undefined || cell === null || (typeof cell === "string" && cell.trim() === "");

export const labelOf = (cell: Cell): string => textOf(cell ?? "").trim();
export const filled = (row: readonly Cell[]): Cell[] => row.filter((cell) => !isBlank(cell));
export const shown = (row: readonly Cell[]): string => quoted(filled(row).map(labelOf).join(", "));

/** A header is looked for in this many rows. */
export const HEADER_ROWS = 40;

const isComment = (row: readonly Cell[]): boolean => /^(# |```)/.test(labelOf(row[0])) && filled(row).length < 3;
const isYear = (cell: Cell): boolean => /^(19|20)\d\d$/.test(labelOf(cell));
const isName = (cell: Cell): boolean => !isValue(cell) || isYear(cell);

/** The row that names the columns: the first one, unless it is plainly a title, a note or a row of groups. */
export function findHeader(rows: readonly Cell[][]): number {
  const head = rows.slice(0, HEADER_ROWS);
  let header = 0;
  let onlyComments = isComment(head[0] ?? []);
  for (const [at, row] of head.entries()) {
    const names = filled(row);
    if (at === 0 || names.length === 0 || isComment(row)) continue;
    const wider = names.length > filled(head[header] ?? []).length;
    if ((onlyComments && names.every(isName)) || (wider && outranks(rows, header, at))) header = at;
    // A full row that does not outrank the header is data, and so is all that follows it.
    else if (wider) break;
    onlyComments = false;
  }
  return header;
}

/** Whether the row `at` is the header, rather than the narrower one above it. */
function outranks(rows: readonly Cell[][], header: number, at: number): boolean {
  const [above = [], row = [], next = []] = [rows[header], rows[at], rows[at + 1]];
  const [aboveSize, names] = [filled(above).length, filled(row)];
  const apart = rows[at - 1]?.every(isBlank) ?? false;
  // A table that is written with its row labels leaves the corner empty.
  const emptyCorner = !apart && names.length === aboveSize + 1 && isBlank(above[row.findIndex((it) => !isBlank(it))]);
  if (!names.every(isName))
    return names.some(isName) && !emptyCorner && (apart || (aboveSize === 1 && names.length > 2));

  const hasGaps = above.length > aboveSize;
  const underGroups = at === header + 1 && hasGaps && next.some(isValue) && !(emptyCorner && names.some(isYear));
  return apart || underGroups || (!emptyCorner && (aboveSize === 1 || aboveSize * 2 < names.length));
}

/** A first row of nothing but numbers and dates is data. */
export const isHeaderless = (row: readonly Cell[]): boolean => !filled(row).some(isName);

/** A row such as `,,kg,€`: short words over columns of numbers, and nothing over any other. */
export function isUnitsRow(row: readonly Cell[], below: readonly Cell[][]): boolean {
  const overNumbers = (cell: Cell, at: number): boolean => {
    const column = filled(below.map((other) => other[at]));
    const unit = labelOf(cell);
    return unit.length <= 12 && !isValue(cell) && !meansNoValue(unit) && column.length > 1 && column.every(isValue);
  };
  const some = filled(row).length;
  return (
    some > 0 && filled(below[0] ?? []).length > 1 && row.every((cell, at) => isBlank(cell) || overNumbers(cell, at))
  );
}

/** Fields for a header. Where names repeat under a row of groups, each takes its group's name. */
export function fieldsOf(header: readonly Cell[], groups: readonly Cell[]): Field[] {
  const labels = Array.from(header, labelOf);
  const uses = new Map<string, number>();
  let group = "";
  return labels.map((own, at) => {
    group = labelOf(groups[at]) || group;
    const repeats = own !== "" && labels.indexOf(own) !== labels.lastIndexOf(own);
    const label = repeats && filled(groups).length > 1 ? `${group} ${own}`.trim() : own;
    uses.set(label, (uses.get(label) ?? 0) + 1);
    return label ? { key: `${uses.get(label)}:${label}`, label } : unnamedField(at);
  });
}

export const unnamedField = (at: number): Field => ({ key: `#${at}`, label: "", optional: true });
