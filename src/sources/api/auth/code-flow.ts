import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { finished } from "node:stream/promises";
import { fail, messageOf, type Outcome, ok } from "../../../contract/outcome.ts";
import type { StoredCredential } from "../../remote/credentials.ts";
import { checkSignInAddress, requestTokens, type TokenServer } from "./token-server.ts";

const WAIT_MINUTES = 10;

export type CodeFlow<T> = {
  /** The provider's page, for the person to visit. */
  url: string;
  /** Settles once the listener has closed. */
  done: Promise<Outcome<T>>;
  /** Stops waiting for the person. A code that has arrived is still traded and kept. */
  cancel(): void;
};

type Visit = { query: URLSearchParams; response: ServerResponse };

/** Plain text, since it may repeat the provider's words. */
function say(response: ServerResponse, status: number, text: string): ServerResponse {
  const headers = { "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" };
  return response.writeHead(status, { ...headers, "cache-control": "no-store", connection: "close" }).end(`${text}\n`);
}

/** OAuth's authorization code with PKCE, for a program on the person's own machine (RFC 8252). */
export async function startCodeFlow<T>(
  server: TokenServer,
  client: StoredCredential,
  keep: (credential: StoredCredential) => Promise<Outcome<T>>,
): Promise<Outcome<CodeFlow<T>>> {
  const { slug, scheme } = server;
  const again = `Try again: snappy-os signin ${slug}`;
  if (!scheme.authorizationUrl) {
    const hint = `Add auth.authorizationUrl to its profile (snappy-os profile ${slug}).`;
    return fail("bad_input", `${slug} names no page to sign in on.`, hint);
  }
  const tokenUrl = checkSignInAddress(server, scheme.tokenUrl);
  const page = tokenUrl.ok ? checkSignInAddress(server, scheme.authorizationUrl) : tokenUrl;
  if (!page.ok) return page;

  const oauth = await import("oauth4webapi");
  const state = oauth.generateRandomState();
  const verifier = oauth.generateRandomCodeVerifier();
  const challenge = await oauth.calculatePKCECodeChallenge(verifier);

  let settle: ((visit: Outcome<Visit>) => void) | undefined;
  const visited = new Promise<Outcome<Visit>>((resolve) => {
    settle = (visit) => {
      settle = undefined;
      resolve(visit);
    };
  });
  const listener = createServer((request, response) => {
    const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ""));
    // Any page can make the browser call this port, so only the state of this very sign-in is heard, and only once.
    if (settle && query.get("state") === state) settle(ok({ query, response }));
    else say(response, 400, "Snappy OS is not waiting for this sign-in.");
  });
  try {
    await once(listener.listen(scheme.port ?? 0, "127.0.0.1"), "listening");
  } catch (error) {
    const hint = `Close the program that uses it, or change auth.port in the profile of ${slug}.`;
    return fail("port_busy", `Signing in to ${slug} needs port ${scheme.port}: ${messageOf(error)}.`, hint);
  }
  const redirect = `http://127.0.0.1:${(listener.address() as AddressInfo).port}/callback`;
  const late = fail("timed_out", `Signing in to ${slug} was not finished in ${WAIT_MINUTES} minutes.`, again);
  const timer = setTimeout(() => settle?.(late), WAIT_MINUTES * 60_000);

  async function trade(query: URLSearchParams): Promise<Outcome<T>> {
    const code = query.get("code");
    if (!code) {
      const said = [query.get("error") ?? "no code was given", query.get("error_description")].filter(Boolean);
      return fail("auth_expired", `Access to ${slug} was not granted (${said.join(": ").slice(0, 200)}).`, again);
    }
    const params = { code, redirect_uri: redirect, code_verifier: verifier };
    const credential = await requestTokens(server, client, { type: "authorization_code", params });
    return credential.ok ? keep(credential.value) : credential;
  }

  async function finish(): Promise<Outcome<T>> {
    try {
      const visit = await visited;
      if (!visit.ok) return visit;
      const outcome = await trade(visit.value.query);
      const text = outcome.ok ? `You are signed in to ${slug}.` : outcome.problem.message;
      const sent = say(
        visit.value.response,
        outcome.ok ? 200 : 400,
        `${text}\nClose this tab and return to Snappy OS.`,
      );
      // The person may have closed the tab already.
      await finished(sent).catch(() => {});
      return outcome;
    } finally {
      clearTimeout(timer);
      listener.close().closeAllConnections();
      await once(listener, "close");
    }
  }

  const params = {
    ...(scheme.scopes?.length ? { scope: scheme.scopes.join(" ") } : {}),
    ...scheme.params,
    response_type: "code",
    client_id: client.clientId ?? "",
    redirect_uri: redirect,
    state,
    code_challenge: challenge,
    code_challenge_method: "S256",
  };
  for (const [name, value] of Object.entries(params)) page.value.searchParams.set(name, value);
  const cancel = () => settle?.(fail("interrupted", `Signing in to ${slug} was given up.`, again));
  return ok({ url: page.value.href, done: finish(), cancel });
}
