import { unescape as unescapeUrl } from "node:querystring";
import { fail, type Outcome, ok } from "../../../contract/outcome.ts";
import type { AuthScheme, Credential } from "../../../contract/profile.ts";
import { isSecretName } from "./har/harmless.ts";

export type TypedUrl = { url: URL; secret?: { auth: AuthScheme; credential: Credential } };

/** Parts the address from the credential that was typed into it. */
export function splitSecret(typed: string): Outcome<TypedUrl> {
  const url = new URL(typed);
  const secrets: NonNullable<TypedUrl["secret"]>[] = [];
  const places: string[] = [];
  if (url.username || url.password) {
    const credential = { username: unescapeUrl(url.username), password: unescapeUrl(url.password) };
    secrets.push({ auth: { type: "basic" }, credential });
    places.push("its user and password");
  }
  // The other pairs stay as they were written.
  const kept = url.search
    .slice(1)
    .split("&")
    .filter((pair) => {
      const [name = "", token] = [...new URLSearchParams(pair)][0] ?? [];
      // Short values under these two names choose rows: `code=US`.
      if (!token || !isSecretName(name) || (/^(code|key)$/i.test(name) && token.length < 8)) return true;
      // A plus sign in a pasted key is a plus sign.
      secrets.push({
        auth: { type: "query", name },
        credential: { token: unescapeUrl(pair.slice(pair.indexOf("=") + 1)) },
      });
      places.push(name);
      return false;
    });
  Object.assign(url, { username: "", password: "", hash: "", search: kept.join("&") });
  if (secrets.length < 2) return ok({ url, secret: secrets[0] });
  return fail(
    "bad_input",
    `That URL holds more than one credential (${places.join(", ")}), and a source keeps one.`,
    "Leave out all but one. If it is a signed link, download the file and connect that.",
  );
}
