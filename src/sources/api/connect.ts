import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { fail, mapOk, type Outcome, ok } from "../../contract/outcome.ts";
import type { Problem, Warning } from "../../contract/problem.ts";
import type { AuthScheme, Profile } from "../../contract/profile.ts";
import type { ConnectRequest } from "../../contract/source.ts";
import { trialCredentials } from "../remote/credentials.ts";
import type { Connected, Host } from "../remote/kind.ts";
import { applyProfile } from "./apply-profile.ts";
import { authenticator } from "./auth/authenticator.ts";
import { openConnection } from "./connection.ts";
import type { Connector } from "./connector.ts";
import { openClient } from "./http/client.ts";
import { keepNames } from "./keep-names.ts";
import { pressFile, type Reading } from "./press/press.ts";
import { type Pressed, pressUrl } from "./press/press-url.ts";
import { splitSecret, type TypedUrl } from "./press/typed-url.ts";
import { loadConnector, saveConnector } from "./store.ts";

type Request = ConnectRequest & { path: string };

const PROBE_MS = 8_000;
const MESSAGE_CHARACTERS = 500;
const BEARER: AuthScheme = { type: "bearer" };

export const isHttp = (target: string): boolean => /^https?:\/\//i.test(target);

export async function connectApi(host: Host, request: Request, profile: Profile): Promise<Outcome<Connected>> {
  const stored = loadConnector(host.folder);
  if (!stored.ok && stored.problem.code === "newer_format") return stored;
  const earlier = stored.ok ? stored.value : undefined;
  const split = isHttp(request.path) ? splitSecret(request.path) : ok(undefined);
  if (!split.ok) return split;
  const typed = split.value;

  const limit = host.workspace.settings.limits().descriptionBytes;
  const reading = { limit, encoding: request.encoding, baseUrl: profile.baseUrl };
  const pressed = typed
    ? mapOk(await fetchAndPress(host, typed, profile, reading), ({ connector }) => connector)
    : await pressFile(request.path, reading);
  if (!pressed.ok) return pressed;
  const connector = keepNames(pressed.value, earlier?.connector);
  const applied = applyProfile(connector, profile);
  if (!applied.ok) return applied;

  const { baseUrl } = applied.value;
  const warnings: Warning[] = [];
  let auth: AuthScheme | undefined;
  if (typed?.secret) {
    const elsewhere = URL.parse(baseUrl ?? "")?.origin !== typed.url.origin;
    if (elsewhere || request.token || request.tokenEnv) {
      const message = "The credential in the URL served to read the description, and was not kept.";
      warnings.push({ code: "credential_dropped", message });
    } else {
      const saved = host.credentials.save(typed.secret.credential);
      if (!saved.ok) return saved;
      auth = typed.secret.auth;
    }
  }
  if (!baseUrl) {
    const message = `The description does not say where the API is, so nothing can be read yet. Set its address: snappy-os profile set ${host.slug} --base-url <url>`;
    warnings.push({ code: "no_base_url", message });
  }
  if (hasCredential(host)) {
    const settled = auth ?? profile.auth;
    const declared = connector.auth.filter(({ type }) => type !== "none");
    const tried = await trySchemes(
      host,
      applied.value,
      profile,
      settled ? [settled] : [declared[0] ?? BEARER, BEARER, ...declared],
    );
    warnings.push(...tried.warnings);
    if (!isDeepStrictEqual(tried.scheme, applied.value.auth[0])) auth = tried.scheme;
  }

  saveConnector(host.folder, connector, earlier);
  return ok({ location: typed?.url.href ?? resolve(request.path), profile: auth && { auth }, warnings });
}

function hasCredential({ credentials }: Host): boolean {
  const stored = credentials.stored();
  return stored.ok && stored.value !== undefined;
}

/**
 * The source's credential goes only to the API's origin. Until a base URL says which that is, the URL may be a
 * stranger's that only hosts the description, so it is first asked without.
 */
async function fetchAndPress(
  host: Host,
  { url, secret }: TypedUrl,
  profile: Profile,
  reading: Reading,
): Promise<Outcome<Pressed>> {
  const own = !profile.baseUrl || new URL(profile.baseUrl).origin === url.origin;
  async function press(auth: AuthScheme, credentials = host.credentials) {
    const trial = { ...host, credentials, reportAuth() {} };
    const { read } = openClient({ host: trial, baseUrl: url, auth, headers: own ? profile.headers : undefined });
    const pressed = await pressUrl({ ...reading, url, read });
    if (pressed.ok) return pressed;
    // A server may quote the credential back. Half of one would not be recognised, so the cut comes last.
    const { code, message, hint } = pressed.problem;
    return fail(code, authenticator(trial, auth).redact(message).slice(0, MESSAGE_CHARACTERS), hint);
  }
  const unsigned = () => press({ type: "none" });
  const signed = () => press(profile.auth ?? BEARER);

  if (secret) return press(secret.auth, trialCredentials(host.workspace, host.slug, secret.credential));
  if (!own || !hasCredential(host)) return unsigned();
  if (profile.baseUrl) {
    // A dead token must not hide a public description.
    const first = await signed();
    const second = first.ok || first.problem.code === "too_large" ? first : await unsigned();
    return second.ok ? second : first;
  }
  const first = await unsigned();
  if (first.ok ? first.value.whole : first.problem.code === "too_large") return first;
  const second = await signed();
  return second.ok || !first.ok ? second : first;
}

type Tried = { scheme: AuthScheme; warnings: Warning[]; refusal?: Problem };

/** The first scheme, unless the API refuses it and accepts another. */
async function trySchemes(host: Host, connector: Connector, profile: Profile, schemes: AuthScheme[]): Promise<Tried> {
  const signal = AbortSignal.timeout(PROBE_MS);
  async function probe(scheme: AuthScheme): Promise<Tried & { accepted: boolean }> {
    const tried = { scheme, warnings: [] as Warning[], accepted: false, refusal: undefined as Problem | undefined };
    const reportAuth = (problem?: Problem): void => {
      tried.refusal ??= problem;
      tried.accepted = !tried.refusal;
    };
    const opened = openConnection(
      { ...host, reportAuth },
      { ...connector, auth: [scheme] },
      { ...profile, auth: scheme },
    );
    if (!connector.baseUrl || !opened.ok) return tried;
    const checks = await opened.value.probe(signal).finally(() => opened.value.close());
    for (const { result, message, hint } of checks) {
      if (result !== "failed" && result !== "warning") continue;
      const text = signal.aborted
        ? `The API did not answer within ${PROBE_MS / 1000} s, so the credential is untried.`
        : [message, hint].join(" ").trim();
      tried.warnings.push({ code: "probe", message: text });
    }
    return tried;
  }

  const [first = BEARER, ...others] = schemes.filter(
    (one, at) => schemes.findIndex((other) => isDeepStrictEqual(one, other)) === at,
  );
  const usual = await probe(first);
  for (const scheme of usual.refusal ? others : []) {
    const other = await probe(scheme);
    if (other.accepted) return other;
  }
  if (usual.refusal) host.reportAuth(usual.refusal);
  return usual;
}
