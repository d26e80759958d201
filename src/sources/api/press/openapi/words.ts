const MOST_REMEMBERED = 10_000;

/** A description uses the same few thousand names over and over. */
export function byName<T>(work: (name: string) => T): (name: string) => T {
  const known = new Map<string, T>();
  return (name) => {
    let value = known.get(name);
    if (value !== undefined) return value;
    if (known.size >= MOST_REMEMBERED) known.clear();
    value = work(name);
    known.set(name, value);
    return value;
  };
}

/** The words of a name in any case style: `listAPIKeys` and `list_api-keys` both give list, api, keys. */
export const wordsOf = byName((name): readonly string[] =>
  (name.match(/[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+/g) ?? []).map((word) => word.toLowerCase()),
);

/** A name without its case style, for comparing: `next_page_token`, `nextPageToken` and `Next-Page-Token` agree. */
export const bare = byName((name) => name.toLowerCase().replace(/[^a-z\d]/g, ""));

/** An operation's id without its groups: `list` of `gmail.users.labels.list`. */
export const ownName = (id: string): string => id.slice(Math.max(id.lastIndexOf("."), id.lastIndexOf("/")) + 1);

export const wordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

/** Good enough to match `categories` with `category_id`. It is never shown. */
export const singular = (word: string): string =>
  word
    .replace(/^people$/, "person")
    .replace(/(ies|ie)$/, "y")
    .replace(/(ss|tus|ias|x|ch|sh)es$/, "$1")
    .replace(/(?<![su]|ia|si)s$/, "");

export const isPlural = (word: string): boolean => /(?<![su]|ia|si)s$|^people$/.test(word);

/** What a name is about: `calendarList`, `calendars` and `Calendar` all give `calendar`. */
export const nounOf = byName((name) => singular(bare(name).replace(/(?<=..)list$/, "")));

const BLOCK_TAG = /<\/?(p|br|li|ul|ol|div|h\d)\b[^>]*>/gi;
const INLINE_TAG = /<\/?(a|b|i|em|strong|code|span|note|important)\b[^>]*(>|$)/g;

/** The start of a description as one line, without its links or HTML. */
export function plainText(text: string, length: number): string {
  let line = text.slice(0, length * 2);
  if (line.includes("<")) line = line.replace(BLOCK_TAG, " ").replace(INLINE_TAG, "");
  if (line.includes("[")) line = line.replace(/\[([^\]]*)\]\([^)]*(\)|$)|(> )?\[![A-Z]+\](\s*>)?/g, "$1");
  if (line.includes("**")) line = line.replaceAll("**", "");
  line = line.replace(/\s{2,}|[^\S ]/g, " ").trim();
  if (line.length <= length) return line;
  const sentence = line.lastIndexOf(". ", length - 1);
  if (sentence > length / 4) return line.slice(0, sentence + 1);
  const space = line.lastIndexOf(" ", length - 1);
  return `${line.slice(0, space > 0 ? space : length - 1).toWellFormed()}…`;
}
