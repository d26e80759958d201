import { statSync } from "node:fs";
import { posix } from "node:path";
import { SaxesParser } from "saxes";
import { type Entry, openPromise } from "yauzl";
import { describeBytes } from "../../contract/bytes.ts";
import { messageOf } from "../../contract/outcome.ts";
import { Unreadable } from "../../mirror/incoming.ts";

type Attributes = Record<string, string | undefined>;
/** Element names come without their namespace prefix. */
export type XmlEvents = {
  open(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
};

/** The XML parts of a workbook's zip file. */
export type Package = {
  /** Streams a part through `events`, and yields the fraction read after each piece. */
  stream(part: string, events: XmlEvents): AsyncGenerator<number>;
  read(part: string, events: XmlEvents): Promise<void>;
  /** The parts that a part refers to. The package itself is "". */
  relations(part: string): Promise<{ id: string; type: string; target: string }[]>;
  close(): void;
};

export function damaged(error: unknown): unknown {
  if (error instanceof Unreadable || (error instanceof Error && "syscall" in error)) return error;
  return new Unreadable(
    "bad_file",
    `it is not a whole XLSX workbook (${messageOf(error).split(/\.\s|\.$/)[0]}).`,
    "Open it in a spreadsheet program and save it as .xlsx, without a password.",
  );
}

export async function openPackage(path: string, maxBytes: number): Promise<Package> {
  if (statSync(path).size === 0) throw new Unreadable("bad_file", "it is empty.", "Export it again.");
  const zip = await openPromise(path, { autoClose: false });
  const entries = new Map<string, Entry>();
  try {
    for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
  } catch (error) {
    zip.close();
    throw error;
  }

  async function* stream(part: string, events: XmlEvents): AsyncGenerator<number> {
    const entry = entries.get(part.toLowerCase());
    if (!entry) throw new Error(`${part} is missing`);
    if (entry.uncompressedSize > maxBytes) {
      const message = `unpacked, it is larger than the limit of ${describeBytes(maxBytes)}.`;
      throw new Unreadable("too_large", message, "Save it as CSV, or raise the fileBytes limit in Settings.");
    }
    const local = (name: string): string => name.slice(name.indexOf(":") + 1);
    const parser = new SaxesParser({ xmlns: false, position: false });
    parser.on("opentag", (tag) => events.open(local(tag.name), tag.attributes));
    parser.on("closetag", (tag) => events.close?.(local(tag.name)));
    parser.on("text", (text) => events.text?.(text));
    parser.on("cdata", (text) => events.text?.(text));

    const decoder = new TextDecoder("utf-8", { fatal: true });
    let read = 0;
    for await (const bytes of await zip.openReadStreamPromise(entry)) {
      parser.write(decoder.decode(bytes, { stream: true }));
      read += bytes.length;
      yield read / entry.uncompressedSize;
    }
    parser.close();
  }

  async function read(part: string, events: XmlEvents): Promise<void> {
    for await (const _ of stream(part, events));
  }

  return {
    stream,
    read,
    async relations(part) {
      const { dir, base } = posix.parse(part);
      const found: Awaited<ReturnType<Package["relations"]>> = [];
      await read(posix.join(dir, "_rels", `${base}.rels`), {
        open(name, { Id = "", Type = "", Target = "" }) {
          const target = posix.resolve("/", dir, Target).slice(1);
          if (name === "Relationship") found.push({ id: Id, type: posix.basename(Type), target });
        },
      });
      return found;
    },
    close: () => zip.close(),
  };
}
