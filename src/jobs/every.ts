import { messageOf } from "../contract/outcome.ts";

/**
 * Repeats background work until the returned function is called. A round that fails, as on a full disk or a locked
 * database, is reported once and tried again at the next: it must not end the process.
 */
export function every(ms: number, work: () => void): () => void {
  let reported: string | undefined;
  const timer = setInterval(() => {
    try {
      work();
      reported = undefined;
    } catch (error) {
      if (messageOf(error) !== reported)
        console.error(`Background work failed, and will be tried again: ${messageOf(error)}`);
      reported = messageOf(error);
    }
  }, ms).unref();
  return () => clearInterval(timer);
}
