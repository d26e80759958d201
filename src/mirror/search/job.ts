import type { Outcome } from "../../contract/outcome.ts";
import type { Row } from "../../contract/read.ts";
import type { Column } from "../../contract/source.ts";
import type { Phrase } from "./terms.ts";

export type IndexedTable = { name: string; version: string; columns: Column[] };
export type IndexedSource = { slug: string; mirrorPath: string; tables: IndexedTable[] };

/** What one search process is asked to do. With no query it only brings the indexes up to date. */
export type Job = { sources: IndexedSource[]; query?: { phrases: Phrase[]; limit: number } };

export type Hit = { source: string; table: string; column: string; snippet: string; row: Row };
export type Found = { hits: Hit[]; total: number; tables: { source: string; table: string }[] };
export type Reply = Outcome<Found>;
