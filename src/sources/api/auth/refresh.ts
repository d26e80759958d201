import { setTimeout as sleep } from "node:timers/promises";
import { fail, type Outcome, ok } from "../../../contract/outcome.ts";
import { leaseTable } from "../../../jobs/leases.ts";
import type { StoredCredential } from "../../remote/credentials.ts";
import type { Host } from "../../remote/kind.ts";
import { type Grant, type OAuthScheme, requestTokens, TOKEN_TIMEOUT_MS } from "./token-server.ts";

const POLL_MS = 50;
const MOST_POLLS = (2 * TOKEN_TIMEOUT_MS) / POLL_MS;

/** How this credential gets a new token with nobody present, if it can. */
export function renewalOf({ flow, scopes = [] }: OAuthScheme, held: StoredCredential | undefined): Grant | undefined {
  if (!held?.clientId || held.env) return undefined;
  if (flow === "client_credentials")
    return { type: "client_credentials", params: scopes.length > 0 ? { scope: scopes.join(" ") } : {} };
  return held.refreshToken ? { type: "refresh_token", params: { refresh_token: held.refreshToken } } : undefined;
}

type Refresh = (spent: StoredCredential, apiOrigin: string | undefined, signal?: AbortSignal) => Promise<Outcome<void>>;

const same = (a: StoredCredential | undefined, b: StoredCredential): boolean => JSON.stringify(a) === JSON.stringify(b);

/**
 * Sees to it that the stored credential is no longer `spent`. One refresh runs at a time across processes, since a
 * server that rotates refresh tokens takes the second use of one for theft. `signal` ends only the wait for a turn.
 */
export function refresher({ slug, workspace, credentials }: Host, scheme: OAuthScheme): Refresh {
  let running: Promise<Outcome<void>> | undefined;

  async function refresh(spent: StoredCredential, apiOrigin: string | undefined): Promise<Outcome<void>> {
    const stored = credentials.stored();
    if (!stored.ok) return stored;
    const grant = renewalOf(scheme, stored.value);
    if (!grant || !same(stored.value, spent)) return ok(undefined);

    const renewed = await requestTokens({ slug, workspace, scheme, apiOrigin }, spent, grant);
    const keep = workspace.db.transaction((): Outcome<void> => {
      const latest = credentials.stored();
      if (!latest.ok) return latest;
      // The person signed in anew, or disconnected, while the server was answering.
      if (!same(latest.value, spent)) return ok(undefined);
      return renewed.ok ? credentials.save(renewed.value) : renewed;
    });
    return keep.immediate();
  }

  return async (spent, apiOrigin, signal) => {
    const leases = leaseTable(workspace.db);
    for (let polls = 0; !running; polls++) {
      if (signal?.aborted) return fail("interrupted", `The request to ${slug} was stopped.`, "Run it again.");
      if (polls > MOST_POLLS)
        return fail("busy", `Another process is still renewing the sign-in of ${slug}.`, "Try again in a moment.");
      const lease = leases.acquire(`token:${slug}`);
      if (!lease) await sleep(POLL_MS);
      else
        running = refresh(spent, apiOrigin).finally(() => {
          running = undefined;
          lease.release();
        });
    }
    return running;
  };
}
