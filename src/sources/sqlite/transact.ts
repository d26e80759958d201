import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { type Failure, fail, messageOf, type Outcome, ok } from "../../contract/outcome.ts";
import type { Db } from "../../workspace/database.ts";
import { fileProblem } from "../import/problems.ts";
import type { Param, Session } from "../rows/table.ts";

export type File = { path: string /** How long to wait for another program's lock. */; seconds: number };

const RETRY_MS = 20;

const codeOf = (error: unknown): string => (error instanceof Database.SqliteError ? error.code : "");
const isBusy = (error: unknown): boolean => codeOf(error).startsWith("SQLITE_BUSY");
const isConstraint = (error: unknown): boolean => /^SQLITE_(CONSTRAINT|MISMATCH)/.test(codeOf(error));

/** A JavaScript number binds as REAL. */
const bound = (param: Param): Param | bigint => (Number.isSafeInteger(param) ? BigInt(param as number) : param);

function paramOf(stored: unknown): Param {
  if (typeof stored === "bigint") return Number.isSafeInteger(Number(stored)) ? Number(stored) : String(stored);
  return Buffer.isBuffer(stored) ? stored.toString("hex").toUpperCase() : (stored as Param);
}

/**
 * Runs `work` in one transaction on the person's own file, which it never creates and whose settings it leaves alone.
 * SQLite's own wait for a lock would stop the event loop, so the waiting is done here.
 */
export async function transact<T>(
  file: File,
  mode: "read" | "write",
  work: (session: Session, db: Db) => Promise<Outcome<T>>,
): Promise<Outcome<T>> {
  try {
    // SQLite would let the superuser change a file that is marked read-only.
    if ((statSync(file.path).mode & 0o222) === 0 && mode === "write") return readOnly(file);
  } catch (error) {
    return { ok: false, problem: fileProblem(file.path, error) };
  }
  const deadline = performance.now() + file.seconds * 1000;
  async function patiently<R>(step: () => R): Promise<R> {
    for (; ; await sleep(RETRY_MS)) {
      try {
        return step();
      } catch (error) {
        if (!isBusy(error) || performance.now() > deadline) throw error;
      }
    }
  }

  let opened: Db | undefined;
  try {
    const db = new Database(file.path, { readonly: mode === "read", fileMustExist: true, timeout: 0 });
    opened = db;
    // The driver's default for WAL could lose, in a power cut, a write that has its receipt.
    if (mode === "write") await patiently(() => db.exec("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL"));
    await patiently(() => db.exec(mode === "write" ? "BEGIN IMMEDIATE" : "BEGIN"));
    // A reader takes its lock with its first read.
    await patiently(() => db.exec("SELECT 1 FROM sqlite_schema LIMIT 1"));
    const changes = db.prepare<[], number>("SELECT changes()").pluck();
    const session: Session = {
      async run({ sql, params }) {
        const statement = db.prepare<unknown[], unknown[]>(sql).safeIntegers();
        if (!statement.reader) return { rows: [], changed: statement.run(params.map(bound)).changes };
        const rows = statement.raw().all(params.map(bound));
        return { rows: rows.map((row) => row.map(paramOf)), changed: changes.get() ?? 0 };
      },
      commit: () =>
        patiently(() => ok(void db.exec("COMMIT"))).catch((error) =>
          isBusy(error) || isConstraint(error)
            ? explain(error, file)
            : fail("outcome_unknown", `SQLite failed while committing: ${messageOf(error)}.`, "Check the disk."),
        ),
    };
    return await work(session, db);
  } catch (error) {
    if (!codeOf(error)) throw error;
    return explain(error, file);
  } finally {
    // Closing rolls back whatever was not committed.
    opened?.close();
  }
}

const readOnly = ({ path }: File): Failure =>
  fail("forbidden", `${path} is read-only.`, "Allow writing to the file and its folder, then stage it again.");

function explain(error: unknown, file: File): Failure {
  if (isBusy(error)) {
    const message = `Another program kept ${file.path} locked for over ${file.seconds} s.`;
    return fail("busy", message, "Try again when that program has finished.");
  }
  if (codeOf(error).startsWith("SQLITE_READONLY")) return readOnly(file);
  if (isConstraint(error)) {
    const hint = /FOREIGN KEY/.test(messageOf(error))
      ? "Another row refers to this one, or this one to a row that does not exist."
      : "Change the values, and stage it again.";
    return fail("bad_arguments", `SQLite refused it: ${messageOf(error)}.`, hint);
  }
  const hint = "Check that the file is whole, and that the table needs no function or extension of its own program.";
  return fail("source_error", `SQLite failed on ${file.path}: ${messageOf(error)}.`, hint);
}
