import { isDay, isoDay } from "../calendar.ts";
import { GRAINS } from "./lexicon.ts";
import type { Token } from "./tokens.ts";

/** From the day `start` up to, but without, the day `end`. Either may be relative, as in "start of this month". */
export type Period = {
  /** Absent when it has no beginning, as in "older than 30 days". */
  start?: string;
  end: string;
  /** `end` is inside the period. */
  closed?: boolean;
  /** Set when it is exactly this year. */
  year?: number;
};

const MONTHS = "january february march april may june july august september october november december".split(" ");

const monthOf = (word = ""): number =>
  word.length < 3 ? 0 : MONTHS.findIndex((month) => [month, month.slice(0, 3), month.slice(0, 4)].includes(word)) + 1;

const months = (year: number, month: number, count: number): Period => ({
  start: isoDay(year, month, 1),
  end: isoDay(year, month + count, 1),
});

function oneDay(year: number | string, month: number, day: number | string): Period | undefined {
  const start = `${year}-${String(month).padStart(2, "0")}-${String(day).padStart(2, "0")}`;
  return isDay(start) ? { start, end: start, closed: true } : undefined;
}

/**
 * The period that these tokens name, all of them. A month or quarter with no year is in `year` when the ask names
 * one, and otherwise the last such that starts by `lastDay`.
 */
export function periodOf(tokens: Token[], lastDay: string, year: number | undefined): Period | undefined {
  const text = tokens.map(({ text }) => text.toLowerCase()).join(" ");
  const read = (pattern: RegExp): string[] => pattern.exec(text) ?? [];
  const yearFor = (month: number, typed: string | undefined): number =>
    Number(typed ?? year ?? Number(lastDay.slice(0, 4)) - Number(month > Number(lastDay.slice(5, 7))));

  if (/^(1[5-9]|2[01])\d\d$/.test(text)) return { ...months(Number(text), 1, 12), year: Number(text) };
  if (/^(19|20)\d0'?s$/.test(text)) return months(Number(text.slice(0, 4)), 1, 120);
  if (/^\d{4}-(0[1-9]|1[0-2])$/.test(text)) return months(Number(text.slice(0, 4)), Number(text.slice(5)), 1);
  if (isDay(text)) return { start: text, end: text, closed: true };
  if (text === "today") return { start: text, end: text, closed: true };
  if (text === "yesterday") return { start: "1 day ago", end: "1 day ago", closed: true };
  if (text === "ytd" || text === "year to date") return { start: "start of this year", end: "today", closed: true };

  const [, which, unit] = read(/^(this|current|last|previous) (week|month|quarter|year)$/);
  if (which === "this" || which === "current") return { start: `start of this ${unit}`, end: `start of next ${unit}` };
  if (which) return { start: `start of last ${unit}`, end: `start of this ${unit}` };

  const grain = GRAINS.get(tokens.at(-1)?.stem ?? "");
  const opening = /^(older|newer) than /.test(text) ? 2 : 1;
  const count = tokens.length === opening + 2 ? tokens[opening]?.number : Number(/^past \w+$/.test(text));
  if (grain && count && /^\d{1,4}$/.test(String(count))) {
    const ago = `${count} ${grain}${count === 1 ? "" : "s"} ago`;
    if (text.startsWith("older than ")) return { end: ago };
    if (/^(last|past|previous|newer than) /.test(text)) return { start: ago, end: "today", closed: true };
  }

  const [, quarter, quarterYear] = read(/^q([1-4])(?: (?:of )?(\d{4}))?$/);
  if (quarter) return months(yearFor(Number(quarter) * 3 - 2, quarterYear), Number(quarter) * 3 - 2, 3);

  const [, dayFirst, name, dayLast, typedYear] = read(
    /^(?:(\d\d?)(?:st|nd|rd|th)? )?([a-z]+)(?: (\d\d?)(?:st|nd|rd|th)?)?(?: (?:of )?(\d{4}))?$/,
  );
  const month = monthOf(name);
  if (!month || (dayFirst && dayLast)) return undefined;
  const day = dayFirst ?? dayLast;
  return day ? oneDay(yearFor(month, typedYear), month, day) : months(yearFor(month, typedYear), month, 1);
}
