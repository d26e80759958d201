import Database from "better-sqlite3";
import type { Package } from "./xlsx-package.ts";

export type SharedStrings = { at(index: number): string | undefined; close(): void };

const HELD_BYTES = 16 * 1024 * 1024;

/** Workbooks write characters that XML cannot hold as `_x000D_`. */
export const unescaped = (text: string): string =>
  text.replace(/_x([0-9A-F]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

/** A workbook's text, which its cells refer to by index. What does not fit in memory goes to a temporary database. */
export async function readStrings(book: Package, part: string | undefined): Promise<SharedStrings> {
  const held: string[] = [];
  const spill = new Database("");
  spill.exec("CREATE TABLE strings (text TEXT); BEGIN");
  const insert = spill.prepare("INSERT INTO strings VALUES (?)");
  const select = spill.prepare<[number], string>("SELECT text FROM strings WHERE rowid = ?").pluck();

  let [text, bytes, inText, inPhonetic] = ["", 0, false, false];
  const mark = (name: string, inside: boolean): void => {
    if (name === "t") inText = inside;
    if (name === "rPh") inPhonetic = inside;
  };
  if (part) {
    await book.read(part, {
      open: (name) => mark(name, true),
      text(more) {
        if (inText && !inPhonetic) text += more;
      },
      close(name) {
        mark(name, false);
        if (name !== "si") return;
        bytes += 64 + text.length;
        if (bytes < HELD_BYTES) held.push(unescaped(text));
        else insert.run(unescaped(text));
        text = "";
      },
    });
  }
  return { at: (index) => held[index] ?? select.get(index - held.length + 1), close: () => void spill.close() };
}
