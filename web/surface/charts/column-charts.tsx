import type { ReactElement, ReactNode } from "react";
import type { Formats } from "../../../src/lang/formats.ts";
import { type Evaluated, textOf } from "../components/props.ts";
import { useFormats } from "../reader.ts";
import { useHost } from "../runtime/host.ts";
import { AxisTitles, keptInside, LevelTicks, TITLE_HEIGHT, widest } from "./axes.tsx";
import { ChartFrame, type Plot } from "./chart-frame.tsx";
import { labelAxis, spread } from "./label-axis.ts";
import { OneUnitEach, type Panel } from "./one-unit-each.tsx";
import { barPath, linePath, nearest, runsOf } from "./paths.ts";
import { niceScale, tickLabels } from "./scale.ts";
import { type Series, type SeriesData, seriesData, valueTitle } from "./series.ts";

type Kind = "Bar" | "Line" | "Area";
type Props = Evaluated<"BarChart">;
type Geometry = { xs: number[]; y: (value: number) => number; band: number };

const HEIGHT = { usual: 260, least: 120, most: 900, shared: 0.7 };
const THICKEST_BAR = 56;

const chartOf =
  (kind: Kind) =>
  ({ props }: { props: Props }): ReactElement => (
    <OneUnitEach props={props} draw={(panel) => <ColumnChart kind={kind} props={props} panel={panel} />} />
  );

export const BarChart = chartOf("Bar");
export const LineChart = chartOf("Line");
export const AreaChart = chartOf("Area");

/** Labels along the bottom and values up the side. */
function ColumnChart({ kind, props, panel }: { kind: Kind; props: Props; panel: Panel }): ReactElement {
  const formats = useFormats();
  const data = seriesData(`${kind} chart`, props, panel, useHost().live, formats);
  const asked = typeof props.height === "number" ? props.height : HEIGHT.usual;
  const height = Math.max(HEIGHT.least, Math.min(panel.alone ? asked : asked * HEIGHT.shared, HEIGHT.most));
  return (
    <ChartFrame
      {...data.frame}
      blankHeight={height}
      plot={(width) => plot(kind, props, data, width, height, formats)}
    />
  );
}

function plot(kind: Kind, props: Props, data: SeriesData, width: number, asked: number, formats: Formats): Plot {
  const { labels, series, extents } = data;
  const titles = { top: valueTitle(props.yLabel, data), bottom: textOf(props.xLabel) };
  // A length must start at zero. A line need not, when all of it lies far from there.
  const [first = 0] = extents;
  const fromZero = kind !== "Line" || extents.some((value) => !(value / first > 0.7 && value / first < 1.4));
  const scale = niceScale(extents, Math.max(2, Math.floor(asked / 60)), fromZero);
  const figures = tickLabels(scale.ticks, data.format);

  const left = widest(figures) + 10;
  const span = Math.max(1, width - left);
  const band = span / labels.length;
  // A few words need as much room under a line as under bars.
  const inset = labels.some((label) => /^\D/.test(String(label))) ? Math.max(8, band / 2) : 8;
  const xs =
    kind === "Bar"
      ? labels.map((_, index) => left + band * (index + 0.5))
      : spread(labels).map((share) => left + inset + share * (span - 2 * inset));
  const axis = labelAxis(labels, xs, span, formats);
  const top = 8 + (titles.top ? TITLE_HEIGHT : 0);
  // Long labels add to the height, so that they do not squeeze the marks.
  const bottom = asked - 24 - (titles.bottom ? TITLE_HEIGHT : 0);
  const height = asked + axis.height - 24;
  const y = (value: number): number => bottom - scale.share(value) * (bottom - top);
  const geometry = { xs, y, band };

  return {
    height,
    markAt: (pointer) => nearest(xs.map((x) => Math.abs(x - pointer))),
    anchorOf: (mark) => ({ x: xs[mark] ?? 0, y: (top + bottom) / 2 }),
    marks: (
      <>
        <LevelTicks ticks={scale.ticks} labels={figures} at={y} from={left} to={width} />
        <AxisTitles {...titles} centre={left + span / 2} width={width} height={height} />
        {axis.ticks.map(({ index, lines }) => {
          const x = xs[index] ?? 0;
          return axis.slanted ? (
            <text key={index} transform={`translate(${x + 3} ${bottom + 13}) rotate(-40)`} textAnchor="end">
              {lines[0]}
            </text>
          ) : (
            <text key={index} y={bottom + 4} textAnchor="middle">
              {lines.map((line) => (
                <tspan key={line} x={keptInside(x, line, width)} dy={13}>
                  {line}
                </tspan>
              ))}
            </text>
          );
        })}
        {series.map((one, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: names may repeat.
          <g key={place} style={{ color: one.color }}>
            {kind === "Bar"
              ? bars(
                  one,
                  props.variant === "stacked" ? [0, 1] : [place, series.length],
                  geometry,
                  props.variant !== "stacked",
                )
              : line(one, props.variant, geometry, kind === "Area")}
          </g>
        ))}
      </>
    ),
    highlight(mark) {
      const x = xs[mark] ?? 0;
      if (kind === "Bar")
        return <rect className="sf-wash" x={x - band / 2} y={top} width={band} height={bottom - top} />;
      return (
        <>
          <line className="sf-rule" x1={x} x2={x} y1={top} y2={bottom} />
          {series.map(({ spans, color }, place) => {
            const value = spans[mark]?.to;
            if (value === undefined) return null;
            // biome-ignore lint/suspicious/noArrayIndexKey: names may repeat.
            return <circle key={place} className="sf-dot" cx={x} cy={y(value)} r={4.5} style={{ color }} />;
          })}
        </>
      );
    },
  };
}

function bars(
  { spans }: Series,
  [lane, lanes]: [number, number],
  { xs, y, band }: Geometry,
  round: boolean,
): ReactNode {
  const pitch = Math.min(band * (band > 4 ? 0.76 : 1), THICKEST_BAR * lanes) / lanes;
  const gap = lanes > 1 && pitch > 6 ? 2 : 0;
  const shapes = spans.map((span, index) => {
    const side = (xs[index] ?? 0) + pitch * (lane - lanes / 2) + gap / 2;
    return span ? barPath(side, Math.max(0.5, pitch - gap), y(span.from), y(span.to), { level: false, round }) : "";
  });
  return <path className="sf-bars" d={shapes.join("")} />;
}

function line({ spans }: Series, curve: unknown, { xs, y, band }: Geometry, filled: boolean): ReactNode {
  const runs = runsOf(spans.map((span, index) => span && { x: xs[index] ?? 0, y: y(span.to) }));
  const paths = runs.map((run) => linePath(run, curve));
  const fills = runs.map((run, index) => `${paths[index]}V${y(0)}H${run[0]?.x}Z`);
  // A value between two gaps has no line, so it always needs a dot.
  const dots = runs.filter((run) => run.length === 1 || band > 28).flat();
  return (
    <>
      {filled && <path className="sf-area" d={fills.join("")} />}
      <path className="sf-line" d={paths.join("")} />
      <path className="sf-dots" d={dots.map(({ x, y }) => `M${x} ${y}h0`).join("")} />
    </>
  );
}
