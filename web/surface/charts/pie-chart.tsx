import type { ReactElement } from "react";
import { type Drawn, listOf, withheldIn, wordOf } from "../components/props.ts";
import { useFormats } from "../reader.ts";
import { computedFrom, originOf, partOf } from "../receipt/origin.ts";
import { useHost } from "../runtime/host.ts";
import { ChartFrame, colorOf, type Plot } from "./chart-frame.tsx";
import { labelText } from "./label-axis.ts";
import { slicePath } from "./paths.ts";
import { plotted } from "./scale.ts";

type Slice = { name: string; value: number; rows: number[] };

const MOST_SLICES = 8;
const DIAMETER = 200;

const sumOf = (slices: Slice[]): number => slices.reduce((sum, { value }) => sum + value, 0);

/** Slivers cannot be told apart, so the smallest become one slice. */
function gathered(slices: Slice[]): Slice[] {
  if (slices.length <= MOST_SLICES) return slices;
  const ranked = slices.toSorted((a, b) => b.value - a.value);
  const rest = ranked.splice(MOST_SLICES - 1);
  return [...ranked, { name: `${rest.length} others`, value: sumOf(rest), rows: rest.flatMap(({ rows }) => rows) }];
}

export function PieChart({ props }: Drawn<"PieChart">): ReactElement {
  const formats = useFormats();
  const reason = withheldIn([props.labels, props.values], useHost().live);
  const rows = (reason ? [] : listOf(props.labels)).map((label, row) => ({
    name: labelText(label, formats),
    value: plotted(listOf(props.values)[row]),
    rows: [row],
  }));
  const origins = [originOf(props, "values"), originOf(props, "labels")];
  const shares = rows.filter((row): row is Slice => row.value !== null && row.value >= 0);
  const leftOut = rows.length - shares.length;
  const total = sumOf(shares);
  const half = props.appearance === "semiCircular";
  const sweep = half ? Math.PI : 2 * Math.PI;
  const start = half ? -Math.PI / 2 : 0;

  const slices = gathered(shares).map((slice, place, all) => {
    const from = start + (sumOf(all.slice(0, place)) / total) * sweep;
    const share = slice.value / total;
    const figure = formats.as(slice.value, wordOf(props.format));
    return { ...slice, color: colorOf(place), from, to: from + share * sweep, figure, share: formats.percent(share) };
  });

  function plot(width: number): Plot {
    const radius = Math.min(DIAMETER, width) / 2 - 4;
    const inner = props.variant === "pie" ? 0 : radius * 0.62;
    const centre = { x: width / 2, y: radius + 4 };
    const slice = (mark: number, outer: number): ReactElement => {
      const { from = 0, to = 0, color } = slices[mark] ?? {};
      const transform = `translate(${centre.x} ${centre.y})`;
      const edge = { color, stroke: to - from >= 2 * Math.PI ? "none" : undefined };
      return (
        <path
          key={mark}
          className="sf-slice"
          transform={transform}
          style={edge}
          d={slicePath(from, to, inner, outer)}
        />
      );
    };
    return {
      height: centre.y + (half ? 4 : centre.y),
      marks: slices.map((_, mark) => slice(mark, radius)),
      highlight: (mark) => slice(mark, radius + 4),
      anchorOf: () => centre,
      markAt(x, y) {
        const angle = Math.atan2(x - centre.x, centre.y - y);
        return slices.findIndex(({ to }) => (angle < start ? angle + 2 * Math.PI : angle) <= to);
      },
    };
  }

  return (
    <ChartFrame
      title="Pie chart"
      reads={props.reads}
      reason={reason}
      blank={rows.length === 0 ? "No rows to chart" : total > 0 ? undefined : "These rows have no shares to chart"}
      blankHeight={DIAMETER}
      legend={slices.map(({ name, color, figure }) => ({ name, color, value: figure }))}
      legendBeside
      count={slices.length}
      readingOf={(mark) => {
        const { name = "", color, figure, share = "" } = slices[mark] ?? {};
        return { title: name, entries: [{ name: share, color, value: figure }] };
      }}
      parts={[
        ["the shares", origins[0]],
        ["the labels", origins[1]],
      ]}
      originAt={(mark) =>
        computedFrom(origins.flatMap((origin) => slices[mark]?.rows.map((row) => partOf(origin, row))))
      }
      plot={plot}
    >
      {leftOut > 0 && (
        <p className="sf-caveat">
          {leftOut === 1 ? "1 row is" : `${formats.number(leftOut)} rows are`} left out: a share cannot be missing or
          negative.
        </p>
      )}
    </ChartFrame>
  );
}
