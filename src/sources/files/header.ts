import type { Cell, Field } from "../../mirror/incoming.ts";
import { isValue, textOf } from "../../mirror/typing/evidence.ts";

export const isBlank = (cell: Cell): boolean =>
  cell === undefined || cell === null || (typeof cell === "string" && cell.trim() === "");

export const labelOf = (cell: Cell): string => textOf(cell ?? "").trim();
export const filled = (row: readonly Cell[]): Cell[] => row.filter((cell) => !isBlank(cell));

/** A header is looked for in this many rows. */
export const HEADER_ROWS = 40;

const isComment = (row: readonly Cell[]): boolean => /^(# |```)/.test(labelOf(row[0])) && filled(row).length < 3;
const isYear = (cell: Cell): boolean => /^(19|20)\d\d$/.test(labelOf(cell));
const isName = (cell: Cell): boolean => !isValue(cell) || isYear(cell);

/** The row that names the columns: the first one, unless it is plainly a title, a note or a row of groups. */
export function findHeader(rows: readonly Cell[][]): number {
  const sizes = rows.slice(0, HEADER_ROWS).map((row) => filled(row).length);
  let header = sizes.findIndex((size) => size > 0);
  for (let at = header + 1; at < sizes.length && header >= 0; at++) {
    const [above = [], row = []] = [rows[header], rows[at]];
    const [aboveSize = 0, size = 0] = [sizes[header], sizes[at]];
    const names = filled(row);
    if (size === 0 || isComment(row) || (size <= aboveSize && !isComment(above))) continue;

    const apart = sizes[at - 1] === 0;
    // A table written with its row labels leaves the corner empty.
    const emptyCorner = !apart && size === aboveSize + 1 && isBlank(above[row.findIndex((cell) => !isBlank(cell))]);
    const valuesBelow = rows[at + 1]?.some(isValue) ?? false;
    const narrow = aboveSize === 1 || aboveSize * 2 < size;
    const outranks = names.every(isName)
      ? isComment(above) || apart || (emptyCorner ? valuesBelow && !names.some(isYear) : narrow || valuesBelow)
      : (apart || (aboveSize === 1 && size > 2)) && names.some(isName) && !emptyCorner;
    // A full row that does not outrank the header is data, and so is all that follows it.
    if (!outranks) break;
    header = at;
  }
  return header;
}

/** A first row of nothing but numbers and dates is data. */
export const isHeaderless = (row: readonly Cell[]): boolean => !filled(row).some(isName);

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
