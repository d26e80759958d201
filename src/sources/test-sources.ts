import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import Database from "better-sqlite3";
import { onTestFinished } from "vitest";
import type { Outcome } from "../contract/outcome.ts";
import type { Problem } from "../contract/problem.ts";
import type { Row } from "../contract/read.ts";
import type { ConnectRequest, Table } from "../contract/source.ts";
import { quoteName } from "../contract/sql-text.ts";
import { openWorkspace } from "../workspace/workspace.ts";
import { openSources } from "./sources.ts";

export function succeeded<T>(outcome: Outcome<T>): T {
  if (!outcome.ok) throw new Error(`${outcome.problem.code}: ${outcome.problem.message}`);
  return outcome.value;
}

export function refused(outcome: Outcome<unknown>): Problem {
  if (outcome.ok) throw new Error(`Expected a refusal, got ${JSON.stringify(outcome.value)}`);
  return outcome.problem;
}

/** A temporary home and a folder of the person's files, for one test. The source is named `s` unless said. */
export function testSources() {
  const root = mkdtempSync(join(tmpdir(), "snappy-sources-"));
  const clock = { now: new Date() };
  const closers: (() => Promise<void>)[] = [];
  onTestFinished(async () => {
    for (const close of closers) await close();
    rmSync(root, { recursive: true, force: true });
  });

  /** Opens the home as one more process would. */
  function open() {
    const workspace = succeeded(openWorkspace({ home: join(root, "home"), now: () => clock.now }));
    const sources = openSources(workspace);
    closers.push(() => sources.close().then(workspace.close));
    return { workspace, sources };
  }
  const { workspace, sources } = open();

  function write(name: string, content: string | Uint8Array): string {
    const path = join(root, "files", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  function query(sql: string): Row[] {
    const db = new Database(workspace.mirrorPath("s"), { readonly: true });
    const exact = (value: unknown) =>
      typeof value === "bigint" && Number.isSafeInteger(Number(value)) ? Number(value) : value;
    try {
      const rows = db.prepare<[], Row>(sql).safeIntegers().all();
      return rows.map((row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, exact(value)])));
    } finally {
      db.close();
    }
  }

  const rows = (table: string): Row[] => query(`SELECT * FROM ${quoteName(table)}`);
  const tables = (): Table[] => succeeded(sources.get("s")).tables;
  const connect = (name: string, content: string | Uint8Array, options: ConnectRequest = {}) =>
    sources.connect({ path: write(name, content), name: "s", ...options });

  /** Connects one file and gives its first table. */
  async function load(name: string, content: string | Uint8Array, options: ConnectRequest = {}) {
    const [table] = succeeded(await connect(name, content, options)).tables;
    if (!table) throw new Error("No table was imported");
    const types = Object.fromEntries(table.columns.map((column) => [column.name, column.type]));
    return { ...table, types, rows: rows(table.name), codes: table.warnings.map(({ code }) => code) };
  }

  return { folder: join(root, "files"), clock, workspace, sources, open, write, query, rows, tables, connect, load };
}
