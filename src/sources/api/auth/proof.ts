import { fail, type Outcome, ok } from "../../../contract/outcome.ts";
import type { AuthScheme } from "../../../contract/profile.ts";
import type { StoredCredential } from "../../remote/credentials.ts";

/** A credential in the form in which it travels. */
export type Proof = { secret: string; put(url: URL, headers: Headers): void };

const inHeader = (secret: string, name: string, value: string): Proof => ({
  secret,
  put: (_url, headers) => headers.set(name, value),
});

function inQuery(secret: string, name: string): Proof {
  const start = `${encodeURIComponent(name)}=`;
  return {
    secret,
    // Going through searchParams would encode the rest of the query afresh, and lose its style.
    put(url) {
      const others = url.search.slice(1).split("&");
      const kept = others.filter((pair) => pair && !pair.startsWith(start));
      url.search = [...kept, start + encodeURIComponent(secret)].join("&");
    },
  };
}

function basicProof({ token, username, password }: StoredCredential): Proof | undefined {
  const pair = username
    ? `${username}:${password ?? token ?? ""}`
    : token?.includes(":")
      ? token
      : token && `${token}:`;
  return pair ? inHeader(pair, "authorization", `Basic ${Buffer.from(pair).toString("base64")}`) : undefined;
}

/** Undefined when there is nothing to send. */
export function proofOf(slug: string, scheme: AuthScheme, held: StoredCredential = {}): Outcome<Proof | undefined> {
  if (scheme.type === "none") return ok(undefined);
  const { token = "" } = held;
  // Basic encodes its text, so any letter will do there.
  const unsendable = scheme.type === "basic" ? /\p{Cc}/u : /[^ -~\xa0-\xff]/;
  if (unsendable.test(token)) {
    return fail(
      "bad_input",
      `The token for ${slug} holds ${/[\r\n]/.test(token) ? "a line break" : "a character that cannot be sent"}.`,
      held.env
        ? `Set ${held.env} to the token alone.`
        : `Copy the token alone, and give it to snappy-os signin ${slug}.`,
    );
  }
  if (scheme.type === "basic") return ok(basicProof(held));
  if (!token) return ok(undefined);
  if (scheme.type === "query") return ok(inQuery(token, scheme.name));

  const { name, prefix } = scheme.type === "header" ? scheme : { name: "authorization", prefix: "Bearer" };
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[^ -~]/.test(prefix ?? "")) {
    const hint = `Correct auth in its profile (snappy-os profile ${slug}).`;
    return fail("bad_input", `${slug} cannot send its token in a header named ${JSON.stringify(name)}.`, hint);
  }
  const lead = prefix?.trim() ? `${prefix.trim()} ` : "";
  // People copy the prefix along with the token.
  const bare = token.toLowerCase().startsWith(lead.toLowerCase()) ? token.slice(lead.length) : token;
  return ok(inHeader(bare, name, lead + bare));
}
