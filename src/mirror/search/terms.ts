/** Scripts written without spaces, or with particles joined on. Each character is a term; a word is a phrase of them. */
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}ー";
const TERM = new RegExp(`[${UNSPACED}]\\p{M}*|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+`, "gu");
const ASCII = /^\p{ASCII}*$/u;

/** Letters whose stroke or ligature Unicode does not decompose. */
const PLAIN: Record<string, string> = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };

/** Text without case or accents. Marks that make another letter, as in Devanagari or kana, stay. */
export function fold(text: string): string {
  if (ASCII.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[ßæœøłđıς]/g, (letter) => PLAIN[letter] ?? letter)
    .normalize("NFC");
}

export const termsOf = (text: string): string[] => fold(text).match(TERM) ?? [];

/** The terms of a text with their places in it. */
export function placedTerms(text: string): { term: string; at: number }[] {
  return [...text.matchAll(TERM)].flatMap((found) => termsOf(found[0]).map((term) => ({ term, at: found.index })));
}

/** Text in which FTS5's `ascii` tokenizer finds exactly `termsOf(text)`. */
export const indexable = (text: string): string => (ASCII.test(text) ? text : termsOf(text).join(" "));

/** Terms that must stand together. With `prefix`, the last may be unfinished. */
export type Phrase = { terms: string[]; prefix: boolean };

export function phrasesOf(words: string): Phrase[] {
  return words
    .split(/\s+/)
    .map(termsOf)
    .filter((terms) => terms.length > 0)
    .map((terms, i, all) => ({ terms, prefix: i === all.length - 1 }));
}

/** Terms hold only letters, digits and marks, so nothing typed can become FTS syntax. */
export const matchExpression = (phrases: Phrase[]): string =>
  phrases.map(({ terms, prefix }) => `"${terms.join(" ")}"${prefix ? "*" : ""}`).join(" ");
