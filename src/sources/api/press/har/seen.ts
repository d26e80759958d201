import { snakeCase } from "../../../../mirror/names.ts";
import type { Call } from "./calls.ts";
import { isSecretName } from "./harmless.ts";
import { isRecord } from "./infer-schema.ts";

/** What the capture shows a text to be. A password or a user's name can look like any other word. */
export type Seen = Record<"isSecret" | "isPerson" | "isName", (text: string) => boolean>;

/** Shorter values, such as a cookie's `true` or `dark`, are no secrets, and would hide ordinary names. */
const SHORTEST_SECRET = 6;
const DEEPEST = 12;

export function seenIn(calls: readonly Call[]): Seen {
  const [secrets, people, names] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const kinds = new Map<string, Set<string> | undefined>();
  function setFor(name: string): Set<string> | undefined {
    // A bare `key` or `code` in a reply is mostly a thing's short name.
    if (/^(id|slug|name|key|code)$|_(id|slug)$/.test(snakeCase(name))) return names;
    if (/^(login|user_?name|handle|nickname|screen_name)$/.test(snakeCase(name))) return people;
    return isSecretName(name) ? secrets : undefined;
  }
  function walk(value: unknown, name: string, depth: number): void {
    if (typeof value === "string") {
      if (!kinds.has(name)) kinds.set(name, setFor(name));
      kinds.get(name)?.add(value);
    } else if (depth > DEEPEST) return;
    else if (Array.isArray(value)) for (const item of value) walk(item, name, depth + 1);
    else if (isRecord(value)) for (const [key, inner] of Object.entries(value)) walk(inner, key, depth + 1);
  }

  for (const { url, headers, replyHeaders, cookies, body, reply } of calls) {
    walk([body?.value, reply], "", 0);
    const query = [...url.searchParams].map(([name, value]) => ({ name, value }));
    const sent = [...headers, ...replyHeaders, ...query].filter(({ name }) => isSecretName(name));
    for (const { value } of [...sent, ...cookies, { value: url.password }]) {
      const basic = /^basic (.+)/i.exec(value)?.[1];
      const parts = basic ? Buffer.from(basic, "base64").toString().split(":") : value.match(/[^\s;=]+(?==*(;|$))/g);
      for (const part of parts ?? []) secrets.add(part);
    }
  }
  const long = [...secrets].filter(({ length }) => length >= 2 * SHORTEST_SECRET);
  const verdicts = new Map<string, boolean>();
  return {
    isSecret(text) {
      const verdict =
        verdicts.get(text) ??
        (text.length >= SHORTEST_SECRET && (secrets.has(text) || long.some((secret) => text.includes(secret))));
      verdicts.set(text, verdict);
      return verdict;
    },
    isPerson: (text) => people.has(text),
    isName: (text) => names.has(text),
  };
}
