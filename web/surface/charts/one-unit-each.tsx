import type { ReactElement } from "react";
import { type Evaluated, partsOf, wordOf } from "../components/props.ts";

type Props = Evaluated<"HorizontalBarChart">;

/** The places of the series that one plot draws, out of those that the chart has. */
export type Panel = { places: number[]; alone: boolean };

const unitOf = (format: unknown): string | undefined =>
  format === "number" || format === "plain" ? undefined : wordOf(format);

/** Dollars and percentages share no scale and make no stack, so each unit gets a plot and an axis of its own. */
export function OneUnitEach({ props, draw }: { props: Props; draw: (panel: Panel) => ReactElement }): ReactElement {
  const units = partsOf(props.series, "Series").map(({ format }) => unitOf(format));
  const distinct = [...new Set(units)];
  if (distinct.length <= 1) return draw({ places: [...units.keys()], alone: true });
  return (
    <div className="sf-figure sf-panels">
      {distinct.map((unit) => (
        <div key={unit ?? ""}>
          {draw({ places: [...units.keys()].filter((place) => units[place] === unit), alone: false })}
        </div>
      ))}
    </div>
  );
}
