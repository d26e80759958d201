import { join } from "node:path";
import { describeBytes } from "../../contract/bytes.ts";
import { fail, type Outcome, ok } from "../../contract/outcome.ts";
import type { ReadResult, SqlArgs } from "../../contract/read.ts";
import type { Source } from "../../contract/source.ts";
import { wallClock } from "../../lang/formats.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { describeColumns, lineageWarnings, traceLineage, unlessUnsure } from "../analysis/lineage.ts";
import { explainFault, explainKill } from "./explain-fault.ts";
import type { SqlJob, TableRef } from "./protocol.ts";
import { runnerPool } from "./runner-pool.ts";
import { bareStatement, outerLimit, qualifiers, sqlTokens } from "./sql-tokens.ts";

/** Rows and their extent, before the gate adds their state and receipt. */
export type Selection = Pick<ReadResult, "rows" | "columns" | "total" | "truncated" | "limited" | "warnings"> & {
  tables: TableRef[];
};

export type Sandbox = {
  /** Runs one SELECT, for which only `sources` exist. */
  select(
    args: SqlArgs & { limit: number },
    sources: readonly Source[],
    signal?: AbortSignal,
  ): Promise<Outcome<Selection>>;
  keepSpare(): void;
  close(): void;
};

/** SQLite attaches no more. */
const MOST_SOURCES = 10;
/** A total that takes longer is left unknown, so that counting never costs the reader the rows. */
const COUNT_MS = 2_000;

/** Those of `sources` that a statement names. */
export function sourcesNamed(sql: string, sources: readonly Source[]): Source[] {
  return qualifiers(sqlTokens(sql)).flatMap((name) => sources.filter(({ slug }) => slug === name));
}

export function openSandbox(workspace: Workspace): Sandbox {
  const pool = runnerPool(join(workspace.home, "tmp"));

  const select: Sandbox["select"] = async (args, sources, signal) => {
    const named = sourcesNamed(args.sql, sources);
    if (named.length > MOST_SOURCES) {
      return fail(
        "too_large",
        `One statement can read ${MOST_SOURCES} sources, not ${named.length}.`,
        "Split it in two.",
      );
    }

    const limits = workspace.settings.limits();
    const timeZone = workspace.settings.timeZone();
    const now = wallClock(workspace.now(), timeZone);
    const tokens = sqlTokens(args.sql);
    const job: SqlJob = {
      sql: bareStatement(args.sql, tokens),
      params: { now, today: now.slice(0, 10), ...args.params },
      mirrors: named.map(({ slug, tables }) => ({
        slug,
        path: workspace.mirrorPath(slug),
        tables: tables.map(({ name, columns }) => ({ name, columns })),
      })),
      maxRows: args.limit,
      maxBytes: limits.readBytes,
      memoryBytes: limits.sqlMemoryBytes,
      tempBytes: limits.sqlTempBytes,
      timeZone,
    };

    const reply = await pool.run(job, limits.sqlSeconds * 1000, signal);
    if ("killed" in reply) return explainKill(reply, limits);
    if ("fault" in reply) return explainFault(reply, tokens, sources);

    const sizeLimit = `the limit of ${describeBytes(limits.readBytes)} for one read`;
    if (reply.cut && reply.rows.length === 0) {
      return fail(
        "too_large",
        `The first row alone passes ${sizeLimit}.`,
        "Select fewer columns, or cut long ones with substr().",
      );
    }
    const total = reply.cut ? await count(job, signal) : reply.rows.length;
    const ownLimit = outerLimit(tokens, job.params);
    const tables = named.flatMap(({ slug, tables }) => tables.map((table) => ({ ...table, source: slug })));
    const lineage = traceLineage(job.sql, tables, { params: args.params ?? {} });
    const columns = (lineage && unlessUnsure(() => describeColumns(lineage, reply.columns))) ?? reply.columns;
    const warnings = (lineage && unlessUnsure(() => lineageWarnings(lineage, columns))) ?? [];
    if (reply.cut === "bytes") warnings.push({ code: "too_large", message: `The rows stop at ${sizeLimit}.` });
    return ok({
      rows: reply.rows.map((row) => Object.fromEntries(reply.columns.map(({ name }, i) => [name, row[i]]))),
      columns,
      total,
      truncated: reply.cut !== undefined,
      ...(ownLimit !== undefined && total !== null && total >= ownLimit && { limited: true }),
      ...(warnings.length > 0 && { warnings }),
      tables: reply.tables,
    });
  };

  async function count(job: SqlJob, signal?: AbortSignal): Promise<number | null> {
    const reply = await pool.run({ ...job, sql: `SELECT count(*) FROM (${job.sql})` }, COUNT_MS, signal);
    return "rows" in reply ? Number(reply.rows[0]?.[0]) : null;
  }

  return { select, keepSpare: pool.keepSpare, close: pool.close };
}
