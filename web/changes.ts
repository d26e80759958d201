import type { Output } from "../src/contract/api.ts";
import { call } from "./api.ts";

export type Change = Output<"changes">["changes"][number];

// Polled, not streamed: a browser allows six connections to an origin, so a seventh tab would hang behind streams.
const POLL_MS = 700;
const listeners = new Set<(changes: Change[]) => void>();
let cursor: number | undefined;
let polling = false;

async function poll(): Promise<void> {
  polling = true;
  while (listeners.size > 0) {
    const news =
      document.hidden && cursor !== undefined
        ? undefined
        : await call("changes", { after: cursor }).catch(() => undefined);
    cursor = news?.cursor ?? cursor;
    if (news?.changes.length) for (const listener of listeners) listener(news.changes);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  polling = false;
}

/** Hears what any process changes in the home. A key of "" means everything under the topic. */
export function onChanges(listener: (changes: Change[]) => void): () => void {
  listeners.add(listener);
  if (!polling) void poll();
  return () => void listeners.delete(listener);
}
