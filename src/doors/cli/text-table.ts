import stringWidth from "fast-string-width";
import type { Row } from "../../contract/read.ts";
import { plainText } from "../../lang/formats.ts";

const WIDEST_CELL = 100;

/** Data must not be able to move the cursor or retitle the window. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n]/gu, " ");

export function textTable(rows: Row[], columns: string[] = Object.keys(rows[0] ?? {})): string {
  const cell = (value: unknown): string => {
    const letters = [...printable(plainText(value).slice(0, WIDEST_CELL * 4)).replaceAll("\n", " ")];
    return letters.length > WIDEST_CELL ? `${letters.slice(0, WIDEST_CELL - 1).join("")}…` : letters.join("");
  };
  const padded = columns.map((name) => {
    const cells = [cell(name), ...rows.map((row) => cell(row[name]))];
    const width = cells.reduce((widest, text) => Math.max(widest, stringWidth(text)), 0);
    const numeric = rows.some((row) => typeof row[name] === "number");
    cells.splice(1, 0, "─".repeat(width));
    return cells.map((text) => {
      const room = " ".repeat(width - stringWidth(text));
      return numeric ? room + text : text + room;
    });
  });
  const width = padded.reduce((sum, [head = ""]) => sum + stringWidth(head) + 2, -2);
  if (rows.length > 0 && width > (process.stdout.columns || Number.POSITIVE_INFINITY)) {
    // A table that wrapped would be a jumble, so each row becomes a block.
    const indent = Math.max(...columns.map((name) => stringWidth(cell(name))));
    const line = (row: Row, name: string) =>
      `${" ".repeat(indent - stringWidth(cell(name)))}${cell(name)}  ${cell(row[name])}`;
    return `${rows.map((row) => columns.map((name) => line(row, name)).join("\n")).join("\n\n")}\n`;
  }
  return (padded[0] ?? [])
    .map((_, line) =>
      padded
        .map((cells) => cells[line])
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
