import { type Outcome, ok } from "../../../contract/outcome.ts";
import { quoteName, tableName } from "../../../contract/sql-text.ts";
import { CLIPPED_AT, type Profile, type RunSql } from "../profile/profile.ts";
import type { Token } from "./tokens.ts";

const MOST_COLUMNS = 30;
const MOST_WORDS = 6;
const MOST_VALUES = 200;

/**
 * A sample misses rare values. One scan finds the values that hold these words, and gives a profile that knows them,
 * so that a customer with one order among a million is still found.
 */
export async function lookUp(sql: RunSql, profile: Profile, runs: Token[][]): Promise<Outcome<Profile>> {
  const fields = profile.fields.filter(({ type, clock }) => type === "text" && !clock).slice(0, MOST_COLUMNS);
  if (profile.whole || fields.length === 0 || runs.length === 0) return ok(profile);

  const pattern = (tokens: Token[]) => `%${tokens.map(({ text }) => text.replace(/(?<=...)s$/i, "")).join("%")}%`;
  const patterns = [...new Set([...runs.map(pattern), ...runs.flat().map((token) => pattern([token]))])].slice(
    0,
    MOST_WORDS,
  );
  const selects = fields.map((field, i) => {
    const column = quoteName(field.name);
    const tests = patterns.map((_, n) => `${column} LIKE :w${n}`);
    // Values that hold the whole run come first, then the shortest: an exact match is never crowded out.
    return `SELECT * FROM (SELECT DISTINCT ${i} AS field, substr(${column}, 1, ${CLIPPED_AT}) AS value FROM hits
      WHERE ${tests.join(" OR ")} ORDER BY ${tests[0]} DESC, length(${column}) LIMIT ${MOST_VALUES})`;
  });
  const columns = fields.map(({ name }) => quoteName(name));
  // A pattern that holds another finds no row of its own.
  const needed = patterns.flatMap((text, n) =>
    patterns.some((other) => other !== text && text.includes(other)) ? [] : n,
  );
  const anywhere = columns.flatMap((column) => needed.map((n) => `${column} LIKE :w${n}`)).join(" OR ");
  const found = await sql({
    sql: `WITH hits AS MATERIALIZED (SELECT ${columns.join(", ")} FROM ${tableName(profile.source, profile.table.name)}
      WHERE ${anywhere}) ${selects.join(" UNION ALL ")}`,
    params: Object.fromEntries(patterns.map((text, n) => [`w${n}`, text])),
    limit: MOST_COLUMNS * MOST_VALUES,
  });
  if (!found.ok) return found;

  return ok({
    ...profile,
    fields: profile.fields.map((field) => {
      const known = new Set(field.values.map(({ value }) => value));
      const more = found.value.rows
        .filter((row) => fields[Number(row.field)] === field && !known.has(String(row.value)))
        .map((row) => ({ value: String(row.value), count: 1 }));
      return more.length > 0 ? { ...field, values: [...field.values, ...more] } : field;
    }),
  });
}
