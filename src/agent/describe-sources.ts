import type { Column, Source, Table } from "../contract/source.ts";
import { quoteName } from "../contract/sql-text.ts";

/** About 600 tokens, however much is connected. */
const PROMPT_BUDGET = 2_400;

/** A column as it would stand in SQL, with its type. Line breaks go, so that a name cannot pose as a heading. */
export function describeColumn({ name, type, format }: Column): string {
  const shown = /^[A-Za-z_]\w*$/.test(name) ? name : quoteName(name).replaceAll("\n", "\\n");
  return `${shown} ${type}${format ? ` (${format})` : ""}`;
}

function describeTable(slug: string, { name, rows, state, complete }: Table): string {
  const notes = [`${rows} rows`, state !== "cached" && state !== "live" && state, !complete && "incomplete"];
  return `${slug}.${name} (${notes.filter(Boolean).join(", ")})`;
}

/** Tables with their columns while the budget lasts, then tables alone, then only how many there are. */
export function describeSources(sources: Source[], budget = PROMPT_BUDGET): string {
  const tables = sources.flatMap(({ slug, tables }) =>
    tables.map((table) => ({ line: describeTable(slug, table), table })),
  );
  let left = budget - tables.reduce((sum, { line }) => sum + line.length + 1, 0);
  if (left < 0) {
    const counts = sources.map(({ slug, tables }) => `${slug} (${tables.length} tables)`).join(", ");
    return `${counts.slice(0, budget)}\nFind tables and their columns with ToolSearch.`;
  }
  const lines = tables.map(({ line, table }) => {
    const columns = `: ${table.columns.map(describeColumn).join(", ")}`;
    if (columns.length > left) return line;
    left -= columns.length;
    return line + columns;
  });
  const someBare = lines.some((line, i) => line === tables[i]?.line);
  return lines.join("\n") + (someBare ? "\nToolSearch gives the other tables' columns." : "");
}
