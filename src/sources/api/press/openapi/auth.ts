import { AuthScheme } from "../../../../contract/profile.ts";
import { type Document, listOf, type Node, nodeOf, textOf, textsOf } from "./document.ts";
import type { Draft } from "./operations.ts";

const ORDER = ["bearer", "header", "query", "code", "client_credentials", "basic"];
/** These go with a credential, and are none by themselves. */
const EXTRAS = /sudo|impersonat|otp\b|csrf|xsrf/i;
const READ_ONLY = /read(?!.?write)|view|\bro$/i;
const MOST_UNTIED_SCOPES = 10;

export const schemesOf = (document: Document): [string, Node][] =>
  Object.entries(nodeOf(nodeOf(document.root.components).securitySchemes)).map(([id, scheme]) => [
    id,
    document.follow(scheme),
  ]);

/** The ways of signing in, likeliest first. OAuth asks for the scopes that the `wanted` operations need. */
export function authOf(document: Document, drafts: Draft[], wanted: Draft[], baseUrl?: string): AuthScheme[] {
  const schemes = schemesOf(document).filter(([, { name }]) => !EXTRAS.test(textOf(name)));
  const absolute = (url: unknown): string | undefined =>
    url ? (URL.parse(textOf(url)) ?? URL.parse(textOf(url), `${baseUrl}/`))?.href : undefined;

  function flows(id: string, scheme: Node): unknown[] {
    const { authorizationCode, clientCredentials } = nodeOf(scheme.flows);
    return Object.entries({ code: authorizationCode, client_credentials: clientCredentials }).map(
      ([flow, declared]) => {
        const { authorizationUrl, tokenUrl, scopes } = nodeOf(declared);
        if (!declared || (flow === "code" && !absolute(authorizationUrl))) return undefined;
        const needs = wanted.map(({ node }) => scopeChoices(node.security ?? document.root.security, id));
        return {
          type: "oauth2",
          flow,
          ...(flow === "code" && { authorizationUrl: absolute(authorizationUrl) }),
          tokenUrl: absolute(tokenUrl),
          scopes: chooseScopes(needs, Object.keys(nodeOf(scopes))),
        };
      },
    );
  }

  const declared = schemes.flatMap(([id, scheme]) => {
    const late = /deprecated/i.test(textOf(scheme.description)) ? ORDER.length : 0;
    return (scheme.type === "oauth2" ? flows(id, scheme) : [plainScheme(id, scheme)])
      .flatMap((guess) => AuthScheme.safeParse(guess).data ?? [])
      .map((auth) => ({ auth, rank: ORDER.indexOf("flow" in auth ? auth.flow : auth.type) + late }));
  });
  // Whatever flow gives a token, one that the person already holds is sent as a bearer.
  if (schemes.some(([, { type }]) => type === "oauth2" || type === "openIdConnect")) {
    declared.push({ auth: { type: "bearer" }, rank: ORDER.indexOf("client_credentials") });
  }

  const uses = new Map<string, number>();
  for (const scheme of drafts.flatMap(({ credentials }) => credentials)) {
    const text = JSON.stringify(scheme);
    uses.set(text, (uses.get(text) ?? 0) + 1);
  }
  // One that few operations take is their own data, such as a token to check.
  const implied = [...uses].filter(([, count]) => count * 4 >= drafts.length).sort((a, b) => b[1] - a[1]);
  const ranked = declared.sort((a, b) => a.rank - b.rank).map(({ auth }) => JSON.stringify(auth));
  return [...new Set([...ranked, ...implied.map(([text]) => text)])].map((text) => JSON.parse(text));
}

function plainScheme(id: string, scheme: Node): AuthScheme | undefined {
  const name = textOf(scheme.name);
  const http = textOf(scheme.type === "http" ? scheme.scheme : scheme.type).toLowerCase();
  if (http === "basic" || http === "bearer") return { type: http };
  if (http === "token") return { type: "header", name: "Authorization", prefix: "Token" };
  if (http !== "apikey" || !name) return undefined;
  if (scheme.in === "query") return { type: "query", name };
  if (scheme.in !== "header") return undefined;
  if (name.toLowerCase() !== "authorization") return { type: "header", name };

  const description = textOf(scheme.description);
  const prefix = prefixIn(description) ?? /bearer|jwt/i.exec(`${id} ${description}`)?.[0].replace(/jwt/i, "bearer");
  if (prefix?.toLowerCase() === "bearer") return { type: "bearer" };
  return prefix?.toLowerCase() === "basic" ? { type: "basic" } : { type: "header", name, ...(prefix && { prefix }) };
}

/** Reads `prepended with "token"`, `Authorization: Token abc` and `"ApiKey <key>"`. */
const prefixIn = (description: string): string | undefined =>
  [
    /\b(?:prepend|prefix|preced)\w*(?: \w+){0,4}:? ["'`]([\w-]+) ?["'`]/i,
    /Authorization: ?([\w-]+) +[^\s`"']/,
    /["'`]([\w-]+) +[<{[$]/,
  ]
    .map((pattern) => pattern.exec(description)?.[1])
    .find(Boolean);

/** The sets of scopes, any one of which lets an operation through. */
const scopeChoices = (security: unknown, id: string): string[][] =>
  listOf(security)
    .map((requirement) => textsOf(nodeOf(requirement)[id]).filter((scope) => scope !== "none"))
    .filter((scopes) => scopes.length > 0);

/** Meets each need with the read-only choice that meets most others too. */
function chooseScopes(needs: string[][][], offered: string[]): string[] {
  const uses = new Map<string, number>();
  for (const scope of needs.flat(2)) uses.set(scope, (uses.get(scope) ?? 0) + 1);
  if (uses.size === 0) {
    const reading = offered.filter((scope) => READ_ONLY.test(scope));
    return offered.length === 1 ? offered : reading.length <= MOST_UNTIED_SCOPES ? reading : [];
  }
  const worth = (scopes: string[]): number =>
    Math.min(...scopes.map((scope) => (READ_ONLY.test(scope) ? needs.length : 0) + (uses.get(scope) ?? 0)));
  const chosen = new Set<string>();
  for (const choices of needs) {
    if (choices.some((scopes) => scopes.every((scope) => chosen.has(scope)))) continue;
    const [best = []] = choices.toSorted((a, b) => worth(b) - worth(a));
    // Many descriptions put the scopes that would each do into one list.
    const reading = best.filter((scope) => READ_ONLY.test(scope));
    for (const scope of reading.length > 0 ? reading : best) chosen.add(scope);
  }
  return [...chosen];
}
