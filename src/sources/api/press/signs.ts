import { closeSync, openSync, readSync } from "node:fs";

export type DocumentKind = "openapi" | "introspection" | "har" | "postman" | "asyncapi" | "discovery" | "swagger1";

/** A document is of a kind when it has all the members of one line. */
const SIGNS: [DocumentKind, ...string[]][] = [
  ["openapi", "openapi", "info"],
  ["openapi", "openapi", "paths"],
  ["openapi", "swagger", "info"],
  ["openapi", "swagger", "paths"],
  ["introspection", "__schema"],
  ["introspection", "data.__schema"],
  ["har", "log.entries", "log.version"],
  ["har", "log.entries", "log.creator"],
  ["postman", "info._postman_id"],
  ["postman", "info.schema", "item"],
  ["asyncapi", "asyncapi", "info"],
  ["discovery", "discoveryVersion"],
  ["swagger1", "swaggerVersion"],
];

export const kindOf = (has: (path: string) => boolean): DocumentKind | undefined =>
  SIGNS.find(([, ...paths]) => paths.every(has))?.[0];

/** The large members that can come before a description's signs, as they do when its keys are sorted. */
const LARGE = /^(components|definitions|info|parameters|paths|responses|tags|webhooks|log|x-.*)$/;
const CHUNK_BYTES = 64 * 1024;
const MOST_BYTES = 256 * 1024 * 1024;

/** Whether a JSON file describes an API. It parses nothing, and gives up on a data file after its first chunk. */
export function isDescriptionFile(path: string): boolean {
  const members = new Set<string>();
  let [depth, inString, escaped, text, outer] = [0, false, false, "", ""];
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const file = openSync(path, "r");
  try {
    for (let offset = 0; offset === 0 || (LARGE.test(outer) && offset < MOST_BYTES); offset += CHUNK_BYTES) {
      const length = readSync(file, buffer, 0, CHUNK_BYTES, offset);
      let ended = length === 0;
      for (let at = 0; at < length && !ended; at++) {
        const character = String.fromCharCode(buffer[at] ?? 0);
        // Without its zeros, the syntax of UTF-16 reads as ASCII, and the reader can then name the encoding.
        if (character === "\0") continue;
        if (escaped) escaped = false;
        else if (inString) {
          if (character === "\\") escaped = true;
          else if (character === '"') inString = false;
          else if (depth < 3 && text.length < 20) text += character;
        } else if (character === '"') {
          inString = true;
          text = "";
        } else if (character === ":" && depth < 3) {
          if (depth === 1) outer = text;
          if (members.size < 100_000) members.add(depth === 1 ? text : `${outer}.${text}`);
        } else if (character === "{" || character === "[") depth++;
        else if (character === "}" || character === "]") ended = --depth === 0;
      }
      if (kindOf((member) => members.has(member))) return true;
      if (ended) break;
    }
    return false;
  } finally {
    closeSync(file);
  }
}
