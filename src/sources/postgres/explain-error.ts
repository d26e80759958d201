import type { DatabaseError } from "pg";
import { type Failure, fail, messageOf } from "../../contract/outcome.ts";
import { Unreadable } from "../../mirror/incoming.ts";
import { type Address, serverOf } from "./address.ts";

/** PostgreSQL's five-character code, when the server itself sent the error. */
export const sqlState = (error: unknown): string | undefined =>
  error instanceof Error && "severity" in error ? (error as DatabaseError).code : undefined;

/** The table, the column or the right to read it has gone. */
export const showsSchemaChange = (error: unknown): boolean => /^(42P01|42703|42501|3F000)$/.test(sqlState(error) ?? "");

export const sentence = (text: string): string => `${text.slice(0, 1000).replace(/\.$/, "")}.`;

export const ONLY_READS =
  "SQL only reads here. Rows change through the write handles of a source that is connected as writable.";

export const timedOut = (seconds: number): Unreadable =>
  new Unreadable(
    "timed_out",
    `The statement was stopped at the limit of ${seconds} s.`,
    "Narrow it with WHERE, check that each JOIN has an ON, or raise the limit in Settings.",
  );

/** Why no connection came about. */
export function explainRefusal(error: unknown, address: Address, slug: string): Failure {
  if (error instanceof Unreadable) return { ok: false, problem: error.problem };
  const [state, server] = [sqlState(error), serverOf(address)];
  // A name with several addresses fails with a code and no message.
  const code = String(Object(error).code ?? "");
  const said = sentence(messageOf(error) || code);
  // A connection pooler has no code of its own for a wrong password.
  if (state === "28P01" || (state === "08P01" && /authentication failed/i.test(said))) {
    const hint = `Give the current one: snappy-os signin ${slug}, or connect with it in the URL.`;
    return fail("auth_expired", `PostgreSQL at ${server} refused the password of ${address.user}.`, hint);
  }
  if (state === "3D000") {
    const message = `PostgreSQL at ${server} has no database "${address.database}".`;
    return fail("not_found", message, "Check the name at the end of the URL. Its case matters.");
  }
  if (state) {
    const denied = state === "28000" || state === "42501";
    const hint = denied ? "Check the role, the URL's sslmode and the server's pg_hba.conf." : "Try again in a moment.";
    return fail(denied ? "forbidden" : "source_error", `PostgreSQL at ${server} refused the connection: ${said}`, hint);
  }
  if (/SSL|TLS|CERT/i.test(code) || /\b(SSL|TLS|certificate)\b/.test(said)) {
    const hint = /does not support/.test(said)
      ? "Turn TLS on at the server, or on a network that you trust, connect with sslmode=disable."
      : "Name the authority that signed its certificate with sslrootcert=<file>, and use the host name that the certificate has.";
    return fail("source_error", `TLS with ${server} failed: ${said}`, hint);
  }
  const why = { ECONNREFUSED: "the connection was refused.", ENOTFOUND: "there is no such host." }[code] ?? said;
  const hint = "Check the host and the port, and that the server is running.";
  return fail("source_error", `PostgreSQL at ${server} cannot be reached: ${why}`, hint);
}

const HINTS: Record<string, string> = {
  "42P18": "Give the parameter a type, as in :name::text.",
  "42501":
    "Grant the role SELECT on it. A superuser's SQL runs as pg_read_all_data, so connect as an ordinary role instead.",
};

/** Why a statement failed. `hint` serves when PostgreSQL has none. What is no fault of the server is thrown on. */
export function explainError(error: unknown, hint?: string): Failure {
  if (error instanceof Unreadable) return { ok: false, problem: error.problem };
  const state = sqlState(error);
  if (!state) throw error;
  const { message, hint: own } = error as DatabaseError;
  if (state === "25006" || /data-modifying|INTO is not allowed|cannot specify INTO/.test(message)) {
    return fail("wrong_lane", "Only a SELECT that changes and locks nothing can run here.", ONLY_READS);
  }
  // Connections, rollbacks, resources, the operator, the system, foreign servers and corruption.
  if (/^(08|40|53|55|57|58|HV|XX)/.test(state)) {
    return fail("source_error", `PostgreSQL failed: ${sentence(message)}`, own ?? "Try again in a moment.");
  }
  const usual = "This is PostgreSQL's SQL. A name with capitals or spaces takes double quotes, and text single ones.";
  return fail(
    "bad_arguments",
    `SQL failed: ${sentence(message)}`,
    own ? sentence(own) : (hint ?? HINTS[state] ?? usual),
  );
}
