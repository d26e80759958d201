import type { Link, Reactions, Trigger } from "../rows/side-effects.ts";
import { pathOf, type Relation } from "./schema.ts";
import type { Transaction } from "./transaction.ts";

/** `sqlType` is as SQL spells it, with its length or scale. */
export type ColumnFacts = Record<"notNull" | "filled" | "generated" | "insert" | "update", boolean> & {
  key: string;
  sqlType: string;
};
/** `spelling` is how `reactions` name the table. */
export type WriteFacts = { spelling: string; columns: ColumnFacts[]; primaryKey: string[]; reactions: Reactions };

const columnNames = (table: string, numbers: string): string =>
  `ARRAY(SELECT attname::text FROM unnest(${numbers}) WITH ORDINALITY AS it (number, at)
    JOIN pg_attribute ON attrelid = ${table} AND attnum = number ORDER BY at)`;
/** With its schema, so that no search path decides which table is written. A partition goes by its parent's name. */
const spellingOf = (table: string): string =>
  `(SELECT format('%I.%I', nspname, relname) FROM pg_class spelled JOIN pg_namespace n ON n.oid = relnamespace
    WHERE spelled.oid = coalesce(pg_partition_root(${table}), ${table}))`;
const ruleOf = (code: string): string =>
  `CASE ${code} WHEN 'c' THEN 'CASCADE' WHEN 'n' THEN 'SET NULL' WHEN 'd' THEN 'SET DEFAULT' ELSE '' END`;

const TABLE = `
  SELECT ${spellingOf("c.oid")} AS spelling,
    coalesce((SELECT ${columnNames("c.oid", "conkey")} FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p'), '{}')
      AS "primaryKey",
    (SELECT json_agg(json_build_object('key', attname, 'sqlType', format_type(atttypid, atttypmod),
        'notNull', attnotnull OR typnotnull, 'filled', atthasdef OR attidentity <> '' OR typdefault NOTNULL,
        'generated', attgenerated <> '' OR attidentity = 'a',
        'insert', has_column_privilege(c.oid, attnum, 'INSERT'), 'update', has_column_privilege(c.oid, attnum, 'UPDATE')))
      FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)
      AS columns
  FROM pg_class c WHERE c.oid = to_regclass($1) AND c.relkind IN ('r', 'p') AND c.relnatts > 0`;

const LINKS = `
  SELECT ${spellingOf("conrelid")} AS child, ${columnNames("conrelid", "conkey")} AS "from",
    ${spellingOf("confrelid")} AS parent, ${columnNames("confrelid", "confkey")} AS "to",
    ${ruleOf("confdeltype")} AS "onDelete", ${ruleOf("confupdtype")} AS "onUpdate"
  FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 AND concat(confdeltype, confupdtype) ~ '[cnd]'
  ORDER BY 1, conname`;

/** The masks and digits are the catalogue's own codes for the three statements. */
const TRIGGERS = `
  WITH event (action, mask, digit) AS (VALUES ('insert', 4, '3'), ('update', 16, '2'), ('delete', 8, '4'))
  SELECT ${spellingOf("tgrelid")} AS "table", format('trigger %I', tgname) AS name,
    ARRAY(SELECT action FROM event WHERE tgtype::int & mask > 0) AS actions, tgtype & 7 = 7 AS "fills"
  FROM pg_trigger WHERE NOT tgisinternal AND tgenabled IN ('O', 'A')
  UNION SELECT ${spellingOf("ev_class")}, format('rule %I', rulename), ARRAY[action], false
  FROM pg_rewrite JOIN event ON digit = ev_type::text WHERE ev_enabled IN ('O', 'A') ORDER BY 1, 2`;

/** What a write to this table must know, as the server has it now. Undefined when it is no longer a table. */
export async function findWriteFacts(transaction: Transaction, table: Relation): Promise<WriteFacts | undefined> {
  await transaction.query({ text: "SET LOCAL jit = off" });
  const [found] = (await transaction.query<Omit<WriteFacts, "reactions">>({ text: TABLE, values: [pathOf(table)] }))
    .rows;
  if (!found) return undefined;
  const links = (await transaction.query<Link>({ text: LINKS })).rows;
  const triggers = (await transaction.query<Trigger & { fills: boolean }>({ text: TRIGGERS })).rows;
  // A trigger that runs before each insert may fill any column, so the server must say which are missing.
  const filled = triggers.some((it) => it.table === found.spelling && it.fills);
  const columns = found.columns.map((column) => ({ ...column, filled: filled || column.filled }));
  return { ...found, columns, reactions: { links, triggers } };
}
