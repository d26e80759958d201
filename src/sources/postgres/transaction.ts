import { Readable } from "node:stream";
import type { Client, FieldDef, QueryArrayConfig, QueryConfig } from "pg";
import { describeBytes } from "../../contract/bytes.ts";
import { messageOf } from "../../contract/outcome.ts";
import { Unreadable } from "../../mirror/incoming.ts";
import { cancel } from "./client.ts";
import { sqlState, timedOut } from "./explain-error.ts";

/** A row as the server spells it. */
export type TextRow = (string | null)[];
export type Bound = { text: string; values?: unknown[] };

/**
 * A read-only transaction that sees one moment, unless it was begun with `writes`. Its methods throw the server's
 * errors, or an `Unreadable`.
 */
export type Transaction = {
  /** Runs exactly one statement. */
  query<R extends object>(statement: Bound): Promise<{ rows: R[]; rowCount: number | null; fields: FieldDef[] }>;
  /** The same, with each row as the server spells it. */
  text(statement: Bound): Promise<{ rows: TextRow[]; rowCount: number | null }>;
  /** A statement's rows in small batches. The server waits while they are not taken. */
  stream(text: string): AsyncIterable<TextRow[]>;
  /** Infinite when there is no time limit. */
  msLeft(): number;
  encrypted: boolean;
  /** Rolls back, and says whether the connection is as good as new. */
  end(): Promise<boolean>;
};

export type TransactionOptions = {
  timeZone: string;
  seconds?: number;
  signal?: AbortSignal;
  /** Lets it write, at this level of isolation, unless the role or the server is set to read only. */
  writes?: "READ COMMITTED" | "REPEATABLE READ";
};

const BATCH_WEIGHT = 200_000;
/** The driver holds a row whole, and would crash the process on one that no string can hold. */
const MOST_ROW_BYTES = 256 * 1024 * 1024;
/** Without a time limit, a table that stays locked must not hold a sync up for ever. */
const LOCK_MS = 30_000;
const AS_TEXT = { getTypeParser: () => (text: string) => text };

export const abandoned = (): Unreadable =>
  new Unreadable("timed_out", "The statement was stopped because nobody was waiting for it.", "Run it again.");

export async function begin(client: Client, options: TransactionOptions): Promise<Transaction> {
  const { timeZone, seconds, signal, writes } = options;
  const { default: pg } = await import("pg");
  const { connection } = client;
  const socket = connection.stream;
  const deadline = performance.now() + (seconds ?? Infinity) * 1000;

  let stopped: Unreadable | undefined;
  let streaming = false;
  function stop(why: Unreadable): void {
    if (!stopped) cancel(client);
    stopped ??= why;
  }
  // The limit is kept here as well as on the server, where a function could lift it or the network could fail.
  const timer = seconds && setTimeout(() => stop(timedOut(seconds)), seconds * 1000);
  const abandon = () => stop(abandoned());
  signal?.addEventListener("abort", abandon);
  if (signal?.aborted) abandon();

  let rowBytes = 0;
  const nextRow = () => (rowBytes = 0);
  function weigh(chunk: Buffer): void {
    rowBytes += chunk.length;
    if (rowBytes <= MOST_ROW_BYTES) return;
    const message = `One row passes the limit of ${describeBytes(MOST_ROW_BYTES)}.`;
    stop(new Unreadable("too_large", message, "Select fewer columns, or cut long ones with left()."));
  }
  socket.on("data", weigh);
  connection.on("dataRow", nextRow);

  function rethrow(error: unknown): never {
    if (stopped) throw stopped;
    if (seconds && sqlState(error) === "57014" && /timeout/.test(messageOf(error))) throw timedOut(seconds);
    if (sqlState(error)) throw error;
    throw new Unreadable("source_error", `The connection to PostgreSQL was lost: ${messageOf(error)}.`, "Try again.");
  }

  const transaction: Transaction = {
    // Unlike the simple protocol, the extended one refuses a second statement.
    query: (statement) => client.query({ ...statement, queryMode: "extended" } as QueryConfig).catch(rethrow),
    text: (statement) => transaction.query<TextRow>({ ...statement, rowMode: "array", types: AS_TEXT } as Bound),
    async *stream(text) {
      const batches = new Readable({ objectMode: true, highWaterMark: 1, read: () => void socket.resume() });
      const query = new pg.Query({ text, rowMode: "array", types: AS_TEXT } as QueryArrayConfig);
      let [rows, weight] = [[] as TextRow[], 0];
      query.on("row", (row) => {
        rows.push(row as TextRow);
        for (const cell of row as TextRow) weight += 16 + (cell?.length ?? 0);
        if (weight < BATCH_WEIGHT) return;
        if (!batches.push(rows)) socket.pause();
        [rows, weight] = [[], 0];
      });
      query.on("error", (error) => batches.destroy(error));
      query.on("end", () => {
        batches.push(rows);
        batches.push(null);
      });
      streaming = true;
      client.query(query);
      try {
        yield* batches;
        streaming = false;
        socket.resume();
      } catch (error) {
        rethrow(error);
      }
    },
    msLeft: () => deadline - performance.now(),
    encrypted: "encrypted" in socket,
    async end() {
      if (streaming) abandon();
      try {
        await client.query("ROLLBACK");
        // A rollback leaves the session's advisory locks and prepared statements.
        await client.query("DISCARD ALL");
        return !stopped;
      } catch {
        return false;
      } finally {
        clearTimeout(timer);
        signal?.removeEventListener("abort", abandon);
        socket.off("data", weigh);
        connection.off("dataRow", nextRow);
      }
    },
  };

  // How values are spelled and statements are split must not depend on the server's or the role's settings.
  const settings = {
    statement_timeout: (seconds ?? 0) * 1000,
    lock_timeout: seconds ? 0 : LOCK_MS,
    TimeZone: timeZone,
    DateStyle: "ISO",
    IntervalStyle: "postgres",
    bytea_output: "hex",
    extra_float_digits: 3,
    standard_conforming_strings: "on",
    // A lock is given up in time to say so. Should the network fail unseen, the server frees the row by itself.
    ...(writes && seconds && { lock_timeout: seconds * 500, idle_in_transaction_session_timeout: seconds * 1000 }),
  };
  const sets = Object.entries(settings).map(([name, value]) => `SET LOCAL ${name} = ${pg.escapeLiteral(`${value}`)}`);
  try {
    await client.query([`BEGIN ISOLATION LEVEL ${writes ?? "REPEATABLE READ READ ONLY"}`, ...sets].join("; "));
    return transaction;
  } catch (error) {
    await transaction.end();
    if (sqlState(error) !== "22023") return rethrow(error);
    const hint = "Set the zone's current name in Settings, or install the server's legacy zones (tzdata-legacy).";
    throw new Unreadable("bad_input", `PostgreSQL does not know the time zone ${timeZone}.`, hint);
  }
}
