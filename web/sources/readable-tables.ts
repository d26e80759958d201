import type { Source, Table } from "../../src/contract/source.ts";

export type ReadableTable = Table & { source: string /** `source.table` */; id: string };

/** SQL, Explore and search see only mirrors. A table that was never loaded has none, and must not pass for empty. */
export const isMirrored = ({ asOf, inPlace }: Table): boolean => asOf !== null && !inPlace;

export const readableTables = (sources: Source[]): ReadableTable[] =>
  sources.flatMap(({ slug, tables }) =>
    tables.filter(isMirrored).map((table) => ({ ...table, source: slug, id: `${slug}.${table.name}` })),
  );

/** Mirrored tables first, in an order that a sync does not disturb. */
export const byName = (a: Table, b: Table): number =>
  Number(!!a.inPlace) - Number(!!b.inPlace) || a.name.localeCompare(b.name, undefined, { numeric: true });

/** There are no sources, or only remote ones of which nothing is mirrored. */
export const nothingHeld = (sources: Source[]): boolean =>
  sources.every(({ remote, tables }) => remote && !tables.some(isMirrored));
