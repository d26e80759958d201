import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "better-sqlite3";
import { onTestFinished } from "vitest";
import { type Failure, fail, ok } from "../../../contract/outcome.ts";
import type { ErrorCode } from "../../../contract/problem.ts";
import type { Args, Row } from "../../../contract/read.ts";
import { quoteName } from "../../../contract/sql-text.ts";
import { readRecord, type TableRecord } from "../../../mirror/catalog.ts";
import { decodeValue } from "../../../mirror/sandbox/values.ts";
import type { Db } from "../../../workspace/database.ts";
import { openWorkspace } from "../../../workspace/workspace.ts";
import type { PagedTable, RemoteTable, WalkRequest } from "../kind.ts";
import { type SyncRequest, syncSource } from "./sync.ts";

export const refusal = (code: ErrorCode): Failure => fail(code, `The source said ${code}.`, "Try later.");

export const numberedRows = (count: number): Row[] =>
  Array.from({ length: count }, (_, at) => ({ id: at + 1, title: `row ${at + 1}` }));

export type PageRequest = WalkRequest & { offset: number };

/** A list that is paged by offset, and so shifts when it is edited during a walk. */
export type FakeTable = PagedTable & {
  rows: Row[];
  /** The rows of one walk, for a table with parameters. */
  rowsFor?(args: Args): Row[];
  pageSize: number;
  totals: boolean;
  /** Called before each page. It may edit the rows, or give a failure. */
  before?(request: PageRequest): Failure | undefined | Promise<Failure | undefined>;
  requests: PageRequest[];
  /** Marks a row as changed, for incremental walks. */
  touch(row: Row): Row;
};

export function fakeTable(name: string, options: Partial<FakeTable> = {}): FakeTable {
  const changedAt = new WeakMap<Row, number>();
  let clock = 0;
  const table: FakeTable = {
    name,
    summary: name,
    feed: "pages",
    list: `list_${name}`,
    columns: [],
    key: ["id"],
    usual: true,
    args: {},
    parameters: [],
    incremental: false,
    rows: [],
    pageSize: 2,
    totals: false,
    requests: [],
    touch(row) {
      changedAt.set(row, ++clock);
      return row;
    },
    async *walk(request) {
      const [first = 0, began = clock] = request.resume?.split(" ").map(Number) ?? [];
      const isWanted = (row: Row) => request.since === undefined || (changedAt.get(row) ?? 0) > Number(request.since);
      for (let offset = first, more = true; more; offset += table.pageSize) {
        table.requests.push({ ...request, offset });
        const failure = await table.before?.({ ...request, offset });
        if (failure) return yield failure;
        const rows = (table.rowsFor?.(request.args) ?? table.rows).filter(isWanted);
        const end = offset + table.pageSize;
        more = end < rows.length;
        yield ok({
          rows: JSON.parse(JSON.stringify(rows.slice(offset, end))),
          total: table.totals ? rows.length : undefined,
          ...(more ? { resume: `${end} ${began}` } : { watermark: String(began) }),
        });
      }
    },
    ...options,
  };
  return table;
}

/** A home with a clock of its own, and the mirror of the source `api` in it. It goes when the test ends. */
export function testMirror(...tables: RemoteTable[]) {
  const home = mkdtempSync(join(tmpdir(), "snappy-sync-"));
  let now = Date.parse("2026-03-01T00:00:00Z");
  const opened = openWorkspace({ home, env: {}, now: () => new Date(now) });
  if (!opened.ok) throw new Error(opened.problem.message);
  const workspace = opened.value;
  let reader: Db | undefined;
  const db = (): Db => {
    reader ??= new Database(workspace.mirrorPath("api"));
    return reader;
  };
  onTestFinished(() => {
    reader?.close();
    workspace.close();
    rmSync(home, { recursive: true, force: true });
  });

  const record = (name: string) => readRecord(db(), name) as TableRecord;
  return {
    workspace,
    slug: "api",
    db,
    record,
    /** Moves the clock on, and gives the new time. */
    wait(hours: number): string {
      now += hours * 3_600_000;
      return workspace.now().toISOString();
    },
    sync: (request: Partial<SyncRequest> = {}) =>
      syncSource({
        workspace,
        slug: "api",
        tables,
        profile: {},
        signal: new AbortController().signal,
        onProgress() {},
        onTable() {},
        ...request,
      }),
    /** As a read gives them. */
    rows(name: string, order = "_rowid_"): Row[] {
      const types = new Map(record(name).columns.map((column) => [column.name, column.type]));
      const select = db().prepare<[], unknown[]>(`SELECT * FROM ${quoteName(name)} ORDER BY ${order}`);
      const names = select.columns().map((column) => column.name);
      const decode = (cells: unknown[]) => names.map((it, at) => [it, decodeValue(cells[at], types.get(it))]);
      return select.raw().safeIntegers().all().map(decode).map(Object.fromEntries);
    },
    ids: (name: string): unknown[] =>
      db()
        .prepare(`SELECT id FROM ${quoteName(name)} ORDER BY id`)
        .pluck()
        .all(),
    warnings: (name: string): string[] => record(name).warnings.map(({ code }) => code),
  };
}
