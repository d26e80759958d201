import { keyOf, stem } from "../names.ts";

export type Token = {
  text: string;
  /** Where it starts in the ask. */
  at: number;
  /** `keyOf` a word; a sign or a date stands for itself. */
  key: string;
  stem: string;
  quoted: boolean;
  number?: number;
};

const TOKEN = new RegExp(
  [
    /["“][^"”]+["”]|(?<![\p{L}\p{N}])['‘][^'’]+['’](?![\p{L}\p{N}])/u,
    /\d{4}-\d\d(?:-\d\d)?(?![\p{L}\p{N}-])|\d+\/\d+\/\d+/u,
    /(?:(?<![\p{L}\p{N}])-)?[$€£]?(?:\d{1,3}(?:,\d{3})+|\d+|(?<![\p{L}\p{N}])(?=\.\d))(?:\.\d+)?(?:[km]|bn| thousand| million| billion|%)?(?![\p{L}\p{N}])/u,
    /[<>!]=|<>|[<>=≥≤≠]|(?<=\d)\+|(?<=\d ?)[-–](?= ?\d)/u,
    /[\p{L}\p{N}\p{M}]+(?:['’](?:s|t|m|d|re|ve|ll)(?!\p{L}))?/u,
  ]
    .map(({ source }) => source)
    .join("|"),
  "giu",
);

const NUMBER = /^(-?)[$€£]?([\d,]*\.?\d+) ?(k|m|bn|thousand|million|billion)?%?$/;
const SCALES: Record<string, number> = { k: 3, thousand: 3, m: 6, million: 6, bn: 9, billion: 9 };
const COUNTING = "zero one two three four five six seven eight nine ten eleven twelve".split(" ");
const ROUND = new Map(Object.entries({ fifteen: 15, twenty: 20, thirty: 30, fifty: 50, hundred: 100 }));

function numberOf(text: string): number | undefined {
  const [, sign, digits, scale = ""] = NUMBER.exec(text) ?? [];
  if (digits) return Number(`${sign}${digits.replaceAll(",", "")}e${SCALES[scale] ?? 0}`);
  return COUNTING.includes(text) ? COUNTING.indexOf(text) : ROUND.get(text);
}

export function tokenize(words: string): Token[] {
  return [...words.matchAll(TOKEN)].map(({ 0: typed, index: at }) => {
    const quoted = /^["“'‘]/.test(typed);
    const text = quoted ? typed.slice(1, -1) : typed;
    const key = /\wn['’]t$/i.test(typed) ? "not" : keyOf(quoted ? text : text.replace(/['’]\w+$/, "")) || text;
    return { text, at, key, stem: stem(key), quoted, number: quoted ? undefined : numberOf(text.toLowerCase()) };
  });
}
