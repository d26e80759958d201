import type { Incremental } from "../../../contract/profile.ts";
import type { Row } from "../../../contract/read.ts";
import { valueAt } from "../../remote/path.ts";

type Since = Extract<Incremental, { type: "since" }>;

/** When a walk began, in milliseconds: by this machine's clock, and by the server's as far as that is known. `zoned` says whether its rows' times name their zone, once a row has come. */
export type Began = { local: number; server?: number; byRows?: number; zoned?: boolean };

/** Covers a write that was stamped before the walk began and committed after, and servers that differ a little. */
const OVERLAP_MS = 60_000;
/** Covers this machine's clock running ahead of the server's. */
const SKEW_MS = 15 * 60_000;
const DAY_MS = 86_400_000;
/** A time with no zone may be the server's own, which is at most this far behind UTC. */
const WESTMOST_MS = DAY_MS / 2;
const ZONELESS = /^\d{4}-\d\d-\d\d[T ][\d:.]+$/;

/** Adds what a page shows of the server's clock. No reply and no row can be stamped later than that clock stands. */
export function observe(known: Began, { field }: Since, page: { headers: Headers; rows: Row[] }, now: number): Began {
  const [row] = page.rows;
  const times = row && (field === undefined ? Object.values(row) : page.rows.map((it) => valueAt(it, field)));
  const zoned = times?.every((time) => typeof time !== "string" || !ZONELESS.test(time));
  const began = { ...known, zoned: known.zoned === false ? false : (zoned ?? known.zoned) };
  if (began.server !== undefined) return began;
  const elapsed = Math.max(0, now - began.local);
  const date = Date.parse(page.headers.get("date") ?? "");
  if (!Number.isNaN(date)) return { ...began, server: date - elapsed };
  if (field === undefined) return began;
  const newest = page.rows.reduce((most, row) => Math.max(most, timeOf(valueAt(row, field)) || 0), 0);
  return newest > 0 ? { ...began, byRows: Math.max(began.byRows ?? 0, newest - elapsed) } : began;
}

function timeOf(value: unknown): number {
  const number = Number(value);
  if (Number.isNaN(number)) return Date.parse(String(value));
  return number > 1e11 ? number : number * 1000;
}

/** The walk's start, not its end or its newest row: an edit to a page already read must arrive next time. */
export function watermarkOf({ local, server, byRows, zoned }: Began, since: string | undefined): string {
  // No row has changed, so the old mark still holds, with the margin that its rows called for.
  if (zoned === undefined && since !== undefined) return since;
  const known = server ?? (byRows && Math.min(byRows, local));
  const time = known ? known - OVERLAP_MS : local - SKEW_MS;
  return new Date(zoned === false ? time - WESTMOST_MS : time).toISOString();
}

/** A watermark as the API takes it. Undefined when it is no time: the profile may have changed since. */
export function sinceValue({ format }: Since, watermark: string): string | number | undefined {
  const time = /^\d{4}-/.test(watermark) ? Date.parse(watermark) : Number.NaN;
  if (Number.isNaN(time)) return undefined;
  if (format === "epoch_ms") return time;
  if (format === "epoch_seconds") return Math.floor(time / 1000);
  // The server's day may begin in any time zone, and may be meant as "after".
  if (format === "date") return new Date(time - 1.5 * DAY_MS).toISOString().slice(0, 10);
  return `${new Date(time).toISOString().slice(0, 19)}Z`;
}
