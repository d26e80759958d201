import { type ReactElement, useEffect, useReducer } from "react";
import type { ReadResult } from "../../src/contract/read.ts";
import { createFormats } from "../../src/lang/formats.ts";
import { useFormats } from "../surface/reader.ts";

const { number } = createFormats();
const TICK_MS = 30_000;

/** "1 row", "1,204 rows". */
export const counted = (n: number, noun: string): string => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** How much of what matched is here: "12 rows", "1,000 of 3,376 rows". */
export function extent(
  { rows, total, truncated }: Pick<ReadResult, "rows" | "total" | "truncated">,
  noun: string,
): string {
  if (!truncated) return counted(rows.length, noun);
  return total === null
    ? `The first ${counted(rows.length, noun)}`
    : `${number(rows.length)} of ${counted(total, noun)}`;
}

/** An age that keeps up with the clock, with the exact time on hover. */
export function Ago({ at }: { at: string }): ReactElement {
  const formats = useFormats();
  const [, tick] = useReducer((n: number) => n + 1, 0);
  useEffect(() => {
    const timer = setInterval(tick, TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <time dateTime={at} title={formats.date(at)}>
      {Date.now() - Date.parse(at) < 60_000 ? "just now" : formats.ago(at)}
    </time>
  );
}
