import { type Failure, fail, mapOk, type Outcome } from "../../../contract/outcome.ts";
import type { Problem } from "../../../contract/problem.ts";
import { Unreadable } from "../../../mirror/incoming.ts";
import { formatOf } from "../../files/formats.ts";
import { valueAt } from "../../remote/path.ts";
import type { Connector } from "../connector.ts";
import type { HttpReply, SendRead } from "../exchange.ts";
import { charsetOf, complaintOf, mediaTypeOf } from "../http/decode.ts";
import { refusalOf, reportsError } from "../http/refusal.ts";
import { compile, type Reading, refusal, tooLarge } from "./press.ts";
import { readDescription, unreadable, WHAT_TO_GIVE } from "./read-description.ts";

/** `url` holds no secret. `read` signs requests, or does not. */
export type Fetching = Reading & { url: URL; read: SendRead };

/** `whole` when a credential could not have shown more: this was a document, and not the API itself. */
export type Pressed = { connector: Connector; whole: boolean };

const ENDPOINT = /\/(graphql|gql)(\/|$)|^https?:\/\/(graphql|gql)\./i;
const SCHEMA_FILE = /\.(json|graphqls?|gql|sdl|txt)$/i;

export const shown = (url: URL): string => url.origin + url.pathname;

/** Finds out what is at a URL: a description, data, or a GraphQL endpoint. */
export async function pressUrl(fetching: Fetching): Promise<Outcome<Pressed>> {
  const { url, read, limit } = fetching;
  function refuse(error: unknown): Failure {
    if (error instanceof Unreadable) return refusal(shown(url), error);
    throw error;
  }
  const got = await read({ method: "GET", url }, { maxBytes: limit });
  const pressed = got.ok ? await pressReply(fetching, got.value).catch(refuse) : unreached(fetching, got.problem);
  return pressed.ok || !mayBeGraphql(url, got) ? pressed : ((await introspect(fetching).catch(refuse)) ?? pressed);
}

/** A POST could change something, so it goes only where GET is not served or there is a sign of GraphQL. */
function mayBeGraphql(url: URL, got: Outcome<HttpReply>): boolean {
  if (SCHEMA_FILE.test(url.pathname) || /\.ya?ml$/i.test(url.pathname) || formatOf(url.pathname)) return false;
  if (!got.ok) return got.problem.code === "auth_expired" && ENDPOINT.test(shown(url));
  const { status, bytes } = got.value;
  const words = /graphi?ql|must provide (a )?query|apollo/i.test(new TextDecoder().decode(bytes.subarray(0, 100_000)));
  return [400, 404, 405].includes(status) || ENDPOINT.test(shown(url)) || words;
}

async function pressReply(fetching: Fetching, reply: HttpReply): Promise<Outcome<Pressed>> {
  const { url, baseUrl, encoding } = fetching;
  if (reply.status >= 300) return answered(url, reply);
  const { compileUrl } = await import("./bare-url.ts");
  const asData = (compiled: Outcome<Connector>) => mapOk(compiled, (connector) => ({ connector, whole: false }));
  const mediaType = flatTypeOf(url, reply);
  if (mediaType) return asData(await compileUrl(url, { mediaType }, baseUrl));
  const description = await readDescription(reply.bytes, url.pathname, encoding ?? charsetOf(reply));
  if (description.kind === "data") {
    if (reportsError(description.document, ENDPOINT.test(shown(url)))) return answered(url, reply);
    if (ENDPOINT.test(shown(url)) && !SCHEMA_FILE.test(url.pathname) && !Array.isArray(description.document)) {
      throw unreadable("it answers no GraphQL query.", WHAT_TO_GIVE);
    }
    return asData(await compileUrl(url, { reply: description.document, linked: reply.headers.has("link") }, baseUrl));
  }
  // Relative servers are read against the address that was typed, so that a redirect cannot move the API.
  const from = reply.url.origin === url.origin ? reply.url : url;
  const compiled = await compile(description, { title: url.host, url: new URL(shown(from)), baseUrl });
  // Some endpoints answer a GET with their own schema.
  const isEndpoint = description.kind === "introspection" && !SCHEMA_FILE.test(url.pathname);
  return mapOk(compiled, (connector) => ({
    connector: isEndpoint ? at(url, connector) : connector,
    whole: !isEndpoint,
  }));
}

const at = (url: URL, connector: Connector): Connector => ({
  ...connector,
  baseUrl: shown(url),
  operations: connector.operations.map((operation) => ({ ...operation, path: url.search })),
});

/** File servers call anything `text/plain` or `application/octet-stream`, so the name and the first bytes count too. */
function flatTypeOf(url: URL, reply: HttpReply): string | undefined {
  const head = new TextDecoder().decode(reply.bytes.subarray(0, 100_000)).trimStart();
  const [type, format] = [mediaTypeOf(reply), formatOf(url.pathname)];
  if (head === "" || head.startsWith("<")) return undefined;
  if (format === "jsonl" || /ndjson|jsonl/.test(type) || /^\{.*\}\s*\n\{/.test(head)) return "application/x-ndjson";
  if (/^(\{\s*"|\[\s*[{[\]])/.test(head)) return undefined;
  const asked = [...url.searchParams.values()].some((value) => /^[ct]sv$/i.test(value));
  return format === "csv" || /csv|separated-values/.test(type) || asked ? "text/csv" : undefined;
}

/** Undefined when the URL turns out to speak no GraphQL. */
async function introspect(fetching: Fetching): Promise<Outcome<Pressed> | undefined> {
  const { url, read, limit } = fetching;
  const { introspectionQuery } = await import("./graphql/compile.ts");
  const body = JSON.stringify({ query: introspectionQuery() });
  const got = await read(
    { method: "POST", url, headers: { "content-type": "application/json" }, body },
    { maxBytes: limit },
  );
  if (!got.ok) return unreached(fetching, got.problem);
  const answer = complaintOf(got.value);
  if (valueAt(answer, "data.__schema")) {
    const compiled = await compile({ kind: "introspection", document: answer }, { title: url.host });
    return mapOk(compiled, (connector) => ({ connector: at(url, connector), whole: false }));
  }
  if (typeof valueAt(answer, "errors.0.message") !== "string" || got.value.status === 404) return undefined;
  const { problem } = answered(url, got.value, "introspection");
  const hint = `If it keeps its schema to itself, connect a schema file with --base-url ${shown(url)}`;
  return fail(problem.code, problem.message, problem.code === "auth_expired" ? problem.hint : hint);
}

const NEEDS_TOKEN = "Give a token that it accepts (--token-env), or download the description and connect the file.";

function answered(url: URL, reply: HttpReply, what = "GET"): Failure {
  const { code, message } = refusalOf(shown(url), what, reply.status, complaintOf(reply)).problem;
  if (code === "auth_expired" || reply.status === 403) return fail(code, message, NEEDS_TOKEN);
  const hint = reply.status >= 500 ? "The fault is the server's. Try again later." : `Check the URL. ${WHAT_TO_GIVE}`;
  return fail(code === "bad_arguments" ? "source_error" : code, message, hint);
}

/** The client's own hints are for a source that is connected already. */
function unreached({ url, limit }: Fetching, { code, message, hint }: Problem): Failure {
  if (code === "too_large") return tooLarge(shown(url), limit);
  if (code === "auth_expired") return fail(code, message.replace("is no longer", "is not"), NEEDS_TOKEN);
  if (code === "no_credential") return fail(code, message, "Set the variable, and connect again.");
  return fail(code, message, hint.includes("snappy-os") ? "Check the URL, and that this machine can reach it." : hint);
}
