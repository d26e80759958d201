import { fold } from "../../../mirror/search/terms.ts";
import { isTypoOf, keyOf, nameWords, root, stem } from "../names.ts";
import { CLIPPED_AT, type Field } from "../profile/profile.ts";
import type { Value } from "../profile/roles.ts";
import type { Span } from "./match-names.ts";
import { placeAlias } from "./places.ts";
import type { Token } from "./tokens.ts";

/** `values` are the column's spellings of what was typed. With `part`, they merely contain it. */
export type ValueMatch = { field: Field; fit: number; values: Value[]; part?: string };

type Vocabulary = {
  whole: Map<string, Value[]>;
  aliases: Map<string, Value[]>;
  /** By stem, the values that hold that word. */
  words: Map<string, string[]>;
  /** What may be matched loosely. Empty when there are so many values that some would fit by chance. */
  loose: { key: string; root: string; values: Value[] }[];
};

const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const FEW_ENOUGH_FOR_TYPOS = 500;
const vocabularies = new WeakMap<Field, Vocabulary>();

function add<T>(map: Map<string, T[]>, key: string, item: T): void {
  const items = map.get(key);
  if (!items) map.set(key, [item]);
  else if (items.at(-1) !== item) items.push(item);
}

function vocabularyOf(field: Field): Vocabulary {
  const known = vocabularies.get(field);
  if (known) return known;
  const vocabulary: Vocabulary = { whole: new Map(), aliases: new Map(), words: new Map(), loose: [] };
  const columnWords = nameWords(field.name);
  for (const { value } of field.type === "text" && !field.clock ? field.values : []) {
    const text = String(value);
    if ([...text].length < CLIPPED_AT) add(vocabulary.whole, stem(keyOf(text)), value);
    for (const word of fold(text).match(WORD) ?? []) add(vocabulary.words, stem(word), text);
    const alias = field.values.length <= FEW_ENOUGH_FOR_TYPOS && placeAlias(columnWords, text);
    if (alias) add(vocabulary.aliases, stem(keyOf(alias)), value);
  }
  if (vocabulary.whole.size <= FEW_ENOUGH_FOR_TYPOS) {
    vocabulary.loose = [...vocabulary.whole, ...vocabulary.aliases].map(([key, values]) => ({
      key,
      root: root(key),
      values,
    }));
  }
  vocabularies.set(field, vocabulary);
  return vocabulary;
}

/** How these tokens, typed as `typed`, match the values of one text column. `isPlace`: they end an "in …". */
export function matchValue(span: Span, typed: string, field: Field, isPlace: boolean): ValueMatch | undefined {
  const { whole, aliases, words, loose } = vocabularyOf(field);
  const { tokens, key, common } = span;
  // Among equal matches, a column of few values is likelier meant: "Georgia" is a state before it is a town.
  const prior = 0.04 / (1 + Math.log10(1 + field.values.length));

  const found = whole.get(key) ?? aliases.get(key);
  // Where names are all different, one that is just "International" does not hide the many that hold that word.
  const isUsualWord = field.role === "text" && (words.get(key)?.length ?? 0) > 3;
  if (found && !isUsualWord) {
    // Signs can tell values apart, as in "C++" and "C#", or "A+" and "A-".
    const signs = (text: Value) => String(text).replace(/[^+#<>%]|-(?!$)/g, "");
    const alike = found.filter((value) => signs(value) === signs(typed));
    const values = alike.length > 0 ? alike : found;
    // "in" and "or" are words, but "IN" and "OR" may be codes.
    const meant = isPlace || common.includes(false) || /^\p{Lu}{2,}$/u.test(typed);
    return { field, values, fit: meant ? 1.01 + prior : field.values.length <= 12 && typed.length > 2 ? 0.95 : 0.1 };
  }

  const [first] = tokens;
  if (!first || common[0] || common.at(-1) || key.length < 2) return undefined;
  const holders = (words.get(first.stem) ?? []).flatMap((value) => {
    const part = partOf(value, tokens);
    return part ? { value, part } : [];
  });
  // The shortest spelling, so that "gulls" also finds "Herring gull".
  const part = holders.map(({ part }) => part).sort((a, b) => a.length - b.length)[0];
  if (part && tokens.some((token) => token.number === undefined)) {
    const values = field.values.map(({ value }) => value).filter((value) => fold(String(value)).includes(fold(part)));
    return { field, part, values, fit: 0.5 + prior + 0.05 * Math.min(1, holders.length / 20) };
  }

  const near = loose.find((known) => known.root === span.root || isTypoOf(key, known.key));
  return near && { field, values: near.values, fit: 0.48 + prior };
}

/** The stretch of a value that spells these tokens. */
function partOf(value: string, tokens: Token[]): string | undefined {
  const words = [...value.matchAll(WORD)];
  const start = words.findIndex((_, at) =>
    tokens.every((token, i) => stem(keyOf(words[at + i]?.[0] ?? "")) === token.stem),
  );
  const last = words[start + tokens.length - 1];
  return start < 0 || !last ? undefined : value.slice(words[start]?.index, last.index + last[0].length);
}
