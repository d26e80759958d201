/** The words of a name in any case style: `listAPIKeys` and `list_api-keys` both give list, api, keys. */
export const wordsOf = (name: string): string[] =>
  name.match(/[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]|\d+/g)?.map((word) => word.toLowerCase()) ?? [];

/** A name without its case style, for comparing: `next_page_token`, `nextPageToken` and `Next-Page-Token` agree. */
export const bare = (name: string): string => name.toLowerCase().replace(/[^a-z\d]/g, "");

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
export const nounOf = (name: string): string => singular(bare(name).replace(/(?<=..)list$/, ""));

/** The start of a description as one line, without its Markdown or HTML. */
export function plainText(text: string, length: number): string {
  let line = text.slice(0, length * 3);
  if (/[<[*`]/.test(line)) {
    line = line
      .replace(/<\/?(p|br|li|ul|ol|div|h\d)\b[^>]*>/gi, " ")
      .replace(/<\/?(a|b|i|em|strong|code|span|note|important)\b[^>]*(>|$)|\*\*|`|(> )?\[![A-Z]+\]/g, "")
      .replace(/\[([^\]]*)\]\([^)]*(\)|$)/g, "$1");
  }
  line = line.replace(/\s{2,}|[^\S ]/g, " ").trim();
  if (line.length <= length) return line;
  const sentence = line.lastIndexOf(". ", length - 1);
  if (sentence > length / 4) return line.slice(0, sentence + 1);
  const space = line.lastIndexOf(" ", length - 1);
  return `${line.slice(0, space > 0 ? space : length - 1).toWellFormed()}…`;
}
