import { isCurrency } from "../../../src/lang/formats.ts";

export type Scale = { ticks: number[] /** 0 at the first tick and 1 at the last. */; share: (value: number) => number };

/** A number that can be plotted, or null for a gap. */
export function plotted(value: unknown): number | null {
  const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return typeof number === "number" && Number.isFinite(number) ? number : null;
}

/** An axis over the values, with about `count` steps of 1, 2 or 5 times a power of ten. Counts get no fractions. */
export function niceScale(values: number[], count: number, fromZero: boolean): Scale {
  let low = values.reduce((least, value) => Math.min(least, value), fromZero ? 0 : (values[0] ?? 0));
  let high = values.reduce((most, value) => Math.max(most, value), low < 0 && fromZero ? 0 : low);
  if (high - low <= Math.abs(high) * 1e-12) [low, high] = high === 0 ? [0, 1] : [Math.min(0, low), Math.max(0, high)];

  const rough = (high - low) / Math.max(1, count);
  const power = 10 ** Math.floor(Math.log10(rough));
  const nice = power * ([1, 2, 5].find((factor) => rough <= factor * power * 1.25) ?? 10);
  const step = values.every(Number.isInteger) ? Math.max(1, nice) : nice;
  const first = Math.floor(low / step + 1e-9);
  const steps = Math.max(1, Math.ceil(high / step - 1e-9) - first);
  const ticks = Array.from({ length: steps + 1 }, (_, index) => Number(((first + index) * step).toPrecision(15)));
  return { ticks, share: (value) => (value / step - first) / steps };
}

/** Short labels in the values' own unit: $1.5M, 40%, 12K. */
export function tickLabels(ticks: number[], format: string | undefined): string[] {
  if (format === "plain") return ticks.map(String);
  const unit: Intl.NumberFormatOptions = isCurrency(format)
    ? { style: "currency", currency: format }
    : { style: format === "percent" ? "percent" : "decimal" };
  const notation = ticks.some((tick) => Math.abs(tick) >= 10_000) ? "compact" : "standard";
  const { format: write } = new Intl.NumberFormat(undefined, { ...unit, notation, maximumSignificantDigits: 12 });
  return ticks.map((tick) => write(tick));
}
