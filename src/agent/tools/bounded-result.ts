import type { ReadResult, Row } from "../../contract/read.ts";
import type { Limits } from "../../contract/settings.ts";
import type { ReadSummary } from "../../contract/thread.ts";
import { describeColumn } from "../describe-sources.ts";

export type BoundedResult = ReadSummary &
  Pick<ReadResult, "state" | "asOf" | "warnings"> & {
    columns: string[];
    untrustedRows: Row[];
    note?: string;
    joins?: string[];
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
  const { binding, total, state, asOf } = result;
  const columns = fitting(result.columns.map(describeColumn), limits.modelBytes / 3);
  const names = result.columns.slice(0, columns.length).map(({ name }) => name);
  const first = result.rows
    .slice(0, limits.modelRows)
    .map((row) => Object.fromEntries(names.map((name) => [name, shorten(row[name])])));
  const untrustedRows = fitting(first, limits.modelBytes - bytes(columns));
  const tables = result.sources.map(({ source, table }) => `${source}.${table}`);
  const note = extentOf(result, untrustedRows.length, columns.length);
  const joins =
    result.joins &&
    fitting(
      result.joins.map(({ sentence }) => `Before any filter, ${sentence}`),
      limits.modelBytes / 6,
    );
  const warnings = result.warnings && fitting(result.warnings, limits.modelBytes / 3);
  return { binding, tables, state, asOf, total, note, joins, warnings, columns, untrustedRows };
}

/** In words, each way in which what the model sees falls short of all there is. */
function extentOf(
  { rows, columns, total, truncated, limited, sources }: ReadResult,
  seenRows: number,
  seenColumns: number,
): string | undefined {
  const onScreen = truncated ? `only ${rows.length} of them, so count and add up in SQL` : `all ${rows.length}`;
  const sentences = [
    seenRows !== total && `You see ${seenRows} of ${total ?? "many"} rows. A Query with this binding gets ${onScreen}.`,
    seenColumns < columns.length && `You see ${seenColumns} of ${columns.length} columns.`,
    limited && "The SQL's own LIMIT was reached, so more rows than total may match.",
    ...sources.map(
      ({ source, table, complete }) => !complete && `${source}.${table} holds only part of its source's rows.`,
    ),
  ];
  return sentences.filter(Boolean).join(" ") || undefined;
}
