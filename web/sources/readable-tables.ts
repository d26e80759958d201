import type { Source, Table } from "../../src/contract/source.ts";

export type ReadableTable = Table & { source: string /** `source.table` */; id: string };

/** Leaves out tables whose first import failed: they cannot be read, and must not pass for empty. */
export const readableTables = (sources: Source[]): ReadableTable[] =>
  sources.flatMap(({ slug, tables }) =>
    tables.filter(({ asOf }) => asOf).map((table) => ({ ...table, source: slug, id: `${slug}.${table.name}` })),
  );
