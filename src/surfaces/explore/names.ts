import { distance } from "fastest-levenshtein";
import { fold } from "../../mirror/search/terms.ts";

export const wordSet = (words: string): Set<string> => new Set(words.split(/\s+/));

const SHORT_FORMS = new Map(
  Object.entries({
    qty: "quantity",
    amt: "amount",
    avg: "average",
    dept: "department",
    dest: "destination",
    desc: "description",
    num: "number",
    pct: "percent",
    percentage: "percent",
    temp: "temperature",
    txn: "transaction",
    people: "person",
    children: "child",
    geese: "goose",
    women: "woman",
    men: "man",
  }),
);

/** Letters and digits only, without case or accents: "Take-off run" and "takeoff run" have one key. */
export const keyOf = (text: string): string => fold(text).replace(/[^\p{L}\p{N}\p{M}]/gu, "");

/** What a word's singular and plural share. It need not be a word itself. */
export function stem(key: string): string {
  const single = key.length > 3 ? key.replace(/ies$/, "y").replace(/(?<=ss|us|x|ch|sh)es$|(?<![su])s$/, "") : key;
  return (SHORT_FORMS.get(single) ?? single).replace(/(?<=...)ie$/, "y").replace(/(?<=..(?:us|ch))e$/, "");
}

/** What "assigned" and "assignee", or "rated" and "rating", share. */
export const root = (word: string): string =>
  word.replace(/(?<=.{3})(?:i[sz]ed|ing|ed|ee|ion|e|y)$/, "").replace(/(?<=..)(.)\1$/, "$1");

/** A slip of one letter, two swapped, or two slips in a long word. Short words and codes must be exact. */
export function isTypoOf(typed: string, known: string): boolean {
  if (Math.min(typed.length, known.length) < 4 || Math.max(typed.length, known.length) < 5) return false;
  if (typed[0] !== known[0] || Math.abs(typed.length - known.length) > 2 || /\d/.test(typed + known)) return false;
  const edits = distance(typed, known);
  const swapped = edits === 2 && [...typed].sort().join() === [...known].sort().join();
  return swapped || edits <= (Math.min(typed.length, known.length) >= 9 ? 2 : 1);
}

const splitName = (name: string): string[] =>
  name
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .split(/[\s_.]+/)
    .filter(Boolean);

const JOINERS = wordSet("of in at on is has the a per by to");

/** The stems that a table's or column's name is made of. */
export function nameWords(name: string): string[] {
  const words = splitName(name.replace(/[^\p{L}\p{N}\p{M}]/gu, " ")).map((word) => stem(keyOf(word)));
  const telling = words.filter((word) => !JOINERS.has(word));
  return telling.length > 0 ? telling : words;
}

/** A name as it reads inside a sentence: `unit_price` and "Unit Price $" are both "unit price". */
export function spoken(name: string): string {
  const words = splitName(name.replace(/\s*\(?[$€£]\)?$/, ""));
  return words.map((word) => (/^\p{Lu}\p{Ll}+$/u.test(word) ? word.toLowerCase() : word)).join(" ") || name;
}

export const capital = (text: string): string => text.replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());
