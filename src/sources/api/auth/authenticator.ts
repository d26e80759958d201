import { mapOk, type Outcome, ok } from "../../../contract/outcome.ts";
import type { AuthScheme } from "../../../contract/profile.ts";
import type { StoredCredential } from "../../remote/credentials.ts";
import type { Host } from "../../remote/kind.ts";
import type { Authenticator } from "../exchange.ts";
import { type Proof, proofOf } from "./proof.ts";
import { redactor, secretsOf } from "./redactor.ts";
import { refresher, renewalOf } from "./refresh.ts";

/** A sync signs thousands of requests, so the secrets file is read only this often, and on every refusal. */
const REREAD_MS = 1_000;

type Held = { credential: StoredCredential; proof: Proof | undefined; readAt: number };

export function authenticator(host: Host, scheme: AuthScheme): Authenticator {
  const secrets = redactor();
  const refresh = scheme.type === "oauth2" ? refresher(host, scheme) : undefined;
  let last: Held | undefined;
  let apiOrigin: string | undefined;

  function read(): Outcome<Held> {
    last = undefined;
    const current = scheme.type === "none" ? ok(undefined) : host.credentials.current();
    if (!current.ok) return current;
    const credential = current.value ?? {};
    secrets.learn(...secretsOf(credential));
    return mapOk(proofOf(host.slug, scheme, credential), (proof) => {
      secrets.learn(proof?.secret);
      last = { credential, proof, readAt: performance.now() };
      return last;
    });
  }

  const isRenewable = ({ credential }: Held): boolean => scheme.type === "oauth2" && !!renewalOf(scheme, credential);
  const isDue = ({ credential: { token, expiresAt = Infinity } }: Held): boolean =>
    !token || expiresAt <= host.workspace.now().getTime();

  async function renewed({ credential }: Held, signal: AbortSignal | undefined): Promise<Outcome<Held>> {
    const done = await refresh?.(credential, apiOrigin, signal);
    if (!done || done.ok) return read();
    if (done.problem.code === "auth_expired") host.reportAuth(done.problem);
    return done;
  }

  return {
    async sign(url, headers, signal) {
      apiOrigin = url.origin;
      let held = last && performance.now() - last.readAt < REREAD_MS ? ok(last) : read();
      if (held.ok && isRenewable(held.value) && isDue(held.value)) held = await renewed(held.value, signal);
      return mapOk(held, ({ proof }) => {
        proof?.put(url, headers);
        return proof?.secret;
      });
    },

    async renew(used, signal) {
      const held = read();
      if (!held.ok) return held;
      const { proof } = held.value;
      if (proof && proof.secret !== used) return ok(true);
      if (!isRenewable(held.value)) return ok(false);
      return mapOk(await renewed(held.value, signal), (next) => !!next.proof && next.proof.secret !== used);
    },

    redact(text) {
      if (!last) read();
      return secrets.redact(text);
    },
  };
}
