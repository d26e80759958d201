import type { ReactElement, ReactNode } from "react";
import { fitText, textWidth } from "../text-width.ts";
import { AXIS_FONT } from "./label-axis.ts";

export const TITLE_HEIGHT = 20;

export const widest = (texts: string[], fontSize = AXIS_FONT): number =>
  Math.ceil(texts.reduce((most, text) => Math.max(most, textWidth(text, fontSize)), 0));

/** Moves a centred label just enough to keep it within the plot's width. */
export function keptInside(x: number, text: string, width: number): number {
  const half = textWidth(text, AXIS_FONT) / 2;
  return Math.max(half, Math.min(x, width - half));
}

type Ticks = { ticks: number[]; labels: string[]; at: (value: number) => number; from: number; to: number };

/** Level grid lines, each with its figure on the left. */
export function LevelTicks({ ticks, labels, at, from, to }: Ticks): ReactNode {
  return ticks.map((tick, place) => (
    <g key={tick} transform={`translate(0 ${Math.round(at(tick)) + 0.5})`}>
      <line className="sf-gridline" data-zero={tick === 0} x1={from} x2={to} />
      <text x={from - 8} dy="0.34em" textAnchor="end">
        {labels[place]}
      </text>
    </g>
  ));
}

/** Upright grid lines, each with its figure below. */
export function UprightTicks({ ticks, labels, at, from, to, width }: Ticks & { width: number }): ReactNode {
  return ticks.map((tick, place) => {
    const x = Math.round(at(tick)) + 0.5;
    return (
      <g key={tick}>
        <line className="sf-gridline" data-zero={tick === 0} x1={x} x2={x} y1={from} y2={to} />
        <text x={keptInside(x, labels[place] ?? "", width)} y={to + 17} textAnchor="middle">
          {labels[place]}
        </text>
      </g>
    );
  });
}

type Titles = { top: string; bottom: string; centre: number; width: number; height: number };

/** The upright axis is titled above its figures, where it can be read without turning one's head. */
export function AxisTitles({ top, bottom, centre, width, height }: Titles): ReactElement {
  const under = fitText(bottom, width, AXIS_FONT);
  return (
    <g className="sf-axis-title">
      <text y={11}>{fitText(top, width, AXIS_FONT)}</text>
      <text x={keptInside(centre, under, width)} y={height - 4} textAnchor="middle">
        {under}
      </text>
    </g>
  );
}
