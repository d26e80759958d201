import type { DatabaseError } from "pg";
import { type Failure, fail, messageOf, type Outcome, ok } from "../../contract/outcome.ts";
import { changedMeanwhile } from "../rows/row-write.ts";
import type { Session } from "../rows/table.ts";
import { explainError, sentence, sqlState } from "./explain-error.ts";
import type { Transaction } from "./transaction.ts";

const STARTED = "extract(epoch FROM pg_postmaster_start_time())::text";

export function sessionOf(transaction: Transaction): Session {
  return {
    async run({ sql, params }) {
      const { rows, rowCount } = await transaction.text({ text: sql, values: params });
      return { rows, changed: rowCount ?? 0 };
    },
    async ready() {
      await transaction.query({ text: "SET CONSTRAINTS ALL IMMEDIATE" });
      const { rows } = await transaction.text({ text: `SELECT pg_current_xact_id(), ${STARTED}` });
      return rows.flat().join(" ");
    },
    commit: () =>
      transaction.query({ text: "COMMIT" }).then(
        () => ok(undefined),
        // Only a broken constraint and a rollback say that nothing was committed. A shutdown, say, may come just after.
        (error) =>
          /^(23|40)(?!003)/.test(sqlState(error) ?? "")
            ? explainWriteError(error)
            : fail("outcome_unknown", `COMMIT got no answer. ${sentence(messageOf(error))}`, "Look for its effect."),
      ),
  };
}

/** What became of the transaction that `ready` named. Undefined while it is open, or when the server cannot tell. */
export async function wasCommitted(transaction: Transaction, name: string): Promise<Outcome<boolean | undefined>> {
  const [id, startedThen] = name.split(" ");
  const { rows } = await transaction.text({ text: `SELECT pg_xact_status($1::xid8), ${STARTED}`, values: [id] });
  const [status, started] = rows.flat();
  // After a crash or a failover, the id of a transaction that left no trace is given to another.
  return ok(status === "aborted" ? false : (status === "committed" && started === startedThen) || undefined);
}

/** The server's `detail` is left out: it quotes rows. */
export function explainWriteError(error: unknown): Failure {
  const state = sqlState(error);
  if (state === "40001") return changedMeanwhile();
  if (state === "55P03" || state === "40P01") {
    return fail("busy", "Another transaction kept the row or its table locked.", "Stage it again when that has ended.");
  }
  if (!state || /^(08|5|XX)/.test(state)) {
    const failure = explainError(error);
    const { code, message } = failure.problem;
    return code === "timed_out" ? fail(code, message, "Try again, or raise the limit for SQL in Settings.") : failure;
  }
  const message = `PostgreSQL refused it: ${sentence(messageOf(error))}`;
  if (state === "42501" || state === "25006")
    return fail("forbidden", message, "Connect as a role that may change this row, on a server that takes writes.");
  return fail("bad_arguments", message, (error as DatabaseError).hint ?? "Change the values, and stage it again.");
}
