import { open } from "node:fs/promises";
import { quoted, Unreadable } from "../../mirror/incoming.ts";

export type TextChunk = { text: string; fraction: number };

const CHUNK_BYTES = 64 * 1024;

/** A file's text in pieces, without its byte-order mark. Bytes that do not fit the encoding are refused. */
export async function* readText(path: string, encoding = "utf-8"): AsyncGenerator<TextChunk> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    for (let offset = 0, length = -1; length !== 0; offset += length) {
      length = (await file.read(buffer, 0, CHUNK_BYTES, offset)).bytesRead;
      const text = decode(decoder, buffer.subarray(0, length), offset === 0, length > 0);
      if (text) yield { text, fraction: Math.min(1, (offset + length) / size) };
    }
  } finally {
    await file.close();
  }
}

/** The same, for bytes that are all at hand. */
export function decodeText(bytes: Uint8Array, encoding = "utf-8"): string {
  if (isEncoding(encoding)) return decode(new TextDecoder(encoding, { fatal: true }), bytes, true, false);
  const hint = "Give one such as utf-8, utf-16le or windows-1252 (--encoding).";
  throw new Unreadable("bad_encoding", `${quoted(encoding)} is not an encoding.`, hint);
}

export function isEncoding(label: string): boolean {
  try {
    return Boolean(new TextDecoder(label));
  } catch {
    return false;
  }
}

function decode(decoder: TextDecoder, bytes: Uint8Array, first: boolean, stream: boolean): string {
  const head = first ? Buffer.from(bytes.subarray(0, 4)) : undefined;
  let text: string;
  try {
    text = decoder.decode(bytes, { stream });
  } catch {
    throw notText(decoder.encoding, head);
  }
  // UTF-16 and binary files can be valid UTF-8, but text is never this full of zeros.
  const start = first ? text.slice(0, CHUNK_BYTES) : "";
  if (start.split("\0").length > 2 + start.length / 10) throw notText(decoder.encoding, head);
  return text;
}

function notText(encoding: string, head: Buffer | undefined): Unreadable {
  const start = head?.toString("latin1", 0, 4) ?? "";
  if (start === "PK\x03\x04" || start === "\xd0\xcf\x11\xe0" || start === "%PDF" || start.startsWith("\x1f\x8b")) {
    const hint = "If it is a workbook, save it as .xlsx. If it is an archive, unpack it.";
    return new Unreadable("bad_file", "it is a workbook, an archive or a document, not text.", hint);
  }
  const utf16 = start.startsWith("\xff\xfe") || start[1] === "\0" ? "utf-16le" : "utf-16be";
  const likely = /^(\xff\xfe|\xfe\xff)/.test(start) || start.includes("\0") ? utf16 : "windows-1252";
  const name = encoding.toUpperCase();
  if (encoding !== "utf-8") {
    return new Unreadable(
      "bad_encoding",
      `it is not ${name} text.`,
      "Give another encoding (--encoding), or save it as UTF-8.",
    );
  }
  return new Unreadable(
    "bad_encoding",
    `it is not UTF-8 text. Its encoding is probably ${likely}.`,
    `Connect it again with the encoding that it was saved in (--encoding ${likely}), or save it as UTF-8.`,
  );
}
