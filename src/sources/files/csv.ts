import Papa from "papaparse";
import { counted, Unreadable } from "../../mirror/incoming.ts";
import type { OpenFile } from "../kind.ts";
import { type GridChunk, gridBatches } from "./grid.ts";
import { readText } from "./text.ts";

type Dialect = { delimiter: string; newline: "\n" | "\r"; skip: number; spaced?: boolean };

/** In the order that wins a tie: commas turn up inside values more often than tabs or semicolons do. */
const DELIMITERS = ["\t", ";", ",", "|"];
const ROW_CHARACTERS = 16 * 1024 * 1024;

export const openCsv: OpenFile = async (path, { encoding }) => {
  let head = "";
  for await (const { text } of readText(path, encoding)) {
    head += text;
    if (head.length > 30_000) break;
  }
  if (/^\s*<(!doctype|html|\?xml)/i.test(head)) {
    throw new Unreadable("bad_file", "it is a web page or XML, not a table.", "Export or download it again as CSV.");
  }
  const dialect = dialectOf(head, /\.(tsv|tab)$/i.test(path));
  const rows = () => readRows(path, encoding, dialect);
  return {
    members: [{ key: "", delimiter: dialect.delimiter, batches: (warn) => gridBatches(rows, true, warn) }],
  };
};

function dialectOf(head: string, tabbed: boolean): Dialect {
  // Splitting on "\n" serves "\r\n" too, and any mixture of the two.
  const newline = /^[^\n]*\r[^\n]/.test(head.replace(/"[^"]*"/g, "")) && !/\r\r\n/.test(head) ? "\r" : "\n";
  const declared = /^"?sep=(.)"?\r?\n?/i.exec(head);
  if (declared?.[1]) return { delimiter: declared[1], newline, skip: declared[0].length };

  const fits = (delimiter: string) => ({ delimiter, ...fitOf(head, delimiter, newline) });
  const [best] = DELIMITERS.map(fits).sort((a, b) => b.rows - a.rows || b.width - a.width);
  if (tabbed && (head.includes("\t") || !best?.first)) return { delimiter: "\t", newline, skip: 0 };
  if (!best?.rows) return { delimiter: ",", newline, skip: 0 };
  return { delimiter: best.delimiter, newline, skip: 0, spaced: best.spaced };
}

/** The commonest width that a delimiter gives the first rows, how many have it, and whether the very first does. */
function fitOf(head: string, delimiter: string, newline: Dialect["newline"]) {
  const { data } = Papa.parse<string[]>(head, { delimiter, newline, preview: 100, skipEmptyLines: "greedy" });
  const widths = data.map((row) => row.length);
  const count = (width: number): number => widths.filter((other) => other === width).length;
  const [width = 1] = [...new Set(widths)].filter((it) => it > 1).sort((a, b) => count(b) - count(a) || b - a);
  const from = widths.findIndex((it) => it > 1);
  // In a file of one column, a stray semicolon is part of a value.
  const stray = from < 0 || (from > 0 && count(width) < Math.max(2, (widths.length - from) / 2));
  const later = data.flatMap((row) => row.slice(1));
  const spaced = later.filter((cell) => cell.startsWith(" ")).length > later.length * 0.7;
  return { width, rows: stray ? 0 : count(width), first: from === 0, spaced };
}

/** Drops the spaces before each value, since the parser sees a quote only at a value's very start. */
function unspaced(text: string, { delimiter, newline }: Dialect): string {
  return text.replace(new RegExp(`(^|[${delimiter}${newline}]) *((?:"[^"]*(?:"|$))*)`, "g"), "$1$2");
}

async function* readRows(path: string, encoding: string | undefined, dialect: Dialect): AsyncGenerator<GridChunk> {
  const parser = new Papa.Parser({ delimiter: dialect.delimiter, newline: dialect.newline });
  let skip = dialect.skip;
  let first = skip > 0 ? 2 : 1;
  let rest = "";

  function parse(fraction: number, more: boolean): GridChunk {
    if (dialect.spaced) rest = unspaced(rest, dialect);
    const { data: rows, errors, meta }: Papa.ParseResult<string[]> = parser.parse(rest, 0, more);
    // An error past the last whole row is only the cut between two chunks.
    const broken = errors.find(({ row = 0 }) => row < rows.length);
    if (broken) throw brokenQuote(first + (broken.row ?? 0), broken.code === "MissingQuotes");
    rest = rest.slice(meta.cursor);
    for (const row of rows) {
      const last = row[row.length - 1];
      if (last?.endsWith("\r")) row[row.length - 1] = last.slice(0, last.endsWith("\r\r") ? -2 : -1);
    }
    first += rows.length;
    return { rows, first: first - rows.length, fraction };
  }

  for await (const { text, fraction } of readText(path, encoding)) {
    rest += text.slice(skip);
    skip = 0;
    yield parse(fraction, true);
    if (rest.length > ROW_CHARACTERS) {
      const message = `row ${first} is longer than the limit of ${counted(ROW_CHARACTERS, "character")}.`;
      throw new Unreadable("too_large", message, "Look there for a quote that is never closed.");
    }
  }
  // The parser allows spaces after a closing quote only when a line end follows.
  const unended = rest !== "";
  if (unended) rest += dialect.newline;
  yield { ...parse(1, false), unended };
}

const brokenQuote = (row: number, unclosed: boolean): Unreadable =>
  new Unreadable(
    "bad_file",
    unclosed ? `a quote opens in row ${row} and is never closed.` : `a quoted value in row ${row} has a stray quote.`,
    'Mend that row, or export the file again. A quote inside a quoted value is written twice: "6"" nail".',
  );
