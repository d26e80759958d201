import type { ASTNode } from "#openui/core";
import type { ReadResult } from "../../contract/read.ts";
import { childrenOf, isCall, type Program } from "../../lang/program.ts";
import type { Scalar } from "../../lang/trace/shape.ts";
import { BOUND_VALUE } from "./markup.ts";
import type { Screen } from "./screen.ts";
import { figureFinder } from "./served-figures.ts";

export const BIND = "Bind it to a field of a Query, so that it follows the data.";

export const isNumeric = (written: Scalar): boolean =>
  typeof written === "number" || /^[-+−~]?[$€£¥]? ?\d[\d,. ]*\s?(%|[kmb€]|[A-Z]{3})?$/i.test(String(written));

/** Whether words name somebody's decision ("Monthly target"), and not a measurement against one ("Budget spent"). */
export const isDecided = (words: string): boolean =>
  /\b(target|goal|threshold|limit|budget|quota|cap|sla|benchmark)s?\b/i.test(words) &&
  !/\b(on|off|spent|used|left|remaining|met|reached|progress|compliance|attainment)\b/i.test(words);

/** Refuses figures in the words of a screen that has data: those that were served, and those that only look it. */
export function checkPastedFigures(
  program: Program,
  { shown, canvases, reportOn }: Screen,
  reads: readonly ReadResult[],
): void {
  if (reads.length === 0) return;
  const find = figureFinder(reads, thresholdsIn(program));
  const plain = (text: string) => text.replace(BOUND_VALUE, "…");
  const texts = [
    ...canvases.flatMap(({ element, markup: { lines } }) =>
      // A card's name stands on the line before its figure, or after it.
      lines.map((line, i) => ({
        element,
        line: plain(line),
        decided: lines.slice(Math.max(0, i - 1), i + 2).some(isDecided),
      })),
    ),
    ...shown
      .filter(
        ({ role, value: { written = [], origins, fixed } }) =>
          role !== "style" &&
          written.length > 0 &&
          !(fixed && origins.length > 0) &&
          !(role === "option" && written.every(isNumeric)),
      )
      .map(({ element, value, before, label, role }) => ({
        element,
        line: `${plain(before)}${value.written?.join(" ")}`,
        decided: role === "option" || isDecided(`${label} ${value.written}`),
      })),
  ];
  for (const { element, line, decided } of texts) {
    for (const { written, where } of find(line, decided)) {
      const what = where ? `a figure that the data served (${where})` : "reads as a figure from the data";
      reportOn(element)(
        "static_data",
        `"${written}" is typed into the text, and ${where ? "is " : ""}${what}.`,
        `${BIND} A threshold may be typed when the SQL filters by it, and a target when it is called one.`,
      );
    }
  }
}

/** The numbers that the program filters or compares by, which its words may fairly repeat. */
function thresholdsIn({ statements }: Program): Set<number> {
  const found = new Set<number>();
  // `> 29` is `30 or more`.
  const add = (n: number): void => {
    for (const near of n < 1_000 ? [n - 1, n, n + 1] : [n]) found.add(near);
  };
  function visit(node: ASTNode, deciding: boolean): void {
    if (node.k === "Num" && deciding) add(node.v);
    if (node.k === "Str") {
      for (const [digits] of node.v
        .match(deciding ? /.+/s : /\((?:gt|lt|eq) [^)]*\)/g)
        ?.join(" ")
        .matchAll(/(?<![\w.])\d+(?:\.\d+)?/g) ?? [])
        add(Number(digits));
    }
    const decides =
      deciding || isCall(node, "Query", "Filter", "Set") || (node.k === "BinOp" && /^[<>=!]/.test(node.op));
    for (const child of childrenOf(node)) visit(child, decides);
  }
  for (const node of statements.values()) visit(node, false);
  return found;
}
