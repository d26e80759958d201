import type { Warning } from "../../contract/problem.ts";
import { type Cell, counted, Unreadable } from "../../mirror/incoming.ts";
import type { Member, OpenedFile, OpenFile } from "../kind.ts";
import { type GridChunk, gridBatches } from "./grid.ts";
import { filled } from "./header.ts";
import { type NumberStyle, numberCell, readStyles } from "./xlsx-numbers.ts";
import { damaged, openPackage, type Package, type XmlEvents } from "./xlsx-package.ts";
import { readStrings, type SharedStrings, unescaped } from "./xlsx-strings.ts";

type Workbook = { book: Package; strings: SharedStrings; styles: NumberStyle[]; from1904: boolean };
type Sheet = { name: string; part: string };

const ROWS_PER_CHUNK = 500;

export const openXlsx: OpenFile = async (path, _, limits) => {
  let book: Package | undefined;
  try {
    book = await openPackage(path, limits.fileBytes);
    return await openWorkbook(book);
  } catch (error) {
    book?.close();
    throw damaged(error);
  }
};

async function openWorkbook(book: Package): Promise<OpenedFile> {
  const main = (await book.relations("")).find(({ type }) => type === "officeDocument")?.target ?? "xl/workbook.xml";
  const related = await book.relations(main);
  const partOf = (type: string) => related.find((it) => it.type === type)?.target;
  const sheets: Sheet[] = [];
  let from1904 = false;
  await book.read(main, {
    open(name, attributes) {
      if (name === "workbookPr") from1904 ||= ["1", "true"].includes(attributes.date1904 ?? "");
      const id = Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1];
      const part = related.find((it) => it.id === id && it.type === "worksheet")?.target;
      if (name === "sheet" && part) sheets.push({ name: attributes.name ?? "", part });
    },
  });
  const stylesPart = partOf("styles");
  const styles = stylesPart ? await readStyles(book, stylesPart) : [];
  const workbook = { book, styles, from1904, strings: await readStrings(book, partOf("sharedStrings")) };

  const used: (Sheet & { wide: boolean })[] = [];
  for (const sheet of sheets) {
    const width = await widthOf(workbook, sheet);
    if (width > 0) used.push({ ...sheet, wide: width > 1 });
  }
  // A sheet of notes does not take the file's name away from the one table beside it.
  const wide = used.filter((sheet) => sheet.wide);
  const [only] = used.length === 1 ? used : wide.length === 1 ? wide : [];
  if (used.length === 0) throw new Unreadable("bad_file", "it is empty.", "Check that it is the right workbook.");
  const members = used.map(
    (sheet): Member => ({
      key: sheet.name,
      label: sheet === only ? undefined : sheet.name,
      batches: (warn) => gridBatches((tell) => readSheet(workbook, sheet, tell), false, warn),
    }),
  );
  const close = (): void => {
    workbook.strings.close();
    book.close();
  };
  return { members, close };
}

/** The most cells in one of the first rows. Zero for an empty sheet. */
async function widthOf(workbook: Workbook, sheet: Sheet): Promise<number> {
  for await (const { rows } of readSheet(workbook, sheet, () => {})) {
    const width = Math.max(0, ...rows.map((row) => filled(row).length));
    if (width > 0) return width;
  }
  return 0;
}

async function* readSheet(workbook: Workbook, sheet: Sheet, warn: (it: Warning) => void): AsyncGenerator<GridChunk> {
  const rows: Cell[][] = [];
  let row: Cell[] = [];
  let cell: Record<string, string | undefined> = {};
  let [rowNumber, column, uncalculated, first] = [0, -1, 0, 1];
  let [text, inText, inPhonetic, formula] = ["", false, false, false];

  const events: XmlEvents = {
    open(name, attributes) {
      if (name === "c") {
        [cell, text, formula] = [attributes, "", false];
        column = attributes.r ? columnOf(attributes.r) : column + 1;
      } else if (name === "v" || name === "t") inText = true;
      else if (name === "f") formula = true;
      else if (name === "rPh") inPhonetic = true;
      else if (name === "row") {
        const next = Number(attributes.r ?? rowNumber + 1);
        // One empty row stands for a gap of any height.
        if (next > rowNumber + 1) rows.push([]);
        [row, rowNumber, column] = [[], next, -1];
      }
    },
    text(more) {
      if (inText && !inPhonetic) text += more;
    },
    close(name) {
      inText = false;
      if (name === "c" && text !== "") row[column] = cellOf(workbook, cell, text);
      else if (name === "c" && formula && cell.t !== "str") uncalculated++;
      else if (name === "rPh") inPhonetic = false;
      else if (name === "row") rows.push(row);
    },
  };

  try {
    for await (const fraction of workbook.book.stream(sheet.part, events)) {
      if (rows.length < ROWS_PER_CHUNK && fraction < 1) continue;
      const chunk = { rows: rows.splice(0), first, fraction };
      first += chunk.rows.length;
      yield chunk;
    }
  } catch (error) {
    throw damaged(error);
  }
  if (uncalculated === 0) return;
  const message = `No saved result for ${counted(uncalculated, "formula")}. Open the workbook and save it to fill them in.`;
  warn({ code: "uncalculated", message });
}

function cellOf(
  { strings, styles, from1904 }: Workbook,
  { t = "n", s }: Record<string, string | undefined>,
  text: string,
): Cell {
  if (t === "n") return numberCell(text, styles[Number(s ?? 0)], from1904);
  if (t === "b") return text === "1" || text === "true";
  if (t === "d") return text.replace(/T00:00:00(\.0+)?Z?$/, "");
  const found = t === "s" ? strings.at(Number(text)) : unescaped(text);
  if (found === undefined) throw new Error("a cell refers to text that is missing");
  return found || null;
}

/** `AB12` is in column 27. */
function columnOf(reference: string): number {
  const letters = /^[A-Z]{1,3}(?=\d)/.exec(reference)?.[0];
  if (!letters) throw new Error(`${reference.slice(0, 20)} is not a cell`);
  let column = 0;
  for (const letter of letters) column = column * 26 + letter.charCodeAt(0) - 64;
  return column - 1;
}
