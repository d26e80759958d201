import type { ReactElement } from "react";
import { type Drawn, partsOf, textOf, withheldIn } from "../components/props.ts";
import { useFormats } from "../reader.ts";
import { computedFrom, originOf } from "../receipt/origin.ts";
import { useHost } from "../runtime/host.ts";
import { namesRatherThanCounts } from "../table/columns.ts";
import { AxisTitles, LevelTicks, TITLE_HEIGHT, UprightTicks, widest } from "./axes.tsx";
import { ChartFrame, colorOf, type Plot } from "./chart-frame.tsx";
import { nearest } from "./paths.ts";
import { niceScale, plotted, tickLabels } from "./scale.ts";

const HEIGHT = 320;
const PARTS = ["x", "y", "z", "label"] as const;

export function ScatterChart({ props }: Drawn<"ScatterChart">): ReactElement {
  const formats = useFormats();
  const datasets = partsOf(props.datasets, "ScatterSeries");
  const legend = datasets.map(({ name }, place) => ({ name: textOf(name), color: colorOf(place) }));
  const given = datasets.flatMap(({ points }, set) => partsOf(points, "Point").map((point) => ({ ...point, set })));
  const reason =
    withheldIn([props.datasets, ...datasets.map(({ points }) => points)], useHost().live) ??
    withheldIn([given.map(({ x, y }) => [x, y])], true);
  const points = given
    .flatMap((point) => {
      const { set, label } = point;
      const [x, y, z] = [plotted(point.x), plotted(point.y), plotted(point.z)];
      return x === null || y === null
        ? []
        : { set, label: textOf(label), x, y, z, origin: computedFrom(PARTS.map((part) => originOf(point, part))) };
    })
    .sort((a, b) => a.x - b.x);
  const leftOut = given.length - points.length;

  const titles = { top: textOf(props.yLabel), bottom: textOf(props.xLabel) };
  const xs = points.map(({ x }) => x);
  const ys = points.map(({ y }) => y);
  const xFormat = namesRatherThanCounts(titles.bottom, xs) ? "plain" : undefined;
  const yFormat = namesRatherThanCounts(titles.top, ys) ? "plain" : undefined;

  function plot(width: number): Plot {
    const upright = niceScale(ys, 5, false);
    const figures = tickLabels(upright.ticks, yFormat);
    const [left, right] = [widest(figures) + 10, width - 8];
    const level = niceScale(xs, Math.max(2, Math.floor((right - left) / 100)), false);
    const top = 8 + (titles.top ? TITLE_HEIGHT : 0);
    const bottom = HEIGHT - 24 - (titles.bottom ? TITLE_HEIGHT : 0);
    const x = (value: number): number => left + level.share(value) * (right - left);
    const y = (value: number): number => bottom - upright.share(value) * (bottom - top);

    const largest = points.reduce((most, { z }) => Math.max(most, z ?? 0), 0);
    const usual = points.length > 500 ? 2 : 3.5;
    const dots = points.map((point) => ({
      set: point.set,
      x: x(point.x),
      y: y(point.y),
      // The area stands for z.
      r: largest > 0 ? Math.max(2, 14 * Math.sqrt(Math.max(0, point.z ?? 0) / largest)) : usual,
    }));
    const circle = ({ x, y, r }: (typeof dots)[number]): string =>
      `M${(x - r).toFixed(1)} ${y.toFixed(1)}a${r} ${r} 0 0 0 ${2 * r} 0a${r} ${r} 0 0 0 ${-2 * r} 0`;

    return {
      height: HEIGHT,
      markAt: (px, py) => nearest(dots.map((dot) => Math.hypot(dot.x - px, dot.y - py))),
      anchorOf: (mark) => dots[mark] ?? { x: 0, y: 0 },
      highlight(mark) {
        const dot = dots[mark];
        return (
          dot && <circle className="sf-dot" cx={dot.x} cy={dot.y} r={dot.r + 2} style={{ color: colorOf(dot.set) }} />
        );
      },
      marks: (
        <>
          <LevelTicks ticks={upright.ticks} labels={figures} at={y} from={left} to={right} />
          <UprightTicks
            ticks={level.ticks}
            labels={tickLabels(level.ticks, xFormat)}
            at={x}
            from={top}
            to={bottom}
            width={width}
          />
          <AxisTitles {...titles} centre={(left + right) / 2} width={width} height={HEIGHT} />
          {legend.map(({ color }, set) => {
            const shapes = dots.filter((dot) => dot.set === set).map(circle);
            // biome-ignore lint/suspicious/noArrayIndexKey: names may repeat.
            return <path key={set} className="sf-points" style={{ color }} d={shapes.join("")} />;
          })}
        </>
      ),
    };
  }

  return (
    <ChartFrame
      title={`Scatter chart of ${titles.top || "y"} against ${titles.bottom || "x"}`}
      reads={props.reads}
      reason={reason}
      blank={
        given.length === 0 ? "No rows to chart" : points.length > 0 ? undefined : "These rows have no values to chart"
      }
      blankHeight={HEIGHT}
      legend={legend.length > 1 ? legend : []}
      count={points.length}
      readingOf={(mark) => {
        const { set = 0, label, x, y, z = null } = points[mark] ?? {};
        const entries = [
          { name: titles.bottom || "x", value: formats.as(x, xFormat) },
          { name: titles.top || "y", value: formats.as(y, yFormat) },
          ...(z === null ? [] : [{ name: "Size", value: formats.number(z) }]),
        ];
        return { title: label || (legend[set]?.name ?? ""), entries };
      }}
      parts={PARTS.map((part) => [
        { x: titles.bottom || "x", y: titles.top || "y", z: "the sizes", label: "the labels" }[part],
        computedFrom(given.map((point) => originOf(point, part))),
      ])}
      originAt={(mark) => points[mark]?.origin}
      plot={plot}
    >
      {leftOut > 0 && (
        <p className="sf-caveat">
          {leftOut === 1 ? "1 point is" : `${formats.number(leftOut)} points are`} left out for a missing value.
        </p>
      )}
    </ChartFrame>
  );
}
