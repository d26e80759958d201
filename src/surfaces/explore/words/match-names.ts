import { isTypoOf, keyOf, nameWords, root, stem, wordSet } from "../names.ts";
import { FILLER, GRAINS, KEYWORDS, SYNONYMS } from "./lexicon.ts";
import type { Token } from "./tokens.ts";

export type Name = { key: string; words: string[] };

/** Beside these, one word still names the whole column: "cost" is "Cost Total" before it is "Cost Other". */
const GENERIC = wordSet("total name amount title label usd eur gbp");

export const WHOLE_NAME = 1.1;

export const nameOf = (name: string): Name => ({ key: stem(keyOf(name)), words: nameWords(name) });

export const isCommon = ({ key, quoted }: Token): boolean =>
  !quoted && (FILLER.has(key) || KEYWORDS.has(key) || GRAINS.has(key));

/** A run of tokens, with what every comparison needs of it. A wide table has thousands of comparisons for each. */
export type Span = {
  tokens: Token[];
  key: string;
  root: string;
  /** The tokens that are not filler. Empty when filler stands at an end, where it is no part of a name. */
  telling: Token[];
  /** Which tokens are common words. */
  common: boolean[];
};

export function spanOf(tokens: Token[]): Span {
  const key = stem(tokens.map((token) => token.key).join(""));
  const isRagged = [tokens[0], tokens.at(-1)].some((edge) => FILLER.has(edge?.key ?? ""));
  const telling = isRagged ? [] : tokens.filter((token) => !FILLER.has(token.key));
  return { tokens, key, root: root(key), telling, common: tokens.map(isCommon) };
}

const knownFits = new WeakMap<Token, Map<string, number>>();

function wordFit(token: Token, word: string): number {
  const known = knownFits.get(token) ?? new Map<string, number>();
  if (known.size === 0) knownFits.set(token, known);
  if (!known.has(word)) known.set(word, compareWords(token, word));
  return known.get(word) ?? 0;
}

function compareWords(token: Token, word: string): number {
  if (token.stem === word) return 1;
  if (isCommon(token)) return 0;
  if (root(token.stem) === root(word)) return 0.9;
  const partOf = token.stem.length >= 4 && word.length >= token.stem.length + 3;
  if (partOf && (word.endsWith(token.stem) || word.startsWith(token.stem))) return 0.85;
  return isTypoOf(token.stem, word) ? 0.8 : 0;
}

/** How well these tokens, in any order, name a table or column: from `WHOLE_NAME` down to zero. */
export function nameFit({ tokens, key, telling, common }: Span, name: Name): number {
  if (key === name.key) return WHOLE_NAME;
  const [first] = telling;
  if (!first) return 0;
  const mistyped = !common.includes(true) && isTypoOf(key, name.key) ? 0.85 : 0;
  if (telling.length > name.words.length || !name.words.some((word) => wordFit(first, word))) return mistyped;

  const left = [...name.words];
  let fit = 1;
  for (const token of telling) {
    const fits = left.map((word) => wordFit(token, word));
    const best = Math.max(0, ...fits);
    if (best === 0) return mistyped;
    left.splice(fits.indexOf(best), 1);
    fit = Math.min(fit, best);
  }
  if (left.length === 0) return fit * (WHOLE_NAME - 0.02);
  // A bare number is no part of a name: "top 2" does not mean the column `address_2`.
  if (tokens.every((token) => token.number !== undefined)) return 0;
  const hasHead = !left.includes(name.words.at(-1) ?? "");
  const rest = left.every((word) => GENERIC.has(word)) ? 0.12 : hasHead ? 0.04 : 0;
  return fit * (0.75 + rest + 0.05 * (1 - left.length / name.words.length));
}

export function synonymFit(tokens: Token[], name: Name, isMeasure: boolean): number {
  const synonym = tokens.length === 1 ? SYNONYMS.get(tokens[0]?.stem ?? "") : undefined;
  if (!synonym || Boolean(synonym.label) === isMeasure) return 0;
  const place = synonym.names.findIndex((word) => name.words.includes(word));
  if (place < 0) return 0;
  const whole = name.words.every((word) => GENERIC.has(word) || word === synonym.names[place]);
  // "units" is the quantity before it is the unit price.
  if (whole && place === 0) return 0.79;
  return 0.68 - place / 100 + (whole ? 0.005 : 0);
}
