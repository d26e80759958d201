import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { CLIENT, oauthServer } from "../../../test/support/oauth-server.ts";
import { openTestApp } from "../../../test/support/test-app.ts";
import { packageFile } from "../../workspace/package-files.ts";
import { credentialsOf } from "./credentials.ts";

const BIN = packageFile("dist/server/snappy-os.js");
const THING = { type: "object", properties: { id: { type: "integer" }, name: { type: "string" } } };
const LIST = { 200: { content: { "application/json": { schema: { type: "array", items: THING } } } } };

async function openShop(authOf = (server) => server.scheme(), env = {}) {
  const server = await oauthServer();
  const opened = await openTestApp({ env });
  const description = {
    openapi: "3.0.3",
    info: { title: "Shop" },
    paths: { "/things": { get: { operationId: "listThings", responses: LIST } } },
  };
  const path = opened.file("shop.json", JSON.stringify(description));
  await opened.call("connect", { path, name: "shop", baseUrl: server.origin });
  expect(await opened.call("profile.set", { slug: "shop", auth: authOf(server) })).toMatchObject({ ok: true });
  const credentials = credentialsOf(opened.app.workspace, "shop");
  return {
    ...opened,
    server,
    credentials,
    stored: () => credentials.stored().value,
    signin: (given = {}) => opened.call("signin", { slug: "shop", ...given }),
    source: async () => (await opened.call("sources")).sources[0],
    read: () => opened.call("read", { handle: "shop_list_things" }),
    /** The command, with `input` piped in. `onError` hears its standard error. */
    pipe: (input, args = [], onError = () => {}) =>
      new Promise((resolve) => {
        const child = execFile(process.execPath, [BIN, "--home", opened.home, "signin", "shop", ...args], (_, out) =>
          resolve({ ...JSON.parse(out), exit: child.exitCode }),
        );
        child.stderr.on("data", onError);
        child.stdin.end(input);
      }),
  };
}

const bearer = () => ({ type: "bearer" });
const visit = async (url) => (await fetch(url)).text();
const redirectOf = (url) => new URL(url).searchParams.get("redirect_uri");

test("a token is tried first: a refused one changes nothing, and a good one ends auth_expired", async () => {
  const { server, signin, stored, read, source } = await openShop(bearer);
  const first = server.issue("access");
  expect(await signin({ token: ` ${first}\n`, password: "" })).toMatchObject({ ok: true, warnings: [] });

  const refused = await signin({ token: "mistyped-token" });
  expect(refused.error.code).toBe("auth_expired");
  expect(JSON.stringify(refused)).not.toContain("mistyped-token");
  for (const [given, code] of [
    [{}, "no_credential"],
    [{ tokenEnv: "UNSET" }, "no_credential"],
    [{ token: "two\nlines" }, "bad_input"],
    [{ token: "one", tokenEnv: "OTHER" }, "bad_input"],
  ])
    expect((await signin(given)).error.code).toBe(code);
  expect(stored()).toEqual({ token: first });
  expect((await source()).problem).toBeUndefined();

  server.accessTokens.clear();
  expect((await read()).error.code).toBe("auth_expired");
  expect((await source()).state).toBe("auth_expired");
  expect((await signin({ token: server.issue("access") })).source.problem).toBeUndefined();
  expect((await read()).rows).toEqual([{ id: 1, name: "anvil" }]);
});

test("a credential that cannot be checked is kept, with a warning", async () => {
  const { server, signin, stored } = await openShop(bearer);
  server.apiStatus = 404;
  expect((await signin({ token: "perhaps" })).warnings).toMatchObject([{ code: "unchecked" }]);
  expect(stored()).toEqual({ token: "perhaps" });
});

test("a variable is stored by its name, and only the person may sign in", async () => {
  const env = {};
  const { server, signin, stored, call } = await openShop(undefined, env);
  env.SHOP_TOKEN = server.issue("access");
  const asGuest = await call("signin", { slug: "shop", tokenEnv: "SHOP_TOKEN" }, { name: "guest" });
  expect([asGuest.error.code, stored()]).toEqual(["forbidden", undefined]);
  expect(await signin({ tokenEnv: "SHOP_TOKEN" })).toMatchObject({ ok: true, warnings: [] });
  expect(stored()).toEqual({ env: "SHOP_TOKEN" });
});

test("client credentials are traded at once, and a wrong secret is refused", async () => {
  const { server, signin, stored } = await openShop((server) => server.scheme({ flow: "client_credentials" }));
  expect((await signin({ ...CLIENT, clientSecret: "wrong" })).error.message).toContain("invalid_client");
  expect(stored()).toBeUndefined();
  expect(await signin(CLIENT)).toMatchObject({ ok: true, warnings: [] });
  expect(stored()).toMatchObject({ ...CLIENT, token: server.issued[0] });
});

test("the code flow signs in, reconnects in one click, and leaves secrets in secrets.json alone", async () => {
  const { server, signin, stored, read, source, call, home } = await openShop((server) =>
    server.scheme({ params: { access_type: "offline", state: "fixed" } }),
  );
  const started = await signin(CLIENT);
  const asked = new URL(started.url).searchParams;
  expect(Object.fromEntries(asked)).toMatchObject({ scope: "things.read offline", access_type: "offline" });
  for (const query of ["", "?code=x", "?code=x&state=fixed", "?error=access_denied&state=other"])
    expect((await fetch(redirectOf(started.url) + query)).status).toBe(400);
  expect([server.grants, stored()]).toEqual([[], undefined]);

  expect(await visit(started.url)).toBe("You are signed in to shop.\nClose this tab and return to Snappy OS.\n");
  await expect(fetch(redirectOf(started.url))).rejects.toThrow();
  server.accessTokens.clear();
  expect((await read()).rows).toHaveLength(1);

  server.accessTokens.clear();
  server.refreshTokens.clear();
  const expired = await read();
  expect([expired.error.code, (await source()).state]).toEqual(["auth_expired", "auth_expired"]);
  const again = await signin();
  await visit(again.url);
  expect((await source()).problem).toBeUndefined();
  const synced = await call("sync", { slug: "shop" });
  expect(synced.tables).toMatchObject([{ name: "things", rows: 1 }]);

  const replies = [
    started,
    expired,
    again,
    synced,
    await call("activity"),
    await call("profile.show", { slug: "shop" }),
  ];
  const secrets = [CLIENT.clientSecret, ...server.issued];
  const holdsSecret = (content) => secrets.some((secret) => content.includes(secret));
  expect(holdsSecret(JSON.stringify([replies, await call("doctor")]))).toBe(false);
  // Reading a database in this process would drop SQLite's locks on it, so this comes last.
  const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const holders = files.filter(({ parentPath, name }) => holdsSecret(readFileSync(join(parentPath, name))));
  expect(holders.map(({ name }) => name)).toEqual(["secrets.json"]);
});

test.each([
  ["a denial", { denies: true }, CLIENT, "access_denied"],
  ["a wrong client secret", {}, { ...CLIENT, clientSecret: "wrong" }, "invalid_client"],
  ["a token that the API refuses", { apiStatus: 401 }, CLIENT, "401"],
])("%s after the verb has returned shows on the page and on the source", async (_, fault, client, cause) => {
  const { server, signin, stored, source } = await openShop();
  const { url } = await signin(client);
  Object.assign(server, fault);
  const page = await fetch(url);
  expect(page.headers.get("content-type")).toMatch(/^text\/plain/);
  expect(await page.text()).toContain(cause);
  await expect.poll(async () => (await source()).problem?.message).toContain(cause);
  expect(stored()).toBeUndefined();
});

test("a sign-in that nobody finishes expires", async () => {
  const { signin, source } = await openShop();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const { url } = await signin(CLIENT);
  vi.advanceTimersByTime(10 * 60_000);
  vi.useRealTimers();
  await expect.poll(async () => (await source()).problem?.message).toContain("not finished in 10 minutes");
  await expect(fetch(redirectOf(url))).rejects.toThrow();
});

test("a second attempt takes over the first one's port, and closing the home frees it", async () => {
  const { server, signin, call, app, source } = await openShop();
  const setPort = (url) =>
    call("profile.set", { slug: "shop", auth: server.scheme({ port: Number(new URL(url).port) }) });
  const first = await signin(CLIENT);
  await setPort(redirectOf(first.url));
  const second = await signin(CLIENT);
  expect(redirectOf(second.url)).toBe(redirectOf(first.url));
  expect(await visit(first.url)).toContain("not waiting for this sign-in");
  expect((await source()).problem?.code).not.toBe("interrupted");

  await setPort(server.origin);
  expect((await signin(CLIENT)).error.code).toBe("port_busy");
  await setPort(redirectOf(first.url));
  const last = await signin(CLIENT);
  await app.close();
  await expect(fetch(redirectOf(last.url))).rejects.toThrow();
});

test("nothing is stored for a source that was disconnected while the person was away", async () => {
  const { signin, call, stored } = await openShop();
  const { url } = await signin(CLIENT);
  await call("disconnect", { slug: "shop" });
  expect(await visit(url)).toContain('no source named "shop"');
  expect(stored()).toBeUndefined();
});

test("two processes that find the token expired refresh it once", async () => {
  const { server, credentials, run, stored } = await openShop();
  credentials.save({ ...CLIENT, token: "old-token", refreshToken: server.issue("refresh") });
  // The token server answers only once the API has refused both, so both want a refresh at the same moment.
  server.beforeToken = () => vi.waitUntil(() => server.refused.length >= 2, { timeout: 18_000 }).then(() => {});
  server.refused.length = 0;
  const reads = await Promise.all([run("read", "shop_list_things"), run("read", "shop_list_things")]);
  expect(reads.map(({ rows }) => rows?.length)).toEqual([1, 1]);
  expect(server.grants).toHaveLength(1);
  expect([stored().refreshToken]).toEqual([...server.refreshTokens]);
});

test("the command takes a piped token or JSON, and never quotes what it cannot read", async () => {
  const { server, pipe, stored } = await openShop(bearer);
  const token = server.issue("access");
  const broken = await pipe(`{"token": ${token}}`);
  expect(broken).toMatchObject({ exit: 2, error: { code: "bad_input" } });
  expect(JSON.stringify(broken)).not.toContain("access-");
  expect(await pipe(`\ufeff${token}\r\n`)).toMatchObject({ exit: 0 });
  expect(stored()).toEqual({ token });
  expect(await pipe(JSON.stringify({ token: server.issue("access") }))).toMatchObject({ exit: 0 });
  expect(stored()).toEqual({ token: server.issued[1] });
});

test("the command prints the provider's page on standard error, and waits for the person", async () => {
  const { server, pipe, stored } = await openShop();
  const follow = (said) => visit(/http:\S+/.exec(said)[0]);
  const reply = await pipe(CLIENT.clientSecret, ["--client-id", CLIENT.clientId], follow);
  expect(reply).toMatchObject({ exit: 0, source: { slug: "shop" } });
  expect(stored()).toMatchObject({ ...CLIENT, token: server.issued[0] });
});

test.runIf(process.platform === "linux")("at a terminal the secret is asked for, and not shown", async () => {
  const { server, home, stored } = await openShop(bearer);
  const token = server.issue("access");
  async function type(keys) {
    const env = { PATH: process.env.PATH, NODE: process.execPath, BIN, SNAPPY_HOME: home };
    const terminal = spawn("script", ["-qec", '"$NODE" "$BIN" signin shop', "/dev/null"], { env });
    onTestFinished(() => void terminal.kill());
    let screen = "";
    terminal.stdout.on("data", (text) => {
      screen += text;
      if (screen.endsWith("(not shown): ")) terminal.stdin.write(keys);
    });
    const [exit] = await once(terminal, "close");
    return { exit, screen };
  }
  expect(await type(`${token}\x03`)).toEqual({ exit: 1, screen: expect.stringContaining("Nothing was changed.") });
  expect(stored()).toBeUndefined();
  const { exit, screen } = await type(`${token}\r`);
  expect([exit, stored()]).toEqual([0, { token }]);
  expect(screen).toContain("Signed in to shop.");
  expect(screen).not.toContain(token);
});
