import type { LimitFunction } from "p-limit";
import { type Outcome, ok } from "../../../contract/outcome.ts";
import type { Problem } from "../../../contract/problem.ts";
import type { Row } from "../../../contract/read.ts";
import { type Arrival, digest, type KeyedTable } from "../../../mirror/keyed/keyed-table.ts";
import type { Walk } from "../../../mirror/keyed/walks.ts";
import { snakeCase } from "../../../mirror/names.ts";
import type { PagedTable } from "../kind.ts";
import { INTERRUPTED, type Job, stopsSync } from "./job.ts";

export type Detailing = {
  job: Job;
  table: PagedTable;
  store: KeyedTable;
  shape: string;
  day: string;
  limit: LimitFunction;
};

/** `gone` vanished between the list and the detail. `problems` has one entry for each row that stayed thin. */
export type Detailed = { arrivals: Arrival[]; gone: Row[]; problems: Problem[] };

/** A field that names a thing or its kind, and so stays the same when the thing changes. */
const IDENTIFIES = /(^|_)(id|gid|uuid|key|url|uri|href|self|link|links|kind|type|object)$/;
/** A field that changes whenever the thing does. */
const STAMPS = /(^|_)(updated|modified|changed|edited|etag|version|revision|history|sha|hash)(_|$)/;

/** Readies listed rows for storing: each with its detail, if the table has one and the mirror's may be out of date. */
export async function withDetails(context: Detailing, walk: Walk, rows: Row[]): Promise<Outcome<Detailed>> {
  const { job, table, store, shape, day, limit } = context;
  const listed = rows.map((row): Arrival => ({ row, key: store.keyOf(row) }));
  const { detail } = table;
  if (!detail) return ok({ arrivals: listed, gone: [], problems: [] });

  const gone = new Set<Row>();
  const problems: Problem[] = [];

  async function complete(arrival: Arrival): Promise<void> {
    const { row, key } = arrival;
    const fields = Object.keys(row).flatMap((field) => (table.key.includes(field) ? [] : snakeCase(field)));
    const isStamped = fields.some((field) => STAMPS.test(field));
    const showsChange = isStamped || fields.some((field) => !IDENTIFIES.test(field));
    // Without a stamp, the detail can change while the listed form does not, so it is trusted for the day only.
    arrival.listed = digest([shape, row, isStamped || day]);
    if (!job.full && key !== undefined && showsChange && store.hasDetail(walk, key, arrival.listed)) {
      arrival.thin = "current";
      return;
    }
    const found = await limit(() =>
      job.signal.aborted || problems.some(stopsSync) ? INTERRUPTED : detail?.call(table, row, walk.args, job.signal),
    );
    if (found?.ok === false) {
      arrival.thin = "failed";
      problems.push(found.problem);
    } else if (found?.value) arrival.row = { ...row, ...found.value };
    else gone.add(row);
  }
  await Promise.all(listed.map(complete));

  const stop = job.signal.aborted ? INTERRUPTED.problem : problems.find(stopsSync);
  if (stop) return { ok: false, problem: stop };
  return ok({ arrivals: listed.filter(({ row }) => !gone.has(row)), gone: [...gone], problems });
}
