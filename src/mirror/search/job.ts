import type { Outcome } from "../../contract/outcome.ts";
import type { Row } from "../../contract/read.ts";
import type { Phrase } from "./terms.ts";

/** Versions and columns are not passed along: they are read from the mirror, in one snapshot with its rows. */
export type IndexedSource = { slug: string; mirrorPath: string; tables: string[] };

/** What one search process is asked to do. With no query it only brings the indexes up to date. */
export type Job = { sources: IndexedSource[]; query?: { phrases: Phrase[]; limit: number } };

export type Hit = { source: string; table: string; column: string; snippet: string; row: Row };
export type Found = { hits: Hit[]; total: number; tables: { source: string; table: string }[] };
export type Reply = Outcome<Found>;
