import {
  type ChatRequestOptions,
  type ChatTransport,
  parseJsonEventStream,
  type UIMessageChunk,
  uiMessageChunkSchema,
} from "ai";
import type { Message } from "../../src/contract/thread.ts";
import { ApiError, post } from "../api.ts";

/** The turn to follow travels as `body.requestId`. */
async function follow({ body, abortSignal }: ChatRequestOptions & { abortSignal?: AbortSignal }) {
  const response = await post("turns.stream", body as { requestId: string }, abortSignal);
  if (!response.ok || !response.body) throw new ApiError((await response.json()).error);
  return parseJsonEventStream({ stream: response.body, schema: uiMessageChunkSchema }).pipeThrough(
    new TransformStream<{ success: true; value: UIMessageChunk } | { success: false; error: Error }, UIMessageChunk>({
      transform: (parsed, out) => (parsed.success ? out.enqueue(parsed.value) : out.error(parsed.error)),
    }),
  );
}

/** The server owns a turn from `turns.start` on, so the page only ever listens, and always from the first chunk. */
export const turnTransport: ChatTransport<Message> = {
  resumeStreamIsReplay: true,
  sendMessages: follow,
  reconnectToStream: follow,
};
