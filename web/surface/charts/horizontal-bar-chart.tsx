import { type ReactElement, useState } from "react";
import type { Formats } from "../../../src/lang/formats.ts";
import { type Drawn, type Evaluated, textOf } from "../components/props.ts";
import { useFormats } from "../reader.ts";
import { useHost } from "../runtime/host.ts";
import { fitText } from "../text-width.ts";
import { AxisTitles, TITLE_HEIGHT, UprightTicks, widest } from "./axes.tsx";
import { ChartFrame, type Plot } from "./chart-frame.tsx";
import { labelText } from "./label-axis.ts";
import { OneUnitEach, type Panel } from "./one-unit-each.tsx";
import { barPath } from "./paths.ts";
import { niceScale, tickLabels } from "./scale.ts";
import { type SeriesData, seriesData, valueTitle } from "./series.ts";

const FIRST_BARS = 25;
const LABEL_FONT = 12;

export function HorizontalBarChart({ props }: Drawn<"HorizontalBarChart">): ReactElement {
  return <OneUnitEach props={props} draw={(panel) => <Bars props={props} panel={panel} />} />;
}

function Bars({ props, panel }: Drawn<"HorizontalBarChart"> & { panel: Panel }): ReactElement {
  const formats = useFormats();
  const [all, setAll] = useState(false);
  const data = seriesData("Bar chart", props, panel, useHost().live, formats);
  const total = data.labels.length;
  const count = all ? total : Math.min(total, FIRST_BARS);

  return (
    <ChartFrame
      {...data.frame}
      count={count}
      blankHeight={260}
      plot={(width) => plot(props, data, count, width, formats)}
    >
      {total > FIRST_BARS && (
        <button
          type="button"
          className="sf-button"
          data-variant="tertiary"
          data-size="small"
          onClick={() => setAll(!all)}
        >
          {all ? `Show the first ${FIRST_BARS}` : `Show all ${formats.number(total)}`}
        </button>
      )}
    </ChartFrame>
  );
}

function plot(
  props: Evaluated<"HorizontalBarChart">,
  data: SeriesData,
  count: number,
  width: number,
  formats: Formats,
): Plot {
  const { series } = data;
  const stacked = props.variant === "stacked";
  const lanes = stacked ? 1 : series.length;
  const titles = { top: textOf(props.yLabel), bottom: valueTitle(props.xLabel, data) };
  const names = data.labels.slice(0, count).map((label) => labelText(label, formats));
  // One series has its figures in a column on the right, where they line up.
  const [only] = series.length === 1 ? series : [];
  const figures = only ? names.map((_, row) => formats.as(only.raw[row], only.format)) : [];

  const namesWidth = widest(names, LABEL_FONT) + 12;
  const figuresWidth = only ? widest(figures, LABEL_FONT) + 12 : 1;
  // With too little room beside the bars, each name goes above its bar.
  const above = width < 440 && namesWidth > width * 0.42;
  const left = above ? 0 : Math.min(namesWidth, width * 0.42);
  const right = above ? width - 1 : width - figuresWidth;
  const thickness = lanes > 1 ? 10 : above ? 10 : 18;
  const barsHeight = lanes * (thickness + 2) - 2;
  const pitch = barsHeight + (above ? 28 : 10);
  const top = titles.top ? TITLE_HEIGHT : 0;
  const bottom = top + pitch * count;
  const height = bottom + 24 + (titles.bottom ? TITLE_HEIGHT : 0);

  const scale = niceScale(data.extents, Math.max(2, Math.floor((right - left) / 60)), true);
  const x = (value: number): number => left + scale.share(value) * (right - left);
  const rowTop = (row: number): number => top + row * pitch;
  const textY = (row: number): number => rowTop(row) + (above ? 12 : pitch / 2);
  const ticks = { ticks: scale.ticks, labels: tickLabels(scale.ticks, data.format) };

  return {
    height,
    markAt: (_, y) => Math.floor((y - top) / pitch),
    anchorOf: (row) => ({ x: x(Math.max(0, ...series.map(({ spans }) => spans[row]?.to ?? 0))), y: textY(row) }),
    highlight: (row) => <rect className="sf-wash" y={rowTop(row)} width={width} height={pitch} rx={4} />,
    marks: (
      <>
        <UprightTicks {...ticks} at={x} from={above ? bottom - 4 : top} to={bottom} width={width} />
        <AxisTitles {...titles} centre={(left + right) / 2} width={width} height={height} />
        {names.map((name, row) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: names may repeat.
          <g key={row} className="sf-ranked" transform={`translate(0 ${textY(row)})`}>
            <text x={above ? 0 : left - 10} dy="0.34em" textAnchor={above ? "start" : "end"}>
              {fitText(name, above ? width - figuresWidth : left - 10, LABEL_FONT)}
            </text>
            <text x={width} dy="0.34em" textAnchor="end">
              {figures[row]}
            </text>
          </g>
        ))}
        {series.map(({ spans, color }, place) => {
          const offset = (above ? 23 : 5) + (stacked ? 0 : place * (thickness + 2));
          const shapes = spans
            .slice(0, count)
            .map((span, row) =>
              span
                ? barPath(rowTop(row) + offset, thickness, x(span.from), x(span.to), { level: true, round: !stacked })
                : "",
            );
          // biome-ignore lint/suspicious/noArrayIndexKey: names may repeat.
          return <path key={place} className="sf-bars" style={{ color }} d={shapes.join("")} />;
        })}
      </>
    ),
  };
}
