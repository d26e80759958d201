import type { ASTNode } from "#openui/core";
import type { ReadResult } from "../../contract/read.ts";
import { childrenOf, isCall, type Program } from "../../lang/program.ts";
import {
  describe,
  type Element,
  elementsIn,
  type Scalar,
  type Traced,
  type Value,
  valuesIn,
} from "../../lang/trace/shape.ts";
import { BOUND_VALUE } from "./markup.ts";
import { labelOf, type Screen, type Shown } from "./screen.ts";
import { figureFinder } from "./served-figures.ts";

const BIND = "Bind it to a field of a Query, so that it follows the data.";
/** A figure under such a name is somebody's decision, not a measurement. */
const DECIDED = /\b(target|goal|threshold|limit|budget|quota|cap|sla|benchmark)s?\b/i;

const isNumeric = (written: Scalar): boolean =>
  typeof written === "number" || /^[-+−~]?[$€£¥]? ?\d[\d,. ]*\s?(%|[kmb€]|[A-Z]{3})?$/i.test(String(written));
const isZero = (written: Scalar): boolean => written === 0 || written === "0";
const writesNumber = ({ fixed, written = [] }: Value): boolean =>
  fixed === true && written.some((part) => isNumeric(part) && !isZero(part));
const isWrittenList = (traced: Traced | undefined): boolean =>
  traced?.every((shape) => shape.kind === "list" && shape.slots !== undefined && shape.slots.length > 0) ?? false;
const isQueryList = (traced: Traced | undefined): boolean =>
  traced?.some((shape) => shape.kind === "list" && !shape.slots && shape.origins.length > 0) ?? false;

/** Refuses data that was pasted where it should be bound. `reads` are all that the author has seen served. */
export function checkStaticData(program: Program, screen: Screen, reads: readonly ReadResult[]): void {
  checkPastedNumbers(screen);
  checkPastedRows(screen, reads);
  checkPastedFigures(program, screen, reads);
}

function checkPastedNumbers({ shown, trace, reportOn }: Screen): void {
  // A flat line beside real series is a threshold.
  const thresholdLines = new Set(
    trace.elements.flatMap(({ props }) => {
      const series = elementsIn(props.series);
      const hasRealOne = series.some((each) => valuesIn(each.props.values).some(({ fixed }) => !fixed));
      return hasRealOne
        ? series.filter(
            (each) => new Set(valuesIn(each.props.values).flatMap(({ written = [] }) => written)).size === 1,
          )
        : [];
    }),
  );

  const isPasted = ({ value, role, element, label }: Shown): boolean => {
    if (role === "option" || role === "style" || !writesNumber(value) || thresholdLines.has(element)) return false;
    const names = `${label} ${value.origins.map(({ field }) => field?.replaceAll("_", " ")).join(" ")}`;
    if (
      DECIDED.test(names) &&
      (value.written?.length ?? 0) > 0 &&
      new Set(value.written).size <= 2 &&
      !value.inWrittenRow &&
      !isWrittenList(element.props.values ?? element.props.data)
    )
      return false;
    return role === "figure" || value.inWrittenRow === true || value.origins.length > 0;
  };
  for (const { value, element } of shown.filter(isPasted)) {
    const fromSql = value.origins.length > 0 && value.origins.every(({ field }) => field);
    const message = fromSql
      ? `${describe(value)} is a number written in the SQL: it depends on no column, count or clock.`
      : `${element.name} shows numbers that are typed into the program.`;
    reportOn(element)("static_data", message, `${BIND} If it is a target or a threshold, say so in its label.`);
  }
}

function checkPastedRows({ trace, shown, canvases, reportOn }: Screen, reads: readonly ReadResult[]): void {
  for (const element of trace.elements) {
    const { labels, values, series, columns } = element.props;
    const lists = [
      labels,
      values,
      ...elementsIn(series).map(({ props }) => props.values),
      ...elementsIn(columns).map(({ props }) => props.data),
    ];
    if (lists.some(isWrittenList) && lists.some(isQueryList)) {
      reportOn(element)(
        "static_data",
        `${element.name} pairs a typed-out list with a query's rows, whose number and order will change.`,
        "Take every list from the same Query.",
      );
    }
  }

  const served = new Set(
    reads
      .flatMap(({ rows }) => rows.slice(0, 100).flatMap((row) => Object.values(row)))
      .filter((cell) => typeof cell === "string" && cell.length > 2),
  );
  // Names down the side of figures that are each bound are labels.
  const tables = trace.elements.map(({ props }) => elementsIn(props.columns));
  const labelColumns = new Set(
    tables.filter((columns) => columns.some(({ props }) => valuesIn(props.data).some(({ fixed }) => !fixed))).flat(),
  );
  const copied = new Map<Element, Set<Scalar>>();
  for (const { value, element, role } of shown) {
    if (
      !value.fixed ||
      role === "option" ||
      labelColumns.has(element) ||
      !(value.inWrittenRow || element.name === "Col")
    )
      continue;
    for (const part of value.written ?? [])
      if (served.has(part as string)) copied.set(element, (copied.get(element) ?? new Set()).add(part));
  }
  for (const [element, texts] of copied) {
    if (texts.size > 1)
      reportOn(element)("static_data", `Rows are typed into the program: ${[...texts].slice(0, 3).join(", ")}.`, BIND);
  }

  for (const { element, markup } of reads.length > 0 ? canvases : []) {
    const typed = markup.cells.filter((cell) => isNumeric(cell) && !/^(\d|10|(19|20)\d\d)$/.test(cell));
    if (typed.length > 1 && !markup.lines.some((line) => DECIDED.test(line))) {
      reportOn(element)(
        "static_data",
        `A table's numbers are typed into the template: ${typed.slice(0, 3).join(", ")}.`,
        "Write its rows with {{#each rows}} over a Query.",
      );
    }
  }
}

function checkPastedFigures(
  program: Program,
  { shown, canvases, reportOn }: Screen,
  reads: readonly ReadResult[],
): void {
  const find = figureFinder(reads, thresholdsIn(program));
  const texts = [
    ...canvases.flatMap(({ element, markup }) =>
      markup.lines.map((line) => ({ element, line: line.replace(BOUND_VALUE, "…") })),
    ),
    ...shown
      .filter(
        ({ role, value, element }) =>
          role !== "style" &&
          value.written?.length &&
          !(role === "option" && value.written.every(isNumeric)) &&
          !(role === "figure" && DECIDED.test(labelOf(element))),
      )
      .map(({ element, value, before }) => ({
        element,
        line: `${before.replace(BOUND_VALUE, "…")}${value.written?.join(" ")}`,
      })),
  ];
  for (const { element, line } of texts) {
    for (const { written, where } of find(line)) {
      reportOn(element)(
        "static_data",
        `"${written}" is typed into the text, and is a figure that the data served (${where}).`,
        `${BIND} If it is a bound and no figure, word it so: "over ${written}", "top ${written}".`,
      );
    }
  }
}

/** The numbers that the program filters or compares by, which its words may fairly repeat. */
function thresholdsIn({ statements }: Program): Set<number> {
  const found = new Set<number>();
  // `> 29` is `30 or more`.
  const add = (n: number) =>
    found
      .add(n)
      .add(n + 1)
      .add(n - 1);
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
