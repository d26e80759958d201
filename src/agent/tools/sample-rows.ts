import { isDeepStrictEqual } from "node:util";
import type { Row } from "../../contract/read.ts";
import { stems } from "../../sources/ranking/words.ts";
import { bytes, fitting } from "./fitting.ts";

/** Fewer rows than this say little about a list, so fields give way first. */
const USEFUL_ROWS = 6;
const USUAL_CELL = 300;
const SHORTEST_CELL = 90;
/** Less of a nested value than this says nothing. */
const SHORTEST_PART = 40;

const TELLING = new Set(
  stems(
    "id key number name title subject summary message login email state status amount total currency date created updated",
  ),
);
const OPAQUE = new Set(stems("url uri href link node etag hash token avatar gravatar"));

const isBlank = (value: unknown): boolean =>
  value === null ||
  value === undefined ||
  value === "" ||
  (typeof value === "object" && Object.keys(value).length === 0);
const isLink = (value: unknown): boolean => typeof value === "string" && /^https?:\/\//.test(value);

/**
 * Fields by how much they tell a reader: what `words` ask about, then what names or dates a row. Links, hashes, blanks
 * and what is the same in every row are worth less than nothing. With no rows, it goes by the names alone.
 */
function byWorth(names: string[], rows: Row[], words: string): { name: string; worth: number }[] {
  const asked = new Set(stems(words));
  const worthOf = (name: string): number => {
    const parts = stems(name);
    const share = (known: Set<string>) => parts.filter((part) => known.has(part)).length / (parts.length || 1);
    const values = rows.map((row) => row[name]);
    const isDull = share(OPAQUE) > 0 || values.some(isLink) || (rows.length > 0 && values.every(isBlank));
    const isConstant = rows.length > 1 && values.every((value) => isDeepStrictEqual(value, values[0]));
    return 5 * share(asked) ** 2 + 2 * share(TELLING) - (isDull ? 3 : 0) - (isConstant ? 1 : 0);
  };
  return names.map((name) => ({ name, worth: worthOf(name) })).sort((a, b) => b.worth - a.worth);
}

/** All the names, the most telling first. */
export const mostTelling = (names: string[], rows: Row[], words: string): string[] =>
  byWorth(names, rows, words).map(({ name }) => name);

/** The same without the dull ones, unless there is nothing else. */
function worthShowing(names: string[], rows: Row[], words: string): string[] {
  const telling = byWorth(names, rows, words).filter(({ worth }) => worth >= 0);
  return telling.length > 0 ? telling.map(({ name }) => name) : names;
}

/** How many of the first parts fit in `room`, and what a large one may take once the small ones have had theirs. */
function shareOut(sizes: number[], room: number): { count: number; share: number } {
  let needed = 0;
  const kept = sizes.filter((size, at) => {
    needed += Math.min(size, SHORTEST_PART * 2);
    return at === 0 || needed <= room;
  });
  let [left, large] = [room, kept.length];
  for (const size of kept.toSorted((a, b) => a - b)) {
    if (size > left / large || large === 1) break;
    left -= size;
    large--;
  }
  return { count: kept.length, share: Math.floor(left / large) };
}

/** A value in about `room` characters. It keeps its shape, so that its paths can be read off it, and "…" marks each cut. */
function abridged(value: unknown, room: number, words: string): unknown {
  if (typeof value === "string") {
    const most = Math.max(room, SHORTEST_PART);
    return value.length > most ? `${value.slice(0, most).toWellFormed()}… (${value.length} characters)` : value;
  }
  if (typeof value !== "object" || value === null || bytes(value) <= room) return value;
  if (room < SHORTEST_PART) return "…";
  if (Array.isArray(value)) {
    const { count, share } = shareOut(
      value.slice(0, room).map((item) => bytes(item) + 1),
      room,
    );
    const kept = value.slice(0, count).map((item) => abridged(item, share - 2, words));
    return count < value.length ? [...kept, `… ${value.length - count} more`] : kept;
  }
  const object = value as Row;
  const names = worthShowing(Object.keys(object), [object], words);
  const { count, share } = shareOut(
    names.map((name) => bytes([name, object[name]])),
    room,
  );
  const kept = names.slice(0, count).map((name) => [name, abridged(object[name], share - name.length - 4, words)]);
  const more = Object.keys(object).length - count;
  return Object.fromEntries(more > 0 ? [...kept, ["…", more]] : kept);
}

/** The first rows in `room` bytes. When they are too wide for several to fit, only their most telling fields. */
export function sampleRows(
  rows: Row[],
  names: string[],
  room: number,
  words: string,
): { rows: Row[]; names: string[] } {
  const cut = (some: Row[], fields: string[], cell: number): Row[] =>
    some.map((row) => Object.fromEntries(fields.map((name) => [name, abridged(row[name], cell, words)])));
  /** With cells as long as will let `some` fit, and no shorter than `shortest`. */
  const roomiest = (some: Row[], fields: string[], shortest: number): Row[] => {
    let cell = Math.floor(room / Math.max(1, some.length));
    while (cell > shortest && bytes(cut(some, fields, cell)) > room) cell = Math.floor(cell * 0.7);
    return fitting(cut(rows, fields, Math.max(cell, shortest)), room);
  };
  const few = rows.slice(0, USEFUL_ROWS);
  const whole = roomiest(rows, names, USUAL_CELL);
  if (whole.length >= few.length) return { rows: whole, names };

  let left = room - 2 * few.length;
  const chosen = new Set<string>();
  for (const name of worthShowing(names, few, words)) {
    const cost = bytes(cut(few, [name], SHORTEST_CELL)) - 2 * few.length;
    if (cost > left) continue;
    left -= cost;
    chosen.add(name);
  }
  const shown = names.filter((name) => chosen.has(name));
  return { rows: shown.length > 0 ? roomiest(few, shown, SHORTEST_CELL) : [], names: shown };
}
