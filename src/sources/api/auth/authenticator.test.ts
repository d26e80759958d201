import { expect, onTestFinished, test, vi } from "vitest";
import { testHome } from "../../../../test/support/home.ts";
import { CLIENT, oauthServer } from "../../../../test/support/oauth-server.ts";
import { leaseTable } from "../../../jobs/leases.ts";
import { openWorkspace } from "../../../workspace/workspace.ts";
import { credentialsOf } from "../../remote/credentials.ts";
import { authenticator } from "./authenticator.ts";
import { checkSignInAddress } from "./token-server.ts";

function open(scheme, credential, { home = testHome().home, env = {} } = {}) {
  const clock = { now: Date.now() };
  const workspace = openWorkspace({ home, env, now: () => new Date(clock.now) }).value;
  onTestFinished(workspace.close);
  const credentials = credentialsOf(workspace, "shop");
  if (credential) credentials.save(credential);
  const reported = [];
  const auth = authenticator({ slug: "shop", workspace, credentials, reportAuth: (p) => reported.push(p) }, scheme);
  async function sign(signal, address = "https://api.example.test/things?ids=1,2&q=a%20b") {
    const [url, headers] = [new URL(address), new Headers()];
    const { value: used, problem } = await auth.sign(url, headers, signal);
    return { used, problem, search: url.search, headers: Object.fromEntries(headers) };
  }
  return { auth, sign, home, workspace, clock, reported, credentials, stored: () => credentials.stored().value };
}

const expired = (server) => ({ ...CLIENT, token: "old-token", refreshToken: server.issue("refresh"), expiresAt: 1 });
const basic = (pair) => ({ authorization: `Basic ${Buffer.from(pair).toString("base64")}` });
const OAUTH = { type: "oauth2", flow: "code", tokenUrl: "http://127.0.0.1:1/token" };

test.each([
  [{ type: "bearer" }, { token: "abc" }, { authorization: "Bearer abc" }],
  [{ type: "bearer" }, { token: "bearer abc" }, { authorization: "Bearer abc" }],
  [{ type: "bearer" }, { env: "KEY" }, { authorization: "Bearer from-env" }],
  [{ type: "bearer" }, undefined, {}],
  [{ type: "none" }, { env: "UNSET" }, {}],
  [{ type: "basic" }, { username: "zoë", password: "пароль:1" }, basic("zoë:пароль:1")],
  [{ type: "basic" }, { username: "ops", env: "KEY" }, basic("ops:from-env")],
  [{ type: "basic" }, { token: "ops:word" }, basic("ops:word")],
  [{ type: "basic" }, { token: "sk_1" }, basic("sk_1:")],
  [{ type: "basic" }, undefined, {}],
  [{ type: "header", name: "X-Key" }, { token: "abc" }, { "x-key": "abc" }],
  [{ type: "header", name: "Authorization", prefix: "token" }, { token: "abc" }, { authorization: "token abc" }],
  [OAUTH, { env: "KEY" }, { authorization: "Bearer from-env" }],
  [OAUTH, undefined, {}],
])("%j with %j sends %j", async (scheme, credential, headers) => {
  const signed = await open(scheme, credential, { env: { KEY: "from-env\n" } }).sign();
  expect([signed.problem, signed.headers]).toEqual([undefined, headers]);
});

test("a key in the query replaces an older one, and leaves the rest as it was written", async () => {
  const { sign } = open({ type: "query", name: "key" }, { token: "a&b c" });
  expect((await sign(undefined, "https://api.example.test/?ids=1,2&key=old&q=a%20b")).search).toBe(
    "?ids=1,2&q=a%20b&key=a%26b%20c",
  );
});

test.each([
  ["first-half\nsecond-half", "a line break"],
  ["first-half…", "a character that cannot be sent"],
])("the token %j is refused without being quoted", async (token, cause) => {
  const { problem, headers } = await open({ type: "bearer" }, { token }).sign();
  expect(problem).toMatchObject({ code: "bad_input", message: `The token for shop holds ${cause}.` });
  expect(JSON.stringify(problem)).not.toContain("half");
  expect(headers).toEqual({});
});

test("secrets are blanked raw, URL-encoded and in base64, also after they are replaced", async () => {
  const password = 'p@ss "word"/+?>>';
  const { auth, sign, credentials } = open({ type: "basic" }, { username: "operations", password });
  expect(auth.redact(`before any request: ${password}`)).toBe("before any request: [secret]");
  const { headers, used } = await sign();
  credentials.save({ token: "another-key" });
  await auth.renew(used);

  const pair = headers.authorization.slice("Basic ".length);
  const forms = [password, encodeURIComponent(password), "p%40ss+%22word%22%2F%2B%3F%3E%3E", btoa(password), pair];
  for (const form of [...forms, encodeURIComponent(pair), JSON.stringify(password).slice(1, -1), "another-key"])
    expect(auth.redact(`operations sent ${form}.`)).toBe("operations sent [secret].");
});

test("signing does not read the secrets each time, yet takes up a credential that another process saved", async () => {
  const first = open({ type: "bearer" }, { token: "one" });
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => vi.useRealTimers());
  const reads = vi.spyOn(first.workspace.secrets, "get");
  for (let i = 0; i < 50; i++) await first.sign();
  expect(reads).toHaveBeenCalledOnce();
  expect((await first.auth.renew("one")).value).toBe(false);

  const other = open({ type: "bearer" }, { token: "two" }, { home: first.home });
  expect((await first.auth.renew("one")).value).toBe(true);
  expect((await first.sign()).used).toBe("two");
  other.credentials.save({ token: "three" });
  vi.advanceTimersByTime(1_000);
  expect((await first.sign()).used).toBe("three");
});

test.each(["post", "basic"])(
  "client credentials get a token by %s, and another just before it expires",
  async (way) => {
    const server = await oauthServer({ clientAuth: way });
    const { sign, clock } = open(server.scheme({ flow: "client_credentials" }), CLIENT);
    expect((await sign()).headers).toEqual({ authorization: `Bearer ${server.issued[0]}` });
    expect(server.grants.at(-1)).toMatchObject({ grant_type: "client_credentials", scope: "things.read offline" });
    clock.now += 3_500_000;
    expect((await sign()).used).toBe(server.issued[0]);
    clock.now += 50_000;
    expect((await sign()).used).toBe(server.issued[1]);
  },
);

test("a token that lives for seconds is not renewed for every request", async () => {
  const server = await oauthServer({ expiresIn: "30" });
  const { sign } = open(server.scheme(), expired(server));
  expect((await sign()).used).toBe((await sign()).used);
  expect(server.grants).toHaveLength(1);
});

test("many requests and two holders of one home spend a rotating refresh token once", async () => {
  const server = await oauthServer();
  const first = open(server.scheme(), expired(server));
  const second = open(server.scheme(), undefined, { home: first.home });
  const signed = await Promise.all([first, second, first, second, first].map(({ sign }) => sign()));

  expect(server.grants).toHaveLength(1);
  expect(new Set(signed.map(({ used }) => used))).toEqual(server.accessTokens);
  expect([first.stored().refreshToken]).toEqual([...server.refreshTokens]);

  const renewals = await Promise.all([first, second].map(({ auth }) => auth.renew(signed[0].used)));
  expect(renewals.map(({ value }) => value)).toEqual([true, true]);
  expect(server.grants).toHaveLength(2);
});

test("a rotated refresh token is saved though the caller has gone", async () => {
  const caller = new AbortController();
  const server = await oauthServer({ beforeToken: () => caller.abort() });
  const { sign, stored } = open(server.scheme(), expired(server));
  await sign(caller.signal);
  expect(server.grants).toHaveLength(1);
  expect([stored().refreshToken]).toEqual([...server.refreshTokens]);
});

test("a caller can stop waiting for another's refresh", async () => {
  const server = await oauthServer();
  const { sign, workspace } = open(server.scheme(), expired(server));
  onTestFinished(leaseTable(workspace.db).acquire("token:shop").release);
  expect((await sign(AbortSignal.timeout(60))).problem.code).toBe("interrupted");
  expect(server.grants).toEqual([]);
});

test("the refresh token is kept when the reply brings none", async () => {
  const server = await oauthServer({ rotates: false });
  const before = expired(server);
  const { sign, stored } = open(server.scheme(), before);
  expect(stored()).toEqual(before);
  const { used } = await sign();
  expect(stored()).toMatchObject({ token: server.issued[1], refreshToken: before.refreshToken });
  expect(used).toBe(server.issued[1]);
});

test.each([[{ token: "entered-meanwhile" }], [undefined]])("a refresh does not undo a change to %j", async (next) => {
  const server = await oauthServer();
  const { sign, stored, credentials } = open(server.scheme(), expired(server));
  server.beforeToken = () => void credentials.save(next);
  expect((await sign()).used).toBe(next?.token);
  expect(stored()).toEqual(next);
});

test("a spent refresh token is auth_expired, and is not quoted", async () => {
  const server = await oauthServer();
  const { sign, reported } = open(server.scheme(), { ...CLIENT, refreshToken: "long-revoked" });
  const { problem } = await sign();
  expect(problem).toMatchObject({ code: "auth_expired", message: expect.stringContaining("[secret] is spent") });
  expect(reported).toEqual([problem]);
  expect(server.grants).toHaveLength(1);
});

test.each([
  [[200, { error: "bad_refresh_token" }], "auth_expired"],
  [[401, "Unauthorized"], "auth_expired"],
  [[503, "<html>Down</html>"], "source_error"],
  [[500, { error: "invalid_grant" }], "source_error"],
  [[400, { error: "temporarily_unavailable" }], "source_error"],
  [[403, "<html>Blocked by a proxy</html>"], "source_error"],
  [[200, "<html>Sign in to the Wi-Fi</html>"], "source_error"],
  [[307, {}, { location: "/things" }], "source_error"],
  [[429, { error: "too_many" }], "rate_limited"],
  ["closed", "source_error"],
])("a token server that answers %j gives %s, and the credential stays", async (reply, code) => {
  const server = await oauthServer({ beforeToken: () => reply });
  if (reply === "closed") server.close();
  const before = expired(server);
  const { sign, stored, reported } = open(server.scheme(), before);
  expect((await sign()).problem.code).toBe(code);
  expect(reported).toHaveLength(code === "auth_expired" ? 1 : 0);
  expect(stored()).toEqual(before);
});

test.each([
  ["https://login.example.test/token", true],
  ["http://localhost:8080/token", true],
  ["http://[::1]/token", true],
  ["http://git.example.test:3000/token", true],
  ["http://git.example.test/token", false],
  ["http://127.0.0.1.example.test/token", false],
])("beside an API at http://git.example.test:3000, may a secret go to %s? %s", (address, allowed) => {
  expect(checkSignInAddress({ slug: "shop", apiOrigin: "http://git.example.test:3000" }, address).ok).toBe(allowed);
});
