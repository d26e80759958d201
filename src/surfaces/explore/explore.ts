import type { Outline, OutlineChoices } from "../../contract/explore.ts";
import { fail, type Outcome, ok } from "../../contract/outcome.ts";
import type { ReadResult, SqlArgs } from "../../contract/read.ts";
import type { Source } from "../../contract/source.ts";
import { quoteName, tableName } from "../../contract/sql-text.ts";

/** Only what the caller may read. `sql` goes through the read gate. */
export type ExploreHost = { sources: Source[]; sql(args: SqlArgs): Promise<Outcome<ReadResult>> };
export type Exploration = { title: string; lang: string; outline: Outline; ignored: string[]; choices: OutlineChoices };
export type Explorer = {
  explore(host: ExploreHost, request: { words?: string; outline?: Outline }): Promise<Outcome<Exploration>>;
  suggest(host: ExploreHost): Promise<string[]>;
};

export function createExplorer(): Explorer {
  const tablesOf = (host: ExploreHost) =>
    host.sources.flatMap(({ slug, tables }) => tables.map((table) => ({ slug, table })));
  return {
    async explore(host, { words = "", outline }) {
      const typed = words.split(/\s+/).filter(Boolean);
      const found = tablesOf(host).find(({ slug, table }) =>
        outline ? slug === outline.source && table.name === outline.table : typed.includes(table.name),
      );
      if (!found) return fail("not_found", "No table has that name.", "Name a connected table.");
      const { slug, table } = found;
      const sql = `SELECT ${table.columns.map(({ name }, i) => `${quoteName(name)} AS c${i}`).join(", ")} FROM ${tableName(slug, table.name)}`;
      const columns = table.columns.map(({ name }, i) => `Col(${JSON.stringify(name)}, data.rows.c${i})`);
      return ok({
        title: table.name,
        lang: `root = Table([${columns.join(", ")}])\ndata = Query("sql", {sql: ${JSON.stringify(sql)}}, {rows: []})`,
        outline: { source: slug, table: table.name, filters: [] },
        ignored: typed.filter((word) => word !== table.name),
        choices: { measures: [], groups: [], times: [], values: {} },
      });
    },
    suggest: async (host) =>
      tablesOf(host)
        .map(({ table }) => table.name)
        .slice(0, 6),
  };
}
