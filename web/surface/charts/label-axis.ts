import { type Formats, MISSING, plainText } from "../../../src/lang/formats.ts";
import { fitText, textWidth } from "../text-width.ts";

export const AXIS_FONT = 11;
const GAP = 14;
const SLANTED_WIDTH = 110;
const ISO = /^\d{4}-\d{2}(-\d{2}([T ]\d{2}:\d{2}.*)?)?$/;

export type LabelAxis = { ticks: { index: number; lines: string[] }[]; slanted: boolean; height: number };

/** A label in full, for a tooltip. Numbers are left as they are, since most are years or codes. */
export function labelText(label: unknown, formats: Formats): string {
  if (label === null || label === undefined || label === "") return MISSING;
  return typeof label === "string" && ISO.test(label) ? formats.date(label) : plainText(label);
}

function timesOf(labels: unknown[]): Date[] | undefined {
  if (!labels.every((label): label is string => typeof label === "string" && ISO.test(label))) return undefined;
  // A time with no zone is a wall-clock reading, kept in UTC as everywhere else.
  const times = labels.map(
    (label) =>
      new Date(/:[\d.]+$/.test(label) && !/[+-]\d\d:\d\d$/.test(label) ? `${label.replace(" ", "T")}Z` : label),
  );
  return times.some((time) => Number.isNaN(time.getTime())) ? undefined : times;
}

/** Each label's place from 0 to 1. Rising dates and numbers keep their true distances, so a gap in time shows. */
export function spread(labels: unknown[]): number[] {
  const values = timesOf(labels)?.map(Number) ?? labels.map((label) => Number(label ?? Number.NaN));
  const rising = values.every((value, index) => index === 0 || value > (values[index - 1] ?? value));
  const places = rising && values.every(Number.isFinite) ? values : labels.map((_, index) => index);
  const [first = 0] = places;
  const span = (places.at(-1) ?? 0) - first;
  return places.map((place) => (span > 0 ? (place - first) / span : 0.5));
}

/** Dates, numbers or quarters in order. Only then can a reader tell the labels that are not printed. */
function isSequence(labels: unknown[]): boolean {
  const texts = labels.map(plainText).filter((text) => text !== "");
  if (!texts.every((text) => ISO.test(text) || /^-?\d[\d.:QW -]*$/.test(text))) return false;
  const ways = texts.slice(1).map((text, index) => {
    const before = texts[index] ?? "";
    return Math.sign(Number(text) - Number(before) || text.localeCompare(before, "en", { numeric: true }));
  });
  return !(ways.includes(1) && ways.includes(-1));
}

type Tick = { index: number; text: string };

const fits = (ticks: Tick[], xs: number[]): boolean =>
  ticks.every(({ index, text }, place) => {
    const before = ticks[place - 1];
    if (!before) return true;
    const room = (xs[index] ?? 0) - (xs[before.index] ?? 0);
    return room > GAP && room >= (textWidth(text, AXIS_FONT) + textWidth(before.text, AXIS_FONT)) / 2 + GAP;
  });

/** Ticks where a day, a month or a year begins, in the finest period that has room. */
function calendarTicks(times: Date[], monthly: boolean, xs: number[]): Tick[] | undefined {
  const writer = (options: Intl.DateTimeFormatOptions) =>
    new Intl.DateTimeFormat(undefined, { ...options, timeZone: "UTC" }).format;
  const oneYear = times[0]?.getUTCFullYear() === times.at(-1)?.getUTCFullYear();
  const day = writer({ month: "short", day: "numeric", year: oneYear ? undefined : "numeric" });
  const month = writer({ month: "short" });
  const monthAndYear = writer({ month: "short", year: "numeric" });
  const days = (time: Date): number => Math.floor(Number(time) / 86_400_000);
  const months = (time: Date): number => time.getUTCFullYear() * 12 + time.getUTCMonth();
  const years = (time: Date): number => time.getUTCFullYear();
  const periods = [
    ...(monthly ? [] : [1, 2, 7, 14]).map((size) => ({ size, count: days })),
    ...[1, 2, 3, 6].map((size) => ({ size, count: months })),
    ...[1, 2, 5, 10, 20, 50, 100].map((size) => ({ size, count: years })),
  ];

  for (const { size, count } of periods) {
    const starts = [...times.entries()].filter(([index, time]) => {
      const before = times[index - 1];
      if (before) return Math.floor(count(time) / size) !== Math.floor(count(before) / size);
      return (
        count(time) % size === 0 &&
        (count === days || time.getUTCDate() === 1) &&
        (count !== years || time.getUTCMonth() === 0)
      );
    });
    if (starts.length > 60) continue;
    const ticks = starts.map(([index, time], place): Tick => {
      if (count !== months) return { index, text: count === days ? day(time) : String(years(time)) };
      const before = starts[place - 1]?.[1];
      return { index, text: before && years(before) === years(time) ? month(time) : monthAndYear(time) };
    });
    if (ticks.length > 1 && fits(ticks, xs)) return ticks;
  }
  return undefined;
}

/** Every nth label of a sequence. Round numbers are preferred. */
function sparseTicks(texts: string[], xs: number[]): Tick[] {
  for (let power = 1; power <= texts.length; power *= 10) {
    for (const stride of [power, 2 * power, 5 * power]) {
      if (texts.length / stride > 60) continue;
      const start = Math.max(
        0,
        texts.slice(0, stride).findIndex((text) => Number(text) % stride === 0),
      );
      const ticks = texts.flatMap((text, index) => (index % stride === start ? { index, text } : []));
      if (fits(ticks, xs)) return ticks;
    }
  }
  return texts.slice(0, 1).map((text) => ({ index: 0, text }));
}

function wrapped(text: string, width: number): string[] | undefined {
  const within = (line: string): boolean => textWidth(line, AXIS_FONT) <= width;
  if (within(text)) return [text];
  const words = text.split(" ", 12);
  const splits = words
    .map((_, at) => words.slice(0, at + 1).join(" "))
    .map((head) => [head, text.slice(head.length + 1)]);
  return splits.findLast((lines) => lines.every(within));
}

/** Chooses which labels to print under the points at `xs`, and how. */
export function labelAxis(labels: unknown[], xs: number[], width: number, formats: Formats): LabelAxis {
  const level = (ticks: Tick[]): LabelAxis => ({
    ticks: ticks.map(({ index, text }) => ({ index, lines: [text] })),
    slanted: false,
    height: 24,
  });
  const sequence = isSequence(labels);
  const times = sequence ? timesOf(labels) : undefined;
  const zoned = labels.some((label) => /:.*(Z|[+-]\d\d:?\d\d)$/.test(String(label)));
  const monthly = times?.every((time) => time.getUTCDate() === 1 && Number(time) % 86_400_000 === 0) ?? false;
  // The days of a zoned time are the reader's, which only `formats` knows.
  const calendar = times && !zoned && calendarTicks(times, monthly, xs);
  if (calendar) return level(calendar);

  const texts = labels.map((label) => labelText(label, formats));
  if (sequence) return level(sparseTicks(texts, xs));

  const room = width / labels.length;
  const lines = room > 20 ? texts.map((text) => wrapped(text, room - 6)) : [undefined];
  if (lines.every((label) => label !== undefined)) {
    const height = lines.some((label) => label.length > 1) ? 38 : 24;
    return { ticks: lines.map((label, index) => ({ index, lines: label })), slanted: false, height };
  }

  const stride = Math.ceil(16 / room);
  const ticks = texts.flatMap((text, index) => {
    if (index % stride !== 0) return [];
    // A slanted label runs down and to the left, so the first few have less room.
    return { index, lines: [fitText(text, Math.min(SLANTED_WIDTH, (xs[index] ?? 0) * 1.35), AXIS_FONT)] };
  });
  const longest = Math.max(...ticks.map(({ lines: [line = ""] }) => textWidth(line, AXIS_FONT)));
  return { ticks, slanted: true, height: longest * 0.65 + 22 };
}
