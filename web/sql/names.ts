import { quoteName } from "../../src/contract/sql-text.ts";

/** The words that SQLite never takes as a bare name, and those that it would read as something else. */
const RESERVED = new Set(
  `add all alter and as autoincrement between case cast check collate commit constraint create cross current_date
  current_time current_timestamp default deferrable delete distinct drop else escape except exists false foreign from
  full group having in index indexed inner insert intersect into is isnull join left limit natural not nothing notnull
  null on or order outer primary raise references returning right select set table then to transaction true union unique
  update using values when where with`.split(/\s+/),
);

/** A name as a person would type it: quoted only when it has to be. */
export const sqlName = (name: string): string =>
  /^[a-z_]\w*$/i.test(name) && !RESERVED.has(name.toLowerCase()) ? name : quoteName(name);

export const sqlTable = (source: string, table: string): string => `${sqlName(source)}.${sqlName(table)}`;

export const selectAll = (source: string, table: string): string => `SELECT *\nFROM ${sqlTable(source, table)}`;
