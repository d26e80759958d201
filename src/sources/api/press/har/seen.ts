import { isRow } from "../../../../contract/is-row.ts";
import { snakeCase } from "../../../../mirror/names.ts";
import type { Call, Pair } from "./calls.ts";
import { isSecretName } from "./harmless.ts";

/** What the capture shows a text to be. A password or a user's name can look like any other word. */
export type Seen = Record<"isSecret" | "isPerson" | "isName", (text: string) => boolean>;

/** Shorter values, such as `true` or `none`, are no secrets, and would hide ordinary names. */
const SHORTEST_SECRET = 6;
const LONG = 12;
const DEEPEST = 12;

function cookieOf(text: string): Pair {
  const [name = "", value = ""] = text.trim().split(/=(.*)/s);
  return { name, value };
}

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
    else if (isRow(value)) for (const [key, inner] of Object.entries(value)) walk(inner, key, depth + 1);
  }

  for (const { url, headers, replyHeaders, cookies, body, reply } of calls) {
    walk([body?.value, reply], "", 0);
    const query = [...url.searchParams].map(([name, value]) => ({ name, value }));
    const sent = [...headers, ...replyHeaders, ...query].filter(({ name }) => isSecretName(name));
    const jar = [...cookies];
    for (const { name, value } of [...sent, { name: "", value: url.password }]) {
      const [, scheme = "", token = value] = /^(\w+) (\S+)$/.exec(value) ?? [];
      if (/cookie$/i.test(name)) jar.push(...value.split(";").map(cookieOf));
      else if (/^basic$/i.test(scheme))
        for (const part of Buffer.from(token, "base64").toString().split(":")) secrets.add(part);
      else secrets.add(token);
    }
    // A short cookie under a plain name is a preference, such as `tab=projects`.
    for (const { name, value } of jar) if (isSecretName(name) || value.length >= LONG) secrets.add(value);
  }
  const long = [...secrets].filter(({ length }) => length >= LONG);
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
