import type { LangProblem } from "../../contract/problem.ts";
import { isCurrency } from "../../lang/formats.ts";
import {
  type Element,
  elementsIn,
  literalOf,
  type Printed,
  type Report,
  type Traced,
  type Value,
  valuesIn,
} from "../../lang/trace/shape.ts";
import type { Trace } from "../../lang/trace/trace.ts";
import { formatted } from "../../lang/trace/units.ts";
import { BOUND_VALUE, type Markup, readMarkup } from "./markup.ts";

/** One value that a reader can see. */
export type Shown = {
  value: Value;
  element: Element;
  /** A `figure` is offered as a measurement: a metric, a cell, a point of a chart. */
  role: "figure" | "text" | "option" | "style";
  /** The words that stand with it. */
  label: string;
  /** What is written just before it. */
  before: string;
};

export type Canvas = { element: Element; markup: Markup; printed: Printed[] };

/** All that a program can put in front of a reader, and how to refuse a part of it. */
export type Screen = {
  trace: Trace;
  canvases: Canvas[];
  shown: Shown[];
  reportOn(part: { statement: string }): Report;
};

const FIGURES = ["Metric.value", "Col.data", "Series.values", "PieChart.values", "Point.x", "Point.y", "Point.z"];
const TEXTS = /^(text|title|subtitle|description|note|label|labels|category|trigger|hint|[xy]Label|children|content)$/;

/** The words that name a component's figure. */
export const labelOf = ({ props }: Element): string =>
  [props.label, props.category].flatMap((prop) => valuesIn(prop).flatMap(({ written = [] }) => written)).join(" ");

/** The lists that a table or chart lays side by side, row for row. */
export function listsOf({ props }: Element): Traced[] {
  const parts = [...elementsIn(props.series), ...elementsIn(props.columns)].map(
    (part) => part.props.values ?? part.props.data,
  );
  return [props.labels, props.labels && props.values, ...parts].filter((list) => list !== undefined);
}

export function readScreen(trace: Trace, problems: LangProblem[]): Screen {
  const reportOn: Screen["reportOn"] =
    ({ statement }) =>
    (code, message, hint) =>
      problems.push({ code, statement, message, hint });
  const canvases = trace.elements.flatMap((element) =>
    element.canvases.map(({ template, printed }) => ({ element, printed, markup: readMarkup(template) })),
  );
  const shown = [
    ...trace.elements.flatMap((element) => shownBy(element, reportOn(element))),
    ...canvases.flatMap(printedBy),
  ];
  return { trace, canvases, shown, reportOn };
}

function shownBy(element: Element, report: Report): Shown[] {
  const { name, props } = element;
  const label = labelOf(element);
  return Object.entries(props).flatMap(([prop, traced]) => {
    const isFigure = FIGURES.includes(`${name}.${prop}`);
    if (!isFigure && !TEXTS.test(prop)) return [];
    const format = isFigure && props.format ? (literalOf(props.format) ?? "money") : undefined;
    const values =
      format && format !== "plain"
        ? formatted(traced, isCurrency(format) ? "money" : String(format), props.format, report)
        : traced;
    const role = isFigure
      ? "figure"
      : name === "SelectItem" || name === "TabItem" || name === "Button"
        ? "option"
        : "text";
    return valuesIn(values).map((value): Shown => ({ value, element, role, label, before: "" }));
  });
}

function printedBy({ element, markup, printed }: Canvas): Shown[] {
  const places = new Map<number, { line: string; at: number }>();
  for (const line of markup.lines)
    for (const match of line.matchAll(BOUND_VALUE)) places.set(Number(match[1]), { line, at: match.index });
  return printed.flatMap(({ traced }, i) => {
    const { line = "", at = 0 } = places.get(i) ?? {};
    const around = { label: line.slice(Math.max(0, at - 60), at + 60), before: line.slice(Math.max(0, at - 30), at) };
    return valuesIn(traced).map(
      (value): Shown => ({ value, element, role: places.has(i) ? "text" : "style", ...around }),
    );
  });
}
