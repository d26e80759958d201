import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export const CLIENT = { clientId: "client-7", clientSecret: "s3cret+of/the-client" };

/**
 * A strict authorization server, and at `/things` an API that takes its access tokens. A code works once and only with
 * its PKCE verifier. A refresh token works once, and a second use revokes every token.
 */
export async function oauthServer(options = {}) {
  const codes = new Map();
  const server = {
    origin: "",
    /** Where it takes the client's secret: `post` or `basic`. */
    clientAuth: "post",
    rotates: true,
    expiresIn: 3600,
    denies: false,
    /** Awaited before a token request is handled. It may give `[status, body]` to answer with. */
    beforeToken: undefined,
    /** When set, the API answers with this status. */
    apiStatus: undefined,
    accessTokens: new Set(),
    refreshTokens: new Set(),
    /** Every secret that it has handed out. */
    issued: [],
    /** The body of each token request. */
    grants: [],
    /** The Authorization header of each request that the API refused. */
    refused: [],
    ...options,
    issue(kind: "access" | "refresh") {
      const token = `${kind}-${randomUUID()}`;
      server[`${kind}Tokens`].add(token);
      server.issued.push(token);
      return token;
    },
    scheme: (more = {}) => ({
      type: "oauth2",
      flow: "code",
      authorizationUrl: `${server.origin}/authorize`,
      tokenUrl: `${server.origin}/token`,
      scopes: ["things.read", "offline"],
      ...more,
    }),
  };

  function authorize({ client_id, redirect_uri, state, code_challenge, code_challenge_method }) {
    if (client_id !== CLIENT.clientId || code_challenge_method !== "S256") return [400, { error: "invalid_request" }];
    const code = randomUUID();
    codes.set(code, { redirect_uri, code_challenge });
    const answer = server.denies ? { error: "access_denied", error_description: "<b>No</b>" } : { code };
    return [302, {}, { location: `${redirect_uri}?${new URLSearchParams({ ...answer, state, iss: server.origin })}` }];
  }

  async function token(form, authorization = "") {
    server.grants.push(form);
    const instead = await server.beforeToken?.(form);
    if (instead) return instead;
    const [id, secret] =
      server.clientAuth === "post"
        ? [form.client_id, form.client_secret]
        : atob(authorization.slice("Basic ".length)).split(":").map(decodeURIComponent);
    if (id !== CLIENT.clientId || secret !== CLIENT.clientSecret) return [401, { error: "invalid_client" }];

    if (form.grant_type === "authorization_code") {
      const asked = codes.get(form.code);
      codes.delete(form.code);
      const challenge = createHash("sha256").update(String(form.code_verifier)).digest("base64url");
      if (asked?.code_challenge !== challenge || asked.redirect_uri !== form.redirect_uri)
        return [400, { error: "invalid_grant" }];
    }
    if (form.grant_type === "refresh_token") {
      if (!server.refreshTokens.has(form.refresh_token)) {
        server.accessTokens.clear();
        server.refreshTokens.clear();
        return [400, { error: "invalid_grant", error_description: `${form.refresh_token} is spent` }];
      }
      if (server.rotates) server.refreshTokens.delete(form.refresh_token);
    }
    const refreshes =
      form.grant_type === "authorization_code" || (form.grant_type === "refresh_token" && server.rotates);
    const tokens = { access_token: server.issue("access"), refresh_token: refreshes ? server.issue("refresh") : null };
    return [200, { ...tokens, token_type: "Bearer", expires_in: server.expiresIn }];
  }

  function things(authorization = "") {
    if (server.apiStatus) return [server.apiStatus, { message: "Not now" }];
    if (server.accessTokens.has(authorization.slice("Bearer ".length))) return [200, [{ id: 1, name: "anvil" }]];
    server.refused.push(authorization);
    return [401, { message: `Bad credential: ${authorization}` }];
  }

  const http = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, server.origin);
    const { authorization } = request.headers;
    const routes = {
      "/authorize": () => authorize(Object.fromEntries(searchParams)),
      "/token": async () => token(Object.fromEntries(new URLSearchParams(await text(request))), authorization),
      "/things": () => things(authorization),
    };
    const [status, body, headers] = (await routes[pathname]?.()) ?? [404, {}];
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  server.origin = `http://127.0.0.1:${http.address().port}`;
  const close = () => http.close().closeAllConnections();
  onTestFinished(close);
  return Object.assign(server, { close });
}
