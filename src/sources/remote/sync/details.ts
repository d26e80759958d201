import type { LimitFunction } from "p-limit";
import { type Outcome, ok } from "../../../contract/outcome.ts";
import type { Problem } from "../../../contract/problem.ts";
import type { Row } from "../../../contract/read.ts";
import { type Arrival, digest, type KeyedTable } from "../../../mirror/keyed/keyed-table.ts";
import type { Walk } from "../../../mirror/keyed/walks.ts";
import { snakeCase } from "../../../mirror/names.ts";
import type { PagedTable } from "../kind.ts";
import { INTERRUPTED, type Job, stopsSync } from "./job.ts";

export type Detailing = { job: Job; table: PagedTable; store: KeyedTable; shape: string; limit: LimitFunction };

/** `gone` vanished between the list and the detail. `problems` has one entry for each row that stayed thin. */
export type Detailed = { arrivals: Arrival[]; gone: Row[]; problems: Problem[] };

/** A field that names a thing or its kind, and so stays the same when the thing changes. */
const IDENTIFIES = /(^|_)(id|gid|uuid|key|url|uri|href|self|link|links|kind|type|object)$/;

/** Readies listed rows for storing: each with its detail, if the table has one and the mirror's may be out of date. */
export async function withDetails(context: Detailing, walk: Walk, rows: Row[]): Promise<Outcome<Detailed>> {
  const { job, table, store, shape, limit } = context;
  const listed = rows.map((row): Arrival => ({ row, key: store.keyOf(row) }));
  const { detail } = table;
  if (!detail) return ok({ arrivals: listed, gone: [], problems: [] });

  const gone = new Set<Row>();
  const problems: Problem[] = [];
  const showsChange = (row: Row): boolean =>
    Object.keys(row).some((field) => !table.key.includes(field) && !IDENTIFIES.test(snakeCase(field)));

  async function complete(arrival: Arrival): Promise<void> {
    const { row, key } = arrival;
    arrival.listed = digest([shape, row]);
    if (!job.full && key !== undefined && showsChange(row) && store.hasDetail(walk, key, arrival.listed)) {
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
