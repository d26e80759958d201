import type { ReadResult } from "../../../src/contract/read.ts";
import type { Query } from "../runtime/frame.ts";
import { type Origin, refsOf } from "./origin.ts";

/** One field that went into a value. With no `field`, it is the rows themselves; with no `rows`, a fact of the result. */
export type Use = { field?: string; column?: string; rows?: number[]; chooses: boolean };

/** What one query gave to a value. `rows` are those that can be shown one by one. */
export type Basis = { query: string; result: ReadResult; uses: Use[]; rows: number[] };

const MOST_SHOWN_ROWS = 3;

/** Sets an origin against the results that it points into, with one entry for each query. */
export function basesOf(origin: Origin, queries: Query[]): Basis[] {
  const refs = refsOf(origin);
  return [...new Set(refs.map(({ query }) => query))].flatMap((query) => {
    const state = queries.find(({ name }) => name === query)?.state;
    if (state?.status !== "ready") return [];
    const { result } = state;

    const found = new Map<string, Omit<Use, "rows"> & { rows?: Set<number> }>();
    for (const { path, chooses = false } of refs.filter((ref) => ref.query === query)) {
      const [part, row = null, ...steps] = path;
      const inRows = part === "rows";
      const field = (inRows ? steps : path).map((step) => step ?? "*").join(".") || undefined;
      // A share takes one row and all rows of the same field, and those are two uses.
      const key = JSON.stringify([inRows, field, chooses, row === null]);
      const use = found.get(key) ?? {
        field,
        chooses,
        ...(inRows && { column: steps[0]?.toString(), rows: new Set() }),
      };
      if (row === null && !found.has(key)) for (const index of result.rows.keys()) use.rows?.add(index);
      else if (typeof row === "number" && row in result.rows) use.rows?.add(row);
      found.set(key, use);
    }

    const uses = [...found.values()].map((use) => ({ ...use, rows: use.rows && [...use.rows] }));
    const given = uses.flatMap(({ rows, chooses }) => (rows?.length && !chooses ? [rows] : []));
    const fewest = Math.min(...given.map(({ length }) => length));
    const rows = [...new Set(given.filter(({ length }) => length === fewest).flat())];
    return { query, result, uses, rows: rows.length <= MOST_SHOWN_ROWS ? rows : [] };
  });
}
