import { createWriteStream } from "node:fs";
import type { IncomingMessage } from "node:http";
import { pipeline, type Readable } from "node:stream";
import { pipeline as piped } from "node:stream/promises";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import type { HttpReply, SendOptions } from "../exchange.ts";

export type Outgoing = { method: string; url: URL; headers: Headers; body?: Uint8Array };

export type TransferOptions = Pick<SendOptions, "signal" | "maxBytes"> & {
  /** Called once the whole request has been handed to the operating system. */
  onSent?(): void;
  /** A successful reply goes to this file, and `bytes` holds only its start. Only silence then counts as time. */
  saveTo?: string;
  /**
   * Makes this a write. It is called once a connection is open, and before the first byte, which is not sent if it
   * throws. The connection is new, since the server may have closed a kept one, and that would look like a lost reply.
   */
  dispatching?(): void;
};

export class TimedOut extends Error {}
export class TooLarge extends Error {}

const KEPT_OF_A_FILE = 64 * 1024;

/**
 * One request and its reply, with no redirect and no second try. Throws when the network fails. It uses `node:http`,
 * because `fetch` cannot say when a request has left.
 */
export async function transfer(
  { method, url, headers, body }: Outgoing,
  { signal, maxBytes, seconds, onSent, saveTo, dispatching }: TransferOptions & { maxBytes: number; seconds: number },
): Promise<Omit<HttpReply, "url">> {
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  signal?.throwIfAborted();
  const length = body && { "content-length": body.length };
  const agent = dispatching ? false : undefined;
  const sent = request(url, { method, headers: { ...Object.fromEntries(headers), ...length }, signal, agent });
  let head: Pick<HttpReply, "status" | "headers"> | undefined;
  let late = false;
  const timer = setTimeout(() => {
    late = true;
    sent.destroy();
  }, seconds * 1000);

  try {
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      sent.on("response", resolve).on("error", reject);
      sent.on("close", () => reject(new Error("the connection was closed")));
      if (!dispatching) return void sent.end(body, onSent);
      sent.on("socket", (socket) =>
        socket.once(url.protocol === "https:" ? "secureConnect" : "connect", () => {
          try {
            dispatching();
            sent.end(body, onSent);
          } catch (error) {
            reject(error);
          }
        }),
      );
    });
    const status = reply.statusCode ?? 0;
    head = { status, headers: new Headers() };
    for (const name in reply.headers) head.headers.set(name, String(reply.headers[name]));
    const file = status < 300 ? saveTo : undefined;
    const chunks: Buffer[] = [];
    let size = 0;
    const take = (chunk: Buffer): Buffer => {
      if (!file || size < KEPT_OF_A_FILE) chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) throw new TooLarge();
      return chunk;
    };

    // A reply with no content may still name a coding.
    const isEmpty = method === "HEAD" || status === 204 || status === 304 || reply.headers["content-length"] === "0";
    const content = isEmpty ? reply : unpacked(reply);
    if (file) {
      const counted = async function* () {
        for await (const chunk of content) {
          timer.refresh();
          yield take(chunk);
        }
      };
      await piped(counted, createWriteStream(file, { mode: 0o600 }));
    } else for await (const chunk of content) take(chunk);
    return { ...head, bytes: Buffer.concat(chunks) };
  } catch (error) {
    sent.destroy();
    // The status alone says much of what became of a write.
    if (head && dispatching) return { ...head, bytes: new Uint8Array(), cut: true };
    throw late ? new TimedOut() : error;
  } finally {
    clearTimeout(timer);
  }
}

function unpacked(reply: IncomingMessage): Readable {
  const coding = reply.headers["content-encoding"] ?? "";
  if (!/gzip|deflate|^br$/i.test(coding)) return reply;
  // An error in either stream reaches whoever reads the last.
  return pipeline(reply, /^br$/i.test(coding) ? createBrotliDecompress() : createUnzip(), () => {});
}
