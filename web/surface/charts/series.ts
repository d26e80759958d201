import type { Formats } from "../../../src/lang/formats.ts";
import type { Withheld } from "../../../src/lang/withheld.ts";
import { type Evaluated, listOf, partsOf, textOf, withheldIn, wordOf } from "../components/props.ts";
import { computedFrom, type Origin, originOf, partOf } from "../receipt/origin.ts";
import { colorOf, type Entry, type Reading } from "./chart-frame.tsx";
import { labelText } from "./label-axis.ts";
import type { Panel } from "./one-unit-each.tsx";
import { plotted } from "./scale.ts";

/** Where a value's mark begins and ends. Null is a gap, never a zero. */
export type Span = { from: number; to: number } | null;
export type Series = { name: string; color: string; format: string | undefined; raw: unknown[]; spans: Span[] };

export type SeriesData = {
  labels: unknown[];
  series: Series[];
  /** Every end of a mark, for the scale. */
  extents: number[];
  /** The unit of the value axis. */
  format: string | undefined;
  /** This is the chart's only plot. */
  alone: boolean;
  frame: {
    title: string;
    reads: string | undefined;
    reason: Withheld | undefined;
    blank: string | undefined;
    legend: Entry[];
    count: number;
    readingOf: (mark: number) => Reading;
    parts: [string, Origin][];
    originAt: (mark: number) => Origin;
  };
};

/** Reads the props that bar, line and area charts share. In a stack, losses go down from zero and gains go up. */
export function seriesData(
  kind: string,
  props: Evaluated<"HorizontalBarChart">,
  { places, alone }: Panel,
  live: boolean,
  formats: Formats,
): SeriesData {
  const parts = partsOf(props.series, "Series").filter((_, place) => places.includes(place));
  const reason = withheldIn([props.labels, props.series, ...parts.map(({ values }) => values)], live);
  const labels = reason ? [] : listOf(props.labels);
  const stacks = labels.map(() => ({ up: 0, down: 0 }));

  const series = parts.map(({ category, values, format }, place): Series => {
    const raw = listOf(values);
    const spans = stacks.map((stack, index): Span => {
      const value = plotted(raw[index]);
      if (value === null) return null;
      const side = value < 0 ? "down" : "up";
      const from = props.variant === "stacked" ? stack[side] : 0;
      stack[side] += value;
      return { from, to: from + value };
    });
    return { name: textOf(category), color: colorOf(places[place] ?? 0), format: wordOf(format), raw, spans };
  });

  const extents = series.flatMap(({ spans }) => spans.flatMap((span) => span?.to ?? []));
  const origins: [string, Origin][] = [
    ...parts.map((part): [string, Origin] => [textOf(part.category), originOf(part, "values")]),
    ["the labels", originOf(props, "labels")],
  ];
  const nothing = labels.length === 0 ? "No rows to chart" : "These rows have no values to chart";
  return {
    labels,
    series,
    extents,
    format: series[0]?.format,
    alone,
    frame: {
      title: `${kind} of ${series.map(({ name }) => name).join(", ")}`,
      reads: props.reads,
      reason,
      blank: extents.length === 0 ? nothing : undefined,
      legend: series.length > 1 ? series : [],
      count: labels.length,
      parts: origins,
      originAt: (mark) => computedFrom(origins.map(([, origin]) => partOf(origin, mark))),
      readingOf: (mark) => ({
        title: labelText(labels[mark], formats),
        entries: series.map(({ name, color, raw, format }) => ({ name, color, value: formats.as(raw[mark], format) })),
      }),
    },
  };
}

/** With one series there is no legend, so its name labels the value axis unless the author titled the only one. */
export const valueTitle = (given: unknown, { series, alone }: SeriesData): string =>
  (alone && textOf(given)) || (series.length === 1 ? (series[0]?.name ?? "") : "");
