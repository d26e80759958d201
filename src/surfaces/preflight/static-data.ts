import type { ReadResult } from "../../contract/read.ts";
import type { Program } from "../../lang/program.ts";
import { describe, type Element, elementsIn, type Scalar, type Traced, valuesIn } from "../../lang/trace/shape.ts";
import { BIND, checkPastedFigures, isDecided, isNumeric } from "./pasted-figures.ts";
import { labelOf, listsOf, type Screen, type Shown } from "./screen.ts";

/** Numbers that order, date or bound rows, and measure nothing. */
const PLACING =
  /^(#|no\.?|step|rank|order|ord|position|year|month|day|hour|lo|low|hi|high|from|to|start|end|bucket|bin|band)$/i;
/** Numbers that the author of a page with no data decides. */
const AUTHORED = /\b(price|qty|quantity|minutes|duration|servings|seats)\b/i;
const MEASURED = /\b(average|mean|median|last|previous|actual)\b/i;

const isWrittenList = (traced: Traced): boolean =>
  traced.every((shape) => shape.kind === "list" && (shape.slots?.length ?? 0) > 0);
const isQueryList = (traced: Traced): boolean =>
  traced.some((shape) => shape.kind === "list" && !shape.slots && shape.origins.length > 0);
const isBound = (traced: Traced | undefined): boolean => valuesIn(traced).some(({ fixed }) => !fixed);

/** Refuses data that was pasted where it should be bound. `reads` are all that the author has seen served. */
export function checkStaticData(program: Program, screen: Screen, reads: readonly ReadResult[]): void {
  checkPastedNumbers(screen, reads.length > 0);
  checkPastedRows(screen, reads);
  checkPastedFigures(program, screen, reads);
}

/** Numbers that no data can change, standing where measurements do. */
function checkPastedNumbers({ shown, trace, reportOn }: Screen, hasData: boolean): void {
  const isFlat = ({ props }: Element) =>
    new Set(valuesIn(props.values).flatMap(({ written = [] }) => written)).size === 1;
  const thresholdLines = new Set(
    trace.elements
      .map(({ props }) => elementsIn(props.series))
      .filter((series) => series.some(({ props }) => isBound(props.values)))
      .flatMap((series) => series.filter((each) => isFlat(each) && !MEASURED.test(labelOf(each)))),
  );

  function pastedIn({ value, role, element, label }: Shown): Scalar[] {
    const { fixed, written = [], rowField, origins } = value;
    const isMeasure = role === "figure" || (role === "text" && (rowField !== undefined || origins.length > 0));
    if (!fixed || !isMeasure || thresholdLines.has(element) || value.numbersRow) return [];
    const names = [rowField, ...origins.map(({ field }) => field), role === "figure" && label].flatMap((name) =>
      name ? name.replaceAll("_", " ") : [],
    );
    const inList = rowField !== undefined || element.name === "Col" || origins.length > 0;
    if (inList && names.some((name) => PLACING.test(name) || (!hasData && AUTHORED.test(name)))) return [];
    if ([...names, label].some(isDecided) && element.name !== "Series" && rowField === undefined) return [];
    return written.filter((part) => isNumeric(part) && Number(part) !== 0);
  }

  const typed = new Map<Element, Scalar[]>();
  for (const each of shown) {
    const numbers = pastedIn(each);
    if (numbers.length === 0) continue;
    if (each.value.origins.length > 0 && each.value.origins.every(({ field }) => field)) {
      const hint =
        "Compute it from the table. A bound of a bucket is named lo or hi, and a figure that the person set is named target.";
      reportOn(each.element)(
        "static_data",
        `${describe(each.value)} is a number written in the SQL: it depends on no column, count or clock.`,
        hint,
      );
    } else typed.set(each.element, [...(typed.get(each.element) ?? []), ...numbers].slice(0, 3));
  }
  for (const [element, numbers] of typed) {
    const otherwise = hasData
      ? "A target that the person set is labelled as one."
      : "On a page that has no data, write the numbers as plain HTML.";
    reportOn(element)(
      "static_data",
      `${element.name} shows typed numbers as data: ${numbers.join(", ")}.`,
      `${BIND} ${otherwise}`,
    );
  }
}

/** Values that name one row each, as against categories, which a legend or a label may fairly spell out. */
function servedNames(reads: readonly ReadResult[]): Set<string> {
  return new Set(
    reads.flatMap(({ rows, columns }) =>
      columns.flatMap(({ name, fixedBy }) => {
        const cells = fixedBy ? [] : rows.slice(0, 100).map((row) => row[name]);
        return new Set(cells).size < cells.length
          ? []
          : cells.filter(
              (cell): cell is string => typeof cell === "string" && /\p{L}.{2}/u.test(cell) && cell.length < 200,
            );
      }),
    ),
  );
}

function checkPastedRows({ trace, shown, canvases, reportOn }: Screen, reads: readonly ReadResult[]): void {
  for (const element of trace.elements) {
    const lists = listsOf(element);
    if (lists.some(isWrittenList) && lists.some(isQueryList)) {
      const hint = "Take every list from the same Query: name labels with CASE, and number rows with row_number().";
      reportOn(element)(
        "static_data",
        `${element.name} pairs a typed-out list with a query's rows, whose number and order will change.`,
        hint,
      );
    }
  }

  const names = servedNames(reads);
  const copied = new Map<Element, Set<Scalar>>();
  const note = (element: Element, name: Scalar) => copied.set(element, (copied.get(element) ?? new Set()).add(name));
  // Names beside figures that are each bound are labels.
  const tables = trace.elements.map(({ props }) => elementsIn(props.columns));
  const labelling = new Set([
    ...tables.filter((columns) => columns.some(({ props }) => isBound(props.data))).flat(),
    ...shown.filter(({ value }) => value.rowField !== undefined && !value.fixed).map(({ element }) => element),
  ]);
  for (const { value, element, role } of shown) {
    const typed =
      value.fixed && value.origins.length === 0
        ? (value.written ?? []).filter((part) => names.has(part as string))
        : [];
    if (typed[0] && role === "figure" && element.name === "Metric")
      reportOn(element)("static_data", `"${typed[0]}" is a served value, typed as a metric.`, BIND);
    if (role !== "option" && !labelling.has(element) && (value.rowField !== undefined || element.name === "Col"))
      for (const name of typed) note(element, name);
  }

  const phrases = [...names].filter((name) => name.includes(" ")).slice(0, 200);
  for (const { element, markup } of reads.length > 0 ? canvases : []) {
    for (const item of markup.items.filter(({ bound }) => !bound)) {
      for (const name of phrases) if (item.text.startsWith(name)) note(element, name);
    }
    const numbers = markup.items
      .filter(({ tag, text }) => tag === "td" && isNumeric(text) && !/^(\d|10|(19|20)\d\d)$/.test(text))
      .map(({ text }) => text);
    if (numbers.length > 1 && !markup.lines.some(isDecided)) {
      reportOn(element)(
        "static_data",
        `A table's numbers are typed into the template: ${numbers.slice(0, 3).join(", ")}.`,
        "Write its rows with {{#each rows}} over a Query.",
      );
    }
  }
  for (const [element, texts] of copied) {
    if (texts.size > 1)
      reportOn(element)("static_data", `Rows are typed into the program: ${[...texts].slice(0, 3).join(", ")}.`, BIND);
  }
}
