import { createHash } from "node:crypto";
import type { Probe } from "../analysis/analyse.ts";
import { parametersUsed } from "../analysis/drill.ts";
import type { SqlJob } from "./protocol.ts";
import type { RunnerPool } from "./runner-pool.ts";

/** Gives the probe of one read. `versions` names the state of every table that the job can see. */
export type Prober = (job: SqlJob, versions: string[], budgetMs: number, signal?: AbortSignal) => Probe;

const MOST_KEPT = 1_000;
/** A probe that ran out of time may have met a busy machine, so it is tried again after this long. */
const RETRY_MS = 60_000;

/** Probes run one after another in the sandbox, like the statement that they check, and their answers are kept. */
export function prober(pool: Pick<RunnerPool, "run">): Prober {
  const kept = new Map<string, { rows: unknown[][] | undefined; until: number }>();

  return (job, versions, budgetMs, signal) => {
    let left = budgetMs;
    return async (sql) => {
      const params = parametersUsed(sql, job.params);
      const key = createHash("sha256")
        .update(JSON.stringify([sql, params, versions, job.timeZone]))
        .digest("base64");
      const known = kept.get(key);
      if (known && known.until > performance.now()) return known.rows;
      if (left <= 0) return undefined;

      const started = performance.now();
      const reply = await pool.run({ ...job, sql, params, maxRows: 2 }, left, signal);
      left -= performance.now() - started;
      if (signal?.aborted) return undefined;
      const rows = "rows" in reply ? reply.rows : undefined;
      kept.set(key, { rows, until: rows ? Number.POSITIVE_INFINITY : performance.now() + RETRY_MS });
      const [oldest] = kept.keys();
      if (oldest && kept.size > MOST_KEPT) kept.delete(oldest);
      return rows;
    };
  };
}
