import { snakeCase } from "../../../../mirror/names.ts";

/** Over a header's, a parameter's or a field's name in snake case. */
const SECRET =
  /(^|_)(api_?key|app_?id|auth|authorization|code|cookie|credentials?|csrf|jwt|key|pass|passwd|password|pwd|secret|session|session_?id|sid|sig|signature|xsrf|\w*token|\w+(access|auth|secret|subscription)key)$/;
/** Words that make such a name an ordinary one. */
const ORDINARY =
  /(^|_)(page|paging|pagination|next|prev|previous|continuation|sync|start|cursor|sort|order|group|idempotency|project|issue|space|partition|row)_?(token|key)$|(?<!(^|_)(auth|access))_code$/;

export function isSecretName(name: string): boolean {
  const words = snakeCase(name);
  return SECRET.test(words) && !ORDINARY.test(words);
}

/**
 * Whether text reads as a name that a programmer chose: `issues`, `perPage`, `v2`, `address_line1`, `$top`. Ids, keys
 * and addresses do not.
 */
export function isWording(text: string): boolean {
  if (text.length > 48 || !/^[$@_]{0,2}[A-Za-z][\w.:[\]-]*$/.test(text)) return false;
  const words = snakeCase(text.replace(/([A-Z]+)([A-Z][a-z])/g, "$1_$2")).split("_");
  const isWord = (word: string): boolean =>
    /^([a-z]{0,16}\d{0,3}|v\d[a-z]+\d?)$/.test(word) && !/[^aeiouy\d]{6}/.test(word);
  return words.every(isWord) && words.filter((word) => word.length < 3 || /\d/.test(word)).length <= 2;
}
