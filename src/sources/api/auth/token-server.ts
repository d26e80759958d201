import type { ClientAuth } from "oauth4webapi";
import { z } from "zod";
import { type Failure, fail, messageOf, type Outcome, ok } from "../../../contract/outcome.ts";
import type { AuthScheme } from "../../../contract/profile.ts";
import type { StoredCredential } from "../../remote/credentials.ts";
import type { Host } from "../../remote/kind.ts";
import { redactor, secretsOf } from "./redactor.ts";

export type OAuthScheme = Extract<AuthScheme, { type: "oauth2" }>;
/** `apiOrigin` is where the source itself is. */
export type TokenServer = Pick<Host, "slug" | "workspace"> & { scheme: OAuthScheme; apiOrigin: string | undefined };
export type Grant = {
  type: "authorization_code" | "refresh_token" | "client_credentials";
  params: Record<string, string>;
};

export const TOKEN_TIMEOUT_MS = 20_000;
const EARLY_SECONDS = 60;

/**
 * More lenient than the standard, because real servers put errors inside HTTP 200, send nulls and invent token types,
 * and a reply refused for that may hold the only copy of a rotated refresh token.
 */
const optionalText = z.string().min(1).optional().catch(undefined);
const TokenReply = z
  .object({
    access_token: optionalText,
    refresh_token: optionalText,
    expires_in: z.coerce.number().positive().optional().catch(undefined),
    error: optionalText,
    error_description: optionalText,
  })
  .catch({});
type TokenReply = z.infer<typeof TokenReply> & { status: number };

const isOutage = ({ status, error = "" }: TokenReply): boolean =>
  status === 429 || status >= 500 || ["temporarily_unavailable", "server_error", "slow_down"].includes(error);
const isRefusal = (reply: TokenReply): boolean =>
  !reply.access_token && !isOutage(reply) && (reply.status === 401 || reply.error !== undefined);

/** Plain http is allowed where it exposes nothing more: on this machine, or on the server that gets the token anyway. */
export function checkSignInAddress({ slug, apiOrigin }: TokenServer, address: string): Outcome<URL> {
  const url = new URL(address);
  const isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  if (url.protocol === "https:" || isLoopback || url.origin === apiOrigin) return ok(url);
  return fail(
    "bad_input",
    `${slug} would sign in at ${url.origin}, which is not encrypted.`,
    `Give an https address under auth in its profile (snappy-os profile ${slug}).`,
  );
}

/**
 * Trades a grant for tokens, and gives `held` with them in it. It takes no signal: once the server has the request, it
 * may have spent the refresh token, and the reply must be heard.
 */
export async function requestTokens(
  server: TokenServer,
  held: StoredCredential,
  grant: Grant,
): Promise<Outcome<StoredCredential>> {
  const url = checkSignInAddress(server, server.scheme.tokenUrl);
  if (!url.ok) return url;
  const oauth = await import("oauth4webapi");
  const { clientId = "", clientSecret } = held;
  // The library's own Basic escapes dashes and dots too, which many servers do not undo.
  const pair = `${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret ?? "")}`;
  const byBasic: ClientAuth = (_server, _client, _body, headers) => headers.set("authorization", `Basic ${btoa(pair)}`);
  const secrets = redactor();
  secrets.learn(...secretsOf(held), clientSecret && pair, grant.params.code);

  const signal = AbortSignal.timeout(TOKEN_TIMEOUT_MS);
  async function send(clientAuth: ClientAuth, { origin, href }: URL): Promise<TokenReply> {
    const response = await oauth.genericTokenEndpointRequest(
      { issuer: origin, token_endpoint: href },
      { client_id: clientId },
      clientAuth,
      grant.type,
      grant.params,
      { signal, [oauth.allowInsecureRequests]: true },
    );
    const body = await response.json().catch(() => signal.throwIfAborted());
    return { ...TokenReply.parse(body), status: response.status };
  }

  let reply: TokenReply;
  try {
    reply = await send(clientSecret ? oauth.ClientSecretPost(clientSecret) : oauth.None(), url.value);
    // No description says which of the two ways a server takes the client's secret.
    if (clientSecret && isRefusal(reply) && reply.error !== "invalid_grant") {
      const second = await send(byBasic, url.value);
      if (!isRefusal(second) || second.error === "invalid_grant") reply = second;
    }
  } catch (error) {
    const cause = signal.aborted
      ? `no answer in ${TOKEN_TIMEOUT_MS / 1000} s`
      : messageOf(Object(error).cause ?? error);
    return fail(
      "source_error",
      secrets.redact(`The sign-in server of ${server.slug}, ${url.value.host}, cannot be reached: ${cause}.`),
      "Check the network, and try again.",
    );
  }

  const { access_token: token, refresh_token: refreshToken = held.refreshToken, expires_in: seconds } = reply;
  if (!token) return failureOf(server, reply, secrets.redact);
  // It counts as expired a little early, so that it cannot run out on its way to the source.
  const expiresAt = seconds && server.workspace.now().getTime() + Math.max(seconds - EARLY_SECONDS, seconds / 2) * 1000;
  return ok({ ...held, token, refreshToken, expiresAt });
}

function failureOf({ slug }: TokenServer, reply: TokenReply, redact: (text: string) => string): Failure {
  const words = [reply.error, reply.error_description].filter(Boolean).join(": ") || `HTTP ${reply.status}`;
  const said = redact(words).replace(/\s+/g, " ").slice(0, 200);
  if (isRefusal(reply))
    return fail(
      "auth_expired",
      `The sign-in server refused ${slug} (${said}).`,
      `Sign in again: snappy-os signin ${slug}`,
    );
  return fail(
    reply.status === 429 ? "rate_limited" : "source_error",
    `The sign-in server of ${slug} gave no token (${said}).`,
    isOutage(reply) ? "Try again later." : `Check auth.tokenUrl in its profile (snappy-os profile ${slug}).`,
  );
}
