import { distance } from "fastest-levenshtein";

const plain = (name: string): string =>
  name
    .slice(0, 100)
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/** The candidate that a mistyped or guessed name most likely meant, if any is close. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = plain(name);
  let best: string | undefined;
  let bestScore = 0.5;
  for (const candidate of candidates) {
    const known = plain(candidate);
    const overlaps = Math.min(known.length, wanted.length) > 3 && (known.includes(wanted) || wanted.includes(known));
    const edits = distance(wanted, known) / Math.max(wanted.length, known.length, 1);
    const score = overlaps ? Math.min(edits, 0.4 + edits / 20) : edits;
    if (score < bestScore) [best, bestScore] = [candidate, score];
  }
  return best;
}

/** A hint that names the nearest candidate and lists the first few. */
export function choicesHint(name: string, candidates: readonly string[], noun: string): string {
  if (candidates.length === 0) return `There are no ${noun}.`;
  const near = nearest(name, candidates);
  const list = candidates.slice(0, 30).join(", ") + (candidates.length > 30 ? ", …" : "");
  return `${near ? `Did you mean "${near}"? ` : ""}The ${noun} are: ${list}.`;
}
