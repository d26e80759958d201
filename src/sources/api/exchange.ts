import type { Outcome } from "../../contract/outcome.ts";

export type HttpRequest = {
  method: string;
  url: URL;
  headers?: Record<string, string>;
  body?: string;
};

/** `url` is where the redirects ended, without any credential. A write's reply is `cut` when only its head came. */
export type HttpReply = { status: number; headers: Headers; url: URL; bytes: Uint8Array; cut?: boolean };

export type SendOptions = {
  signal?: AbortSignal;
  /** Defaults to the limit for one page. */
  maxBytes?: number;
  /** A sync waits out rate limits and outages for longer than a reader would. */
  patient?: boolean;
};

/**
 * Sends a request that only reads, so it may be repeated. A refused credential, a rate limit that outlasts the wait
 * and an unreachable server are failures; any other status is a reply.
 */
export type SendRead = (request: HttpRequest, options?: SendOptions) => Promise<Outcome<HttpReply>>;

/** Puts one source's credential on requests. The client gives it only those for the source's own origin. */
export type Authenticator = {
  /** Changes `url` or `headers`, after renewing a token that is about to expire. Gives the secret that it used, if any. */
  sign(url: URL, headers: Headers, signal?: AbortSignal): Promise<Outcome<string | undefined>>;
  /** The source refused `used`. True when there is now another credential, worth one more try. */
  renew(used: string | undefined, signal?: AbortSignal): Promise<Outcome<boolean>>;
  /** Blanks every secret that it has held, in any encoding in which it was sent. */
  redact(text: string): string;
};
