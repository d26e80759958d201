import type { Payload } from "../../../contract/approval.ts";
import { describeBytes } from "../../../contract/bytes.ts";
import { type Failure, fail, mapOk, messageOf, type Outcome, ok } from "../../../contract/outcome.ts";
import type { AuthScheme } from "../../../contract/profile.ts";
import { VERSION } from "../../../workspace/package-files.ts";
import type { Host } from "../../remote/kind.ts";
import type { Authenticator, HttpReply, HttpRequest } from "../exchange.ts";
import { type Outgoing, TimedOut, TooLarge, type TransferOptions, transfer } from "./transfer.ts";

export type Origin = { host: Host; baseUrl: URL; auth: AuthScheme; headers?: Record<string, string> };

/** `own` when the source's own origin gave it. `used` is the secret that the request carried. */
export type Answer = HttpReply & { own: boolean; used?: string };

/** `lost` when the request may have arrived although no reply did. */
export type Unanswered = Failure & { lost?: "network" | "timeout" };

/** What `redact` leaves of a secret. */
const BLANK = "[secret]";
const SECRET_HEADER = /authorization|cookie|token|secret|password|api.?key/i;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MOST_REDIRECTS = 10;
/** A shorter secret could be an ordinary word in the data. */
const UNMISTAKABLE = 12;
const DEFAULT_HEADERS = {
  accept: "application/json, */*;q=0.5",
  "accept-encoding": "gzip, br",
  "user-agent": `snappy-os/${VERSION}`,
};

export const interrupted = (): Failure => fail("interrupted", "The request was stopped.", "Run it again.");

/** Signs a request, sends it once and follows a read's redirects. Nothing here ever repeats a request. */
export async function sendOnce(
  origin: Origin,
  signer: Authenticator,
  request: HttpRequest,
  options: TransferOptions,
): Promise<{ ok: true; value: Answer } | Unanswered> {
  const { host, baseUrl, auth } = origin;
  const limits = host.workspace.settings.limits();
  const bounds = { ...options, maxBytes: options.maxBytes ?? limits.pageBytes, seconds: limits.apiSeconds };
  let { method, url } = request;
  let content = contentOf(request);
  let own = true;

  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    if (!/^https?:$/.test(url.protocol)) {
      return fail("source_error", `${host.slug} points to an address that is not http or https.`, checkAddress(host));
    }
    // Once another server has had a say in where the request goes, it stays unsigned.
    own &&= url.origin === baseUrl.origin;
    const headers = headersOf(DEFAULT_HEADERS, content?.headers, ...(own ? [request.headers, origin.headers] : []));
    if (!headers.ok) return headers;
    url = withoutSecrets(url, auth, signer);
    // With this header, Node would send the request's head before `dispatching` is called.
    headers.value.delete("expect");
    const outgoing: Outgoing = { method, url: new URL(url), headers: headers.value, body: content?.bytes };
    const used = own ? await signer.sign(outgoing.url, outgoing.headers, options.signal) : ok(undefined);
    if (!used.ok) return used;

    let reply: Omit<HttpReply, "url">;
    try {
      reply = await transfer(outgoing, bounds);
    } catch (error) {
      return options.signal?.aborted ? interrupted() : unanswered(host, url, error, bounds, limits.pageBytes);
    }
    const location = REDIRECTS.has(reply.status) && !options.dispatching ? reply.headers.get("location") : null;
    if (location === null || !URL.canParse(location, url.href)) {
      return ok({ ...reply, bytes: withoutEcho(reply.bytes, used.value, signer), url, own, used: used.value });
    }
    url = new URL(location, url);
    if (reply.status === 303 || (reply.status < 303 && method === "POST")) [method, content] = ["GET", undefined];
  }
  return fail("source_error", `${host.slug} redirects more than ${MOST_REDIRECTS} times.`, checkAddress(host));
}

/** A request as `sendOnce` will send it, but for the credential and the headers that only concern the transport. */
export function asSent(origin: Origin, signer: Authenticator, request: HttpRequest): Outcome<Payload> {
  const { method, url, body } = request;
  const { auth } = origin;
  const own = auth.type === "header" ? auth.name.toLowerCase() : undefined;
  // A profile is no place for a secret, but one that was put there must not spread.
  const fromProfile = Object.entries(origin.headers ?? {}).map(([name, value]) => [
    name,
    SECRET_HEADER.test(name) ? BLANK : signer.redact(value),
  ]);
  return mapOk(headersOf(contentOf(request)?.headers, request.headers, Object.fromEntries(fromProfile)), (headers) => ({
    type: "http",
    method,
    url: withoutSecrets(url, auth, signer).href,
    headers: Object.fromEntries([...headers].filter(([name]) => name !== own && name !== "expect")),
    ...(body !== undefined && { body: body.toWellFormed() }),
  }));
}

export const checkAddress = ({ slug }: Pick<Host, "slug">): string =>
  `Check the API's address (snappy-os profile set ${slug} --base-url <url>).`;

/** Servers copy the query, key and all, into their redirects and next-page links. The rest keeps its spelling. */
export function withoutSecrets(url: URL, auth: AuthScheme, signer: Pick<Authenticator, "redact">): URL {
  const isSecret = (pair: string): boolean => {
    const [[name, value] = ["", ""]] = new URLSearchParams(pair);
    if (auth.type === "query" && name === auth.name) return true;
    return /token|key|secret/i.test(name) && signer.redact(value) === BLANK;
  };
  const clean = new URL(url);
  [clean.username, clean.password] = ["", ""];
  const pairs = url.search.slice(1).split("&");
  if (pairs.some(isSecret)) clean.search = pairs.filter((pair) => !isSecret(pair)).join("&");
  return clean;
}

function withoutEcho(bytes: Uint8Array, secret: string | undefined, signer: Authenticator): Uint8Array {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (!secret || secret.length < UNMISTAKABLE || !buffer.includes(secret)) return bytes;
  return Buffer.from(buffer.toString("latin1").replaceAll(secret, signer.redact(secret)), "latin1");
}

function contentOf({ body, headers = {} }: HttpRequest) {
  if (body === undefined) return undefined;
  return { bytes: Buffer.from(body), headers: { "content-type": headers["content-type"] ?? "text/plain" } };
}

/** Later layers win. */
function headersOf(...layers: (Record<string, string> | undefined)[]): Outcome<Headers> {
  const headers = new Headers();
  for (const [name, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name) || /[^\t\x20-\x7e\xa0-\xff]/.test(value)) {
      const message = `The header ${JSON.stringify(name)} holds a character that a header cannot carry.`;
      return fail("bad_arguments", message, "Leave out line breaks, and letters beyond Latin-1.");
    }
    headers.set(name, value);
  }
  return ok(headers);
}

function unanswered(
  host: Host,
  url: URL,
  error: unknown,
  { maxBytes, seconds }: { maxBytes: number; seconds: number },
  pageBytes: number,
): Unanswered {
  if (error instanceof TooLarge) {
    const message = `The reply from ${url.host} is larger than the limit of ${describeBytes(maxBytes)}.`;
    const limit = maxBytes === pageBytes ? "the pageBytes limit" : "that limit";
    return fail("too_large", message, `Ask for less at once, or raise ${limit} in Settings.`);
  }
  if (error instanceof TimedOut) {
    const hint = "Try again, or raise the apiSeconds limit in Settings.";
    return { ...fail("source_error", `${url.host} did not answer within ${seconds} s.`, hint), lost: "timeout" };
  }
  // A host with several addresses fails with one error for each, and no message of its own.
  const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  const hint = `Check that the server is running and that this machine can reach it. ${checkAddress(host)}`;
  return { ...fail("source_error", `No answer came from ${url.host}: ${cause}.`, hint), lost: "network" };
}
