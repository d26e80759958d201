import { fail, mapOk, messageOf, type Outcome, ok } from "../../contract/outcome.ts";
import type { Warning } from "../../contract/problem.ts";
import type { AuthScheme, Credential } from "../../contract/profile.ts";
import type { Setup } from "../../contract/remote.ts";
import { type CodeFlow, startCodeFlow } from "../api/auth/code-flow.ts";
import { proofOf } from "../api/auth/proof.ts";
import type { OAuthScheme } from "../api/auth/token-server.ts";
import type { RemoteCore } from "./core.ts";
import { credentialsOf, type StoredCredential, trialCredentials } from "./credentials.ts";
import type { Remotes } from "./remotes.ts";

export type Given = Credential & { tokenEnv?: string };
/** With a `url`, the person has yet to visit it, and `done` tells how that ended. */
export type SigningIn = { url?: string; done: Promise<Outcome<Warning[]>> };
export type SignIn = (slug: string, given: Given) => Promise<Outcome<SigningIn>>;

/** What a person is asked for. A database has no scheme. */
export function fieldsFor(scheme: AuthScheme | undefined): (keyof Credential)[] {
  if (!scheme) return ["password"];
  if (scheme.type === "none") return [];
  if (scheme.type === "basic") return ["username", "password"];
  return scheme.type === "oauth2" ? ["clientId", "clientSecret"] : ["token"];
}

/** What was given, less a form's empty fields, and with the stored OAuth client unless it names another. */
function credentialFrom({ slug, auth }: Setup, given: Given, stored: StoredCredential = {}): Outcome<StoredCredential> {
  if (auth?.type === "none") {
    const hint = `Say how it takes a credential, such as auth: {type: bearer}, in its profile (snappy-os profile ${slug}).`;
    return fail("bad_input", `${slug} is set to send no credential.`, hint);
  }
  const { tokenEnv: env, ...entered }: Given = Object.fromEntries(Object.entries(given).filter(([, value]) => value));
  if (env && (entered.token || entered.password))
    return fail("bad_input", "Both a secret and a variable that holds one were given.", "Give one of them.");

  const keepsClient = auth?.type === "oauth2" && (entered.clientId ?? stored.clientId) === stored.clientId;
  const client = keepsClient ? { clientId: stored.clientId, clientSecret: stored.clientSecret } : {};
  const credential = { ...client, ...entered, ...(env && { env }) };
  const [needed = "token"] = fieldsFor(auth);
  if (env || credential.token || credential[needed]) return ok(credential);
  const hint = `Run snappy-os signin ${slug} at a terminal, pipe the secret into it, or give --token-env.`;
  return fail("no_credential", `Signing in to ${slug} needs a ${FIELD_NAMES[needed]}.`, hint);
}

export const FIELD_NAMES: Record<keyof Credential, string> = {
  token: "token",
  username: "user name",
  password: "password",
  clientId: "client ID",
  clientSecret: "client secret",
  refreshToken: "refresh token",
};

export function signer({ workspace, closing }: RemoteCore, remotes: Omit<Remotes, "signIn">): SignIn {
  const waiting = new Map<string, CodeFlow<Warning[]>>();
  closing.addEventListener("abort", () => {
    for (const flow of waiting.values()) flow.cancel();
  });

  /** Signing in can take minutes, in which the name may come to mean another server, or nothing. */
  function unchanged({ slug, baseUrl }: Setup): Outcome<void> {
    const now = remotes.setup(slug);
    if (!now.ok || now.value.baseUrl === baseUrl) return mapOk(now, () => undefined);
    return fail("conflict", `${slug} was pointed elsewhere meanwhile.`, `Sign in again: snappy-os signin ${slug}`);
  }

  /** The stored credential stays unless the source takes the new one, or cannot be asked. */
  async function tryAndKeep(setup: Setup, credential: StoredCredential): Promise<Outcome<Warning[]>> {
    const { slug, auth } = setup;
    const trial = trialCredentials(workspace, slug, credential);
    const current = trial.current();
    const sendable = current.ok && auth ? proofOf(slug, auth, current.value) : current;
    const ready = sendable.ok ? unchanged(setup) : sendable;
    const checks = ready.ok ? await remotes.tryCredential(slug, trial) : ready;
    if (!checks.ok) {
      const { code, message } = checks.problem;
      return code === "auth_expired" ? fail(code, message, "It was not kept. Check it, and sign in again.") : checks;
    }

    const keep = workspace.db.transaction((): Outcome<void> => {
      const still = unchanged(setup);
      // The trial may have renewed it.
      const latest = still.ok ? trial.stored() : still;
      const saved = latest.ok ? credentialsOf(workspace, slug).save(latest.value) : latest;
      return mapOk(saved, () => remotes.signedIn(slug));
    });
    const doubt = checks.value.find(({ result }) => result !== "ok");
    const message = `The credential was kept without being confirmed. ${doubt?.message}`;
    return mapOk(keep.immediate(), () => (doubt ? [{ code: "unchecked", message }] : []));
  }

  async function visitProvider(
    setup: Setup,
    scheme: OAuthScheme,
    client: StoredCredential,
  ): Promise<Outcome<SigningIn>> {
    const { slug, baseUrl = "" } = setup;
    const server = { slug, workspace, scheme, apiOrigin: URL.parse(baseUrl)?.origin };
    const started = await startCodeFlow(server, client, (credential) => tryAndKeep(setup, credential));
    if (!started.ok) return started;
    const flow = started.value;
    waiting.get(slug)?.cancel();
    waiting.set(slug, flow);
    if (closing.aborted) flow.cancel();
    const done = flow.done
      .catch((error) => fail("internal", `Signing in to ${slug} failed: ${messageOf(error)}`, "Try again."))
      .finally(() => waiting.get(slug) === flow && waiting.delete(slug));
    return ok({ url: flow.url, done });
  }

  return async (slug, given) => {
    const setup = remotes.setup(slug);
    if (!setup.ok) return setup;
    const { auth, problem } = setup.value;
    if (problem) return { ok: false, problem };
    const stored = credentialsOf(workspace, slug).stored();
    const credential = stored.ok ? credentialFrom(setup.value, given, stored.value) : stored;
    if (!credential.ok) return credential;

    // An earlier attempt gives way, and frees its port.
    const earlier = waiting.get(slug);
    earlier?.cancel();
    await earlier?.done.catch(() => {});

    const { token, env, refreshToken } = credential.value;
    if (auth?.type === "oauth2" && auth.flow === "code" && !token && !env && !refreshToken)
      return visitProvider(setup.value, auth, credential.value);
    return ok({ done: tryAndKeep(setup.value, credential.value) });
  };
}
