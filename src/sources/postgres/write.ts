import { fail, messageOf, type Outcome, ok } from "../../contract/outcome.ts";
import { decodeValue } from "../../mirror/sandbox/values.ts";
import { outdated } from "../rows/check-change.ts";
import { inUtc } from "../rows/check-value.ts";
import { rowWrite } from "../rows/row-write.ts";
import type { Param, RowColumn, RowTable } from "../rows/table.ts";
import type { RowChange, Write } from "../write.ts";
import { type Address, locationOf } from "./address.ts";
import { declare } from "./cursor.ts";
import { sqlState } from "./explain-error.ts";
import { type Pool, within } from "./pool.ts";
import type { Relation } from "./schema.ts";
import { selectAll } from "./select-table.ts";
import type { Transaction } from "./transaction.ts";
import { TEXT } from "./types.ts";
import { findWriteFacts } from "./write-facts.ts";
import { explainWriteError, sessionOf, wasCommitted } from "./write-session.ts";

export type Server = { pool: Pool; address: Address; seconds: number };

/** Asks the server, in a transaction that only reads, what the table is like now and what it makes of each value. */
export function prepareWrite(server: Server, relation: Relation, change: RowChange): Promise<Outcome<Write>> {
  return server.pool.run(async (transaction) => {
    const table = await describeTable(server, transaction, relation, change);
    return table.ok ? rowWrite(table.value, change) : table;
  });
}

async function describeTable(
  { pool, address, seconds }: Server,
  transaction: Transaction,
  relation: Relation,
  { action }: RowChange,
): Promise<Outcome<RowTable>> {
  const facts = await findWriteFacts(transaction, relation);
  if (!facts) return outdated(relation.spelling);
  const known = new Map(facts.columns.map((column) => [column.key, column]));
  const readable = relation.columns.filter(({ key }) => known.has(key));
  const cursor = await declare(transaction, { text: selectAll({ ...relation, columns: readable }) });
  const holders = new Map(cursor.columns.map(({ name, holder }) => [name, holder]));

  const columns = readable.map(({ name, key }): RowColumn => {
    const { type, format } = holders.get(key) ?? TEXT;
    const { notNull = false, filled = false, generated, insert, update } = known.get(key) ?? {};
    const denied = !(action === "insert" ? insert : update) && `is a column that ${address.user} may not set`;
    return {
      name,
      key,
      type,
      format,
      notNull,
      filled,
      fixed: generated ? "is generated, and cannot be set" : denied || undefined,
    };
  });
  const primaryKey = facts.primaryKey.flatMap((part) => columns.find(({ key }) => key === part) ?? []);

  return ok({
    database: locationOf(address),
    spelling: facts.spelling,
    columns,
    primaryKey: primaryKey.length === facts.primaryKey.length ? primaryKey : [],
    reactions: facts.reactions,
    // FOR UPDATE takes the right to update, which a role that deletes may lack. There, REPEATABLE READ refuses a row
    // that has changed since it was compared.
    lock: action === "update" ? "FOR UPDATE" : undefined,
    placeholder: (_column, _param, at) => `$${at}`,
    encode: (column, text) => encode(transaction, column, known.get(column.key)?.sqlType ?? "text", text),
    decode({ key, type }, param) {
      return param === null ? null : decodeValue(holders.get(key)?.store(`${param}`) ?? param, type);
    },
    async transact(mode, work) {
      const inSession = (open: Transaction) => work(sessionOf(open)).catch(explainWriteError);
      if (mode === "read") return pool.run(inSession);
      const writes = action === "delete" ? "REPEATABLE READ" : "READ COMMITTED";
      return within(await pool.alone({ seconds, writes }), inSession);
    },
    committed: (name) => pool.run((open) => wasCommitted(open, name)),
  });
}

/**
 * The server's own spelling of a value, so that the payload shows what will be stored. A record is filled as a column
 * is, where a cast would cut text that is too long without a word.
 */
async function encode(
  transaction: Transaction,
  { type, format }: RowColumn,
  sqlType: string,
  text: string,
): Promise<Outcome<Param>> {
  // A column without zones would drop the offset, and keep another instant.
  let json = type === "json" ? text : JSON.stringify(type === "datetime" ? inUtc(text) : text);
  if (format === "hex" || sqlType === "bytea[]") json = json.replace(/"([^"]*)"/g, '"\\\\x$1"');
  await transaction.query({ text: "SAVEPOINT value" });
  try {
    const sql = `SELECT value FROM json_to_record($1) AS given (value ${sqlType})`;
    const { rows } = await transaction.text({ text: sql, values: [`{"value":${json}}`] });
    return ok(rows[0]?.[0] ?? null);
  } catch (error) {
    if (!/^2[23]/.test(sqlState(error) ?? "")) throw error;
    await transaction.query({ text: "ROLLBACK TO value" });
    return fail("bad_arguments", `cannot take this: ${messageOf(error).slice(0, 200)}`, "");
  }
}
