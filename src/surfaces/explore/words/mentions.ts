import type { Grain } from "../../../contract/explore.ts";
import { isTypoOf, stem } from "../names.ts";
import { timesOf } from "../profile/picks.ts";
import type { Field, Profile } from "../profile/profile.ts";
import { FILLER, GRAINS, KEYWORDS, type Keyword, SYNONYMS, type Synonym } from "./lexicon.ts";
import { isCommon, nameFit, nameOf, spanOf, synonymFit, WHOLE_NAME } from "./match-names.ts";
import { matchValue, type ValueMatch } from "./match-values.ts";
import { type Period, periodOf } from "./periods.ts";
import type { Token } from "./tokens.ts";

export type Kind = "table" | "column" | "value" | "keyword" | "grain" | "period" | "number" | "filler" | "unknown";

/** A run of words with everything that it could mean. `kind` is the likeliest; its neighbours may overrule that. */
export type Mention = {
  kind: Kind;
  /** How sure `kind` is, about 1 for an exact match. */
  fit: number;
  tokens: Token[];
  text: string;
  /** The filler just before it, such as "from" or "with". */
  lead: string[];
  /** Best first. */
  columns: Field[];
  values: ValueMatch[];
  keyword?: Keyword;
  grain?: Grain;
  period?: Period;
  number?: number;
  synonym?: Synonym;
  /** It began with "un" or "non", as in "unpaid". */
  negated?: boolean;
  /** The outline accounts for it. */
  used?: boolean;
};

const LONGEST = 8;
const LONGER_IS_BETTER = 0.15;

/** Cuts an ask into the mentions that together explain it best. Filler is folded into the `lead` of what follows. */
export function findMentions(words: string, tokens: Token[], profile: Profile): Mention[] {
  const read = spanReader(words, tokens, profile);
  const best: { score: number; mentions: Mention[] }[] = [{ score: 0, mentions: [] }];
  for (let end = 1; end <= tokens.length; end++) {
    for (let start = Math.max(0, end - LONGEST); start < end; start++) {
      const size = end - start;
      const mention = read(tokens.slice(start, end));
      const before = best[start];
      if (!before || (size > 1 && mention.fit < 0.4)) continue;
      // Filler earns the same inside a mention as outside, so that no reading gains by swallowing it.
      const filler = mention.kind === "keyword" ? 0 : mention.tokens.filter(({ key }) => FILLER.has(key)).length;
      const earned = size === 1 ? mention.fit : mention.fit * (size - filler) + filler + LONGER_IS_BETTER * (size - 1);
      const score = before.score + earned;
      if (score > (best[end]?.score ?? -1)) best[end] = { score, mentions: [...before.mentions, mention] };
    }
  }

  const mentions: Mention[] = [];
  let lead: string[] = [];
  for (const mention of best.at(-1)?.mentions ?? []) {
    if (mention.kind === "filler") lead.push(mention.text.toLowerCase());
    else {
      mentions.push({ ...mention, lead });
      lead = [];
    }
  }
  return mentions;
}

function spanReader(words: string, all: Token[], profile: Profile): (tokens: Token[]) => Mention {
  const table = nameOf(profile.table.name);
  const columns = profile.fields.map((field) => ({ field, name: nameOf(field.name) }));
  const texts = profile.fields.filter(({ type }) => type === "text");
  const lastDay = timesOf(profile)[0]?.days?.last;
  const year = all.find(({ text }) => /^(19|20)\d\d$/.test(text))?.number;

  function read(tokens: Token[]): Mention {
    const [first] = tokens as [Token];
    const span = spanOf(tokens);
    const last = tokens.at(-1) ?? first;
    const single = tokens.length === 1;
    const text = single ? first.text : words.slice(first.at, last.at + last.text.length);
    const phrase = tokens.some(({ quoted }) => quoted) ? "" : tokens.map(({ key }) => key).join(" ");
    // A sign such as ">" is never part of a name or a value, and neither is a number's sign or point.
    const spelled =
      single || tokens.every(({ key, text }) => /[\p{L}\p{N}+]|^-$/u.test(key) && !/^[-$€£]\d/.test(text));

    // A long run with a word that this table does not know at all is neither a name nor a value.
    const possible = tokens.length <= 3 || tokens.every((token) => !strangers.has(token));
    const named = (possible ? columns : [])
      .map(({ field, name }) => {
        const [fit, meant] = [spelled ? nameFit(span, name) : 0, synonymFit(tokens, name, field.role === "measure")];
        return { field, direct: fit >= meant, fit: Math.max(fit, meant) };
      })
      .filter(({ fit }) => fit > 0)
      .sort((a, b) => b.fit - a.fit);
    const [previous, next] = [all[all.indexOf(first) - 1], all[all.indexOf(last) + 1]];
    const isPlace = /^(in|from|the)$/.test(previous?.key ?? "") && (!next || next.key === "by");
    const values = (spelled && possible ? texts : [])
      .flatMap((field) => matchValue(span, text, field, isPlace) ?? [])
      .sort((a, b) => b.fit - a.fit);
    const keyword = KEYWORDS.get(phrase);
    const slip = single && !keyword && !isCommon(first) ? mistypedKeyword(phrase) : undefined;
    const grain = single && !first.quoted ? GRAINS.get(first.stem) : undefined;
    const period = lastDay && phrase ? periodOf(tokens, lastDay, year) : undefined;
    const number = single ? first.number : undefined;
    const tableFit = nameFit(span, table);
    const isFiller = single && FILLER.has(phrase);

    const fits: [Kind, number][] = [
      ["table", tableFit > 0 ? tableFit + (tableFit >= WHOLE_NAME ? 0.05 : 0.01) : phrase === profile.source ? 0.7 : 0],
      ["filler", isFiller ? 1 : 0],
      ["keyword", keyword ? 1 : slip ? 0.47 : 0],
      ["grain", grain ? 1 : 0],
      ["period", period ? 1.06 : 0],
      ["number", number === undefined ? 0 : 1.055],
      // A column may be called "from" or "to", and is then reached through the value that follows.
      ["column", isFiller && phrase.length <= 4 ? 0 : (named[0]?.fit ?? 0)],
      ["value", values[0]?.fit ?? 0],
    ];
    const [kind, fit] = fits.reduce((a, b) => (b[1] > a[1] ? b : a), ["unknown", 0.2]);
    const synonym = named[0] && !named[0].direct ? SYNONYMS.get(first.stem) : undefined;
    const mention = { kind, fit, tokens, text, lead: [], values, grain, period, number, synonym };
    return { ...mention, columns: named.map(({ field }) => field), keyword: keyword ?? slip };
  }

  const strangers = new Set(all.filter((token) => read([token]).kind === "unknown"));

  return (tokens) => {
    const mention = read(tokens);
    const [token] = tokens;
    const key = tokens.length === 1 && mention.fit < 0.6 && /^(?:un|non|in)(.{4,})$/.exec(token?.key ?? "")?.[1];
    if (!key || !token) return mention;
    const positive = read([{ ...token, key, stem: stem(key) }]);
    const holds = (positive.kind === "value" || positive.kind === "column") && positive.fit > 0.7;
    return holds ? { ...positive, tokens, negated: true } : mention;
  };
}

function mistypedKeyword(word: string): Keyword | undefined {
  const isSafe = (keyword: Keyword) => ["avg", "sum", "count", "min", "max", "distinct", "highest"].includes(keyword);
  return [...KEYWORDS].find(
    ([known, keyword]) => isSafe(keyword) && !known.includes(" ") && isTypoOf(word, known),
  )?.[1];
}
