import type { Outcome } from "../contract/outcome.ts";
import type { ConnectRequest, Progress, Source, Table } from "../contract/source.ts";

export type OnProgress = (progress: Progress) => void;

/** The connected sources and their mirrors. */
export type Sources = {
  /** Every source, with its state projected. It reads no source and no content rows, so every read may call it. */
  list(): Source[];
  get(slug: string): Outcome<Source>;
  /** Imports at once. A failure leaves no new source behind, and an existing one as it was. */
  connect(request: ConnectRequest & { credit?: string }, onProgress?: OnProgress): Promise<Outcome<Source>>;
  /** Imports what changed, or with `full` everything. A table that failed keeps its rows and has a `problem`. */
  sync(slug: string, options: { only?: string; full?: boolean }, onProgress?: OnProgress): Promise<Outcome<Table[]>>;
  /** Imports the changed files of these sources, and resolves when done. Cheap when nothing changed. */
  freshen(slugs: readonly string[]): Promise<void>;
  /** Freshens every source as its files change, until `close`. */
  watch(): void;
  /** Removes the mirror and uploaded copies, never the person's own files. */
  disconnect(slug: string): Promise<Outcome<void>>;
  /** Keeps a dropped file until `connect` takes it, and gives its id. */
  saveUpload(name: string, body: ReadableStream<Uint8Array>): Promise<Outcome<string>>;
  close(): Promise<void>;
};
