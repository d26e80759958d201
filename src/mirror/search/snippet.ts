import { type Phrase, placedTerms } from "./terms.ts";

const BEFORE = 40;
const LENGTH = 160;

/** The cell that holds most of the phrases, and its text around the first of them. */
export function bestSnippet(
  cells: { column: string; text: string }[],
  phrases: Phrase[],
): { column: string; snippet: string } {
  const [best] = cells
    .map((cell) => ({ ...cell, places: placesOf(phrases, cell.text) }))
    .sort((a, b) => b.places.length - a.places.length || a.text.length - b.text.length);
  if (!best) return { column: "", snippet: "" };
  return { column: best.column, snippet: around(best.text, best.places.length ? Math.min(...best.places) : 0) };
}

function placesOf(phrases: Phrase[], text: string): number[] {
  const placed = placedTerms(text);
  return phrases.flatMap(({ terms, prefix }) => {
    const fits = (term: string, found: string | undefined, i: number) =>
      prefix && i === terms.length - 1 ? found?.startsWith(term) : found === term;
    return placed.find((_, start) => terms.every((term, i) => fits(term, placed[start + i]?.term, i)))?.at ?? [];
  });
}

function around(text: string, at: number): string {
  const start = Math.max(0, Math.min(at - BEFORE, text.length - LENGTH));
  const end = start + LENGTH;
  let piece = text.slice(start, end);
  // A cut drops the part of a word, or the half of a character, that it leaves behind.
  if (start > 0) piece = `…${piece.replace(/^\S{0,15}\s|^\p{Cs}/u, "")}`;
  if (end < text.length) piece = `${piece.replace(/\s\S{0,15}$|\p{Cs}$/u, "")}…`;
  return piece.replace(/\s+/g, " ").trim();
}
