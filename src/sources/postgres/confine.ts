import { Unreadable } from "../../mirror/incoming.ts";
import { isName, isSymbol, isWord, type SqlToken } from "../../mirror/sandbox/sql-tokens.ts";
import { ONLY_READS } from "./explain-error.ts";
import type { Transaction } from "./transaction.ts";

/** Volatile only because their answer changes. */
const HARMLESS = `^(random(_normal)?|array_(sample|shuffle)|clock_timestamp|timeofday|gen_random_(uuid|bytes)|uuidv[47]|\
uuid_generate_v.*|pg_sleep.*|pg_is_in_recovery|pg_partition_.*|pg_[a-z_]+_size)$`;
/** Not volatile, yet they run SQL, or read tables, that they are given as text. */
const RUNS_TEXT = "^(crosstab[234]?|connectby|xpath_table|[a-z]+_to_xml.*)$";

/**
 * A read-only transaction still lets a function read files, signal other sessions, take locks, change settings or
 * connect elsewhere. PostgreSQL marks all of those volatile, so its catalogue is the list, for every version and
 * extension. Functions in SQL or a trusted language are the database's own, and are let through.
 */
const UNSAFE = `
  SELECT p.proname AS name FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = p.prolang
    JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
  WHERE p.proname = ANY($1::name[]) AND p.proname !~ $2 AND NOT 'internal'::regtype = ANY(p.proargtypes)
    AND (NOT l.lanpltrusted OR n.nspname = 'pg_catalog') AND (p.provolatile = 'v' OR p.proname ~ $3)
    AND (n.nspname = ANY(current_schemas(true)) OR n.nspname = ANY($4::name[]))
  LIMIT 1`;

/**
 * A superuser becomes a role that reads every table and can do nothing else. Row security would then hide rows without
 * a word, so it is made to fail instead, and `$user` in the search path keeps its meaning.
 */
const DROP_RIGHTS = `
  SELECT set_config('search_path', array_to_string(ARRAY(SELECT quote_ident(unnest(current_schemas(false)))), ','), true),
    set_config('row_security', 'off', true), set_config('role', rolname, true)
  FROM pg_catalog.pg_roles WHERE rolname = 'pg_read_all_data' AND current_setting('is_superuser') = 'on'`;

/** Catalogues that hold passwords, their hashes, or samples of either. */
const SECRETS = ["pg_authid", "pg_user_mapping", "pg_subscription", "pg_statistic"];

/** Readies the transaction for someone else's SQL, before the server sees any of it: even planning calls functions. */
export async function confine(transaction: Transaction, tokens: SqlToken[]): Promise<void> {
  // These call name(value) too: `value.name`, `name :value` once it is bound, and TREAT(value AS name).
  const treats = tokens.some((token) => isWord(token, "treat"));
  const called = tokens.filter((token, at) => {
    const next = tokens[at + 1];
    return (
      isName(token) && (treats || isSymbol(next, "(") || next?.kind === "parameter" || isSymbol(tokens[at - 1], "."))
    );
  });
  const distinct = (names: SqlToken[]) => [...new Set(names.map(({ value }) => value))];
  const values = [distinct(called), HARMLESS, RUNS_TEXT, distinct(tokens.filter(isName))];
  const [unsafe] = (await transaction.query<{ name: string }>({ text: UNSAFE, values })).rows;
  if (unsafe) throw new Unreadable("wrong_lane", `${unsafe.name}() can do more than read tables.`, ONLY_READS);
  await transaction.query({ text: DROP_RIGHTS });
}

export function refuseSecrets(scanned: { schema: string; relation: string }[]): void {
  const secret = scanned.find(({ schema, relation }) => schema === "pg_catalog" && SECRETS.includes(relation));
  if (!secret) return;
  const message = `SQL cannot read ${secret.relation}, or a view of it: it may hold passwords.`;
  throw new Unreadable("bad_arguments", message, "Read the database's own tables.");
}
