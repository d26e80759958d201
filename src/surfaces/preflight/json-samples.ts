import type { ReadResult } from "../../contract/read.ts";
import type { Source } from "../../contract/source.ts";
import { quoteName, tableName } from "../../contract/sql-text.ts";
import type { Served } from "../../lang/trace/query-shape.ts";
import type { Read } from "./queries.ts";

const ROWS_SCANNED = 20_000;
const MOST_SAMPLES = 300;

/**
 * Adds, for each JSON column, stored values that between them hold every key. An empty or narrow result then neither
 * hides an invented field nor makes a rare one look invented.
 */
export async function withJsonSamples(result: ReadResult, sources: Source[], read: Read): Promise<Served> {
  const stored = result.sources.flatMap(({ source, table }) => {
    const columns =
      sources.find(({ slug }) => slug === source)?.tables.find(({ name }) => name === table)?.columns ?? [];
    return columns.filter(({ type }) => type === "json").map(({ name }) => ({ name, table: tableName(source, table) }));
  });

  const samples: Record<string, unknown[]> = {};
  for (const column of result.columns.filter(({ type }) => type === "json")) {
    const sameName = stored.filter(({ name }) => name === column.name);
    for (const { name, table } of sameName.length > 0 ? sameName : stored.slice(0, result.rows.length > 0 ? 0 : 4)) {
      const values = `SELECT ${quoteName(name)} AS v FROM ${table} WHERE json_valid(${quoteName(name)}) LIMIT ${ROWS_SCANNED}`;
      const sql = `SELECT DISTINCT min(t.v) AS v FROM (${values}) t, json_tree(t.v) j WHERE typeof(j.key) = 'text' GROUP BY j.key, j.type, rtrim(j.path, '[]0123456789')`;
      const found = await read({ handle: "sql", args: { sql, limit: MOST_SAMPLES } });
      samples[column.name] = [
        ...(samples[column.name] ?? []),
        ...(found.ok ? found.value.rows.map(({ v }) => (typeof v === "string" ? JSON.parse(v) : v)) : []),
      ];
    }
  }
  return { ...result, samples };
}
