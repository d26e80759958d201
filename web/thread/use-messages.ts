import { useChat } from "@ai-sdk/react";
import { useEffect } from "react";
import type { Message } from "../../src/contract/thread.ts";
import { refresh } from "../queries.ts";
import { turnTransport } from "./turn-transport.ts";

// Each update parses the partial program again, so a fast model must not set the pace.
const PAINT_MS = 80;
const RECONNECT_MS = 1_000;

/**
 * The stored messages, followed by the running turn's as it streams. A new ask, a reload and a second tab all take
 * this one road, and when the turn ends its stored message takes over under the same id.
 */
export function useMessages(stored: Message[], running: string | null): Message[] {
  const { messages, resumeStream, stop } = useChat<Message>({
    transport: turnTransport,
    experimental_throttle: PAINT_MS,
  });

  useEffect(() => {
    if (!running) return;
    let following = true;
    void (async () => {
      // A stream also ends when the connection breaks. Only the server can say that the turn is over.
      while (following) {
        await resumeStream({ body: { requestId: running } });
        await refresh("threads");
        await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
      }
    })();
    return () => {
      following = false;
      void stop();
    };
  }, [running, resumeStream, stop]);

  if (!running) return stored;
  return [...stored, messages.find(({ id }) => id === running) ?? { id: running, role: "assistant", parts: [] }];
}
