import type { ReadResult, Row } from "../../contract/read.ts";
import type { Limits } from "../../contract/settings.ts";
import type { ReadSummary } from "../../contract/thread.ts";
import { describeColumn } from "../describe-sources.ts";

export type BoundedResult = ReadSummary &
  Pick<ReadResult, "state" | "asOf" | "complete" | "truncated" | "limited" | "warnings"> & {
    columns: string[];
    untrustedRows: Row[];
    note?: string;
  };

const LONGEST_CELL = 300;
const bytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

function shorten(cell: unknown): unknown {
  const text = typeof cell === "object" ? JSON.stringify(cell) : String(cell);
  return text.length > LONGEST_CELL
    ? `${text.slice(0, LONGEST_CELL).toWellFormed()}… (${text.length} characters)`
    : cell;
}

/** As many of the first items as fit in `room` bytes. */
export function fitting<T>(items: T[], room: number): T[] {
  let left = room;
  return items.filter((item) => {
    left -= bytes(item) + 1;
    return left >= 0;
  });
}

/** What the model sees of one read: a few real rows, the true total, and the exact binding that gave them. */
export function boundedResult(result: ReadResult, limits: Limits): BoundedResult {
  const { binding, total, state, asOf, complete, truncated, limited, warnings } = result;
  const columns = fitting(result.columns.map(describeColumn), limits.modelBytes / 3);
  const names = result.columns.slice(0, columns.length).map(({ name }) => name);
  const first = result.rows
    .slice(0, limits.modelRows)
    .map((row) => Object.fromEntries(names.map((name) => [name, shorten(row[name])])));
  const untrustedRows = fitting(first, limits.modelBytes - bytes(columns));
  const notes = [
    untrustedRows.length !== total &&
      `You see ${untrustedRows.length} of ${total ?? "many"} rows. A Query with this binding gets ${result.rows.length}.`,
    columns.length < result.columns.length && `You see ${columns.length} of ${result.columns.length} columns.`,
  ];
  const tables = result.sources.map(({ source, table }) => `${source}.${table}`);
  const note = notes.filter(Boolean).join(" ") || undefined;
  return { binding, tables, state, asOf, complete, total, truncated, limited, warnings, columns, untrustedRows, note };
}
