import type { Check } from "../../contract/remote.ts";
import { counted } from "../../mirror/incoming.ts";
import { type Address, serverOf } from "./address.ts";
import { checksCertificate } from "./client.ts";
import type { Transaction } from "./transaction.ts";

export type Finding = Omit<Check, "source">;

const FACTS = `SELECT current_setting('server_version') AS version, current_setting('is_superuser') = 'on' AS superuser`;
const LOCAL = /^(localhost$|127\.[\d.]+$|::1$|\/)/;

/** What a person should know of a connection that works. */
export async function checkServer(transaction: Transaction, address: Address, tables: number): Promise<Finding[]> {
  const [facts] = (await transaction.query<{ version: string; superuser: boolean }>({ text: FACTS })).rows;
  const { user } = address;
  const message = `PostgreSQL ${facts?.version.split(" ")[0]} at ${serverOf(address)} lets ${user} in.`;
  const findings: Finding[] = [{ name: "connection", result: "ok", message }];
  const warn = (name: string, message: string, hint: string) =>
    findings.push({ name, result: "warning", message, hint });

  if (tables > 0)
    findings.push({ name: "tables", result: "ok", message: `${user} can read ${counted(tables, "table")}.` });
  else
    warn(
      "tables",
      `${user} can read no table in ${address.database}.`,
      "Grant it USAGE on a schema and SELECT on tables.",
    );
  if (facts?.superuser) {
    const hint = "Connect as a role that has rights only on the tables that you need.";
    warn("superuser", `${user} is a superuser, which is far more than Snappy OS needs.`, hint);
  }
  if (!LOCAL.test(address.host) && !(transaction.encrypted && checksCertificate(address))) {
    const fault = transaction.encrypted
      ? "The server's certificate is not checked."
      : "The connection is not encrypted.";
    warn("tls", fault, "Connect with sslmode=verify-full.");
  }
  return findings;
}
