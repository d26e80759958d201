import { mapOk, type Outcome } from "../../../../contract/outcome.ts";
import type { AuthScheme } from "../../../../contract/profile.ts";
import { numbered, snakeCase } from "../../../../mirror/names.ts";
import { valueAt } from "../../../remote/path.ts";
import type { Connector } from "../../connector.ts";
import { compileOpenApi } from "../openapi/compile.ts";
import { singular } from "../openapi/words.ts";
import { unreadable } from "../read-description.ts";
import { type Call, callsOf } from "./calls.ts";
import { documentOf, type Sample } from "./document.ts";
import { isSecretName, isWording } from "./harmless.ts";
import { type Seen, seenIn } from "./seen.ts";

/**
 * A connector for the JSON calls that a browser made to one origin: that of `baseUrl` if it is among them, or else the
 * busiest. Only names and types come from the capture. Throws `Unreadable`.
 */
export async function compileHar(document: unknown, baseUrl?: string): Promise<Outcome<Connector>> {
  const all = callsOf(document);
  const api = all.filter(({ isApi }) => isApi);
  const origin = mainOrigin(api, baseUrl && new URL(baseUrl).origin);
  const own = api.filter(({ url }) => url.origin === origin);
  const calls = own.filter((call) => !isGraphql(call));
  if (!origin || calls.length === 0) {
    throw own.length > 0
      ? unreadable(`its calls to ${origin} are all GraphQL.`, "Connect that endpoint's URL, or its schema file.")
      : unreadable(
          "it holds no request that was answered with JSON.",
          "Record it again while you use the site, and save it with content.",
        );
  }

  const seen = seenIn(all);
  const keep = (name: string): boolean => isWording(name) && !seen.isSecret(name);
  const samples = calls.map(
    (call): Sample => ({
      ...call,
      path: templateOf(call, seen),
      query: new URLSearchParams([...call.url.searchParams].filter(([name]) => keep(name) && !isSecretName(name))),
      linked: call.replyHeaders.some(({ name }) => name.toLowerCase() === "link"),
    }),
  );
  const compiled = await compileOpenApi(
    documentOf(new URL(origin).host, origin, samples, (key) => keep(key) && !seen.isPerson(key)),
  );
  return mapOk(compiled, (connector) => ({
    ...connector,
    from: "har",
    auth: schemesOf(calls, keep),
    resources: connector.resources.map((resource) => {
      const id = connector.operations.find(({ name }) => name === resource.list)?.id;
      const asked = samples.filter(({ method, path }) => `${method} ${path}` === id).flatMap(({ query }) => [...query]);
      const widening = asked.filter(([name, value]) => /^(state|status)$/.test(name) && /^(all|any)$/.test(value));
      return { ...resource, args: { ...resource.args, ...Object.fromEntries(widening) } };
    }),
  }));
}

function isGraphql({ url, body }: Call): boolean {
  const query = valueAt(body?.value, "query");
  const isDocument = typeof query === "string" && /^((query|mutation)\b[^{]*)?\{\s*[\w.]/.test(query.trimStart());
  return isDocument || /\/(graphql|gql)\/?$/i.test(url.pathname);
}

/** Analytics are chatty but post to few places, so an origin is weighed by its different paths, and reads count most. */
function mainOrigin(calls: readonly Call[], preferred: string | undefined): string | undefined {
  const weights = new Map<string, number>();
  const places = new Map(calls.map((call) => [`${call.method} ${call.url.origin}${call.url.pathname}`, call]));
  for (const { url, method } of places.values()) {
    weights.set(url.origin, (weights.get(url.origin) ?? 0) + (method === "GET" ? 10 : 1));
  }
  return preferred && weights.has(preferred) ? preferred : [...weights].sort((a, b) => b[1] - a[1])[0]?.[0];
}

const PREFIX = /^(api|rest|v\d[a-z\d]{0,8}|\d(\.\d)?)$/;

/** Every segment is a parameter unless it is wording that the capture never shows as a secret or as a thing's name. */
function templateOf({ url, reply }: Call, seen: Seen): string {
  const segments = url.pathname.slice(1).split("/");
  const names = new Set<string>();
  let [collection, inPrefix] = ["", true];
  const parts = segments.map((segment, at) => {
    if (
      segment === "" ||
      (inPrefix && PREFIX.test(segment) && (at > 0 || !/^\d$/.test(segment) || segments.length > 1))
    )
      return segment;
    const [, stem = segment, extension = ""] = /^(.+)(\.json)$/.exec(segment) ?? [];
    const namesList = at === segments.length - 1 && Array.isArray(reply);
    const isValue =
      !isWording(stem) ||
      seen.isSecret(stem) ||
      (!inPrefix && (seen.isPerson(stem) || (seen.isName(stem) && !namesList) || isSecretName(singular(collection))));
    inPrefix = false;
    if (!isValue) {
      collection = stem;
      return segment;
    }
    const name = numbered(snakeCase(`${singular(collection)} id`), (next) => names.has(next));
    names.add(name);
    return `{${name}}${extension}`;
  });
  return `/${parts.join("/")}`;
}

/** From names alone. A cookie comes last, since a browser sends it whether or not the API reads it. */
function schemesOf(calls: readonly Call[], keep: (name: string) => boolean): AuthScheme[] {
  const schemes = new Map<string, AuthScheme>();
  for (const { name, value } of calls.flatMap(({ headers }) => headers)) {
    const header = name.toLowerCase();
    const prefix = /^(bearer|basic|token|api-?key|key|bot|jwt|oauth) /i.exec(value)?.[1];
    const type = prefix?.toLowerCase();
    if (header === "authorization" && (type === "bearer" || type === "basic")) schemes.set(header, { type });
    else if (isSecretName(name) && keep(name) && !/cookie|[cx]srf|^sec-/.test(header))
      schemes.set(header, { type: "header", name, prefix });
  }
  for (const name of calls.flatMap(({ url }) => [...url.searchParams.keys()])) {
    if (isSecretName(name) && keep(name)) schemes.set(`?${name}`, { type: "query", name });
  }
  const hasCookie = calls.some(
    ({ headers, cookies }) => cookies.length > 0 || headers.some(({ name }) => /^cookie$/i.test(name)),
  );
  return [...schemes.values(), ...(hasCookie ? [{ type: "header", name: "Cookie" } as const] : [])];
}
