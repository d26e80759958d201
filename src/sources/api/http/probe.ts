import type { Problem } from "../../../contract/problem.ts";
import type { AuthScheme } from "../../../contract/profile.ts";
import type { Check } from "../../../contract/remote.ts";
import type { ApiOperation, Connector } from "../connector.ts";
import { requiredArguments } from "./arguments.ts";
import { buildRequest } from "./build-request.ts";
import type { Witness } from "./client.ts";
import { decodeReply } from "./decode.ts";
import { type Api, readRequest } from "./fetch-page.ts";
import { openPager } from "./pager.ts";
import type { Refusal } from "./refusal.ts";
import { checkAddress } from "./send.ts";

type Finding = Omit<Check, "source">;

/** Reads of the account itself, which no API gives without a credential. */
const SELF = /(^|[/. _])(me|user|self|myself|viewer|whoami|profile|account|auth\.test|current_?user)(\.json)?\/?$/i;
const MOST_TRIES = 3;

const finding = (name: string, result: Finding["result"], message: string, hint?: string): Finding => ({
  name,
  result,
  message,
  hint,
});
const failed = (name: string, { message, hint }: Problem): Finding => finding(name, "failed", message, hint);

/** Tries the cheapest reads that need no argument, and claims no more than they show. */
export async function probe(
  api: Api,
  connector: Connector,
  auth: AuthScheme,
  signal?: AbortSignal,
): Promise<Finding[]> {
  const { slug, credentials } = api.host;
  const candidates = cheapestReads(connector);
  if (!candidates[0]) {
    const message = "Every read needs an argument, so neither the server nor the credential was tried.";
    return [finding("server", "skipped", message, `Try one with its arguments (snappy-os operations ${slug}).`)];
  }
  const addressed = readRequest(api, candidates[0], {});
  if (!addressed.ok) return [failed("server", addressed.problem)];
  const held = auth.type === "none" ? undefined : credentials.current();
  if (held && !held.ok) return [failed("credential", held.problem)];

  const reached = finding("server", "ok", `${addressed.value.request.url.origin} answers.`);
  let refusal: Refusal | undefined;
  for (const operation of candidates) {
    const pager = openPager(api, operation, {}, "either", 1);
    const step = await pager.step(pager.start, { signal });
    if (step.ok) return [reached, accepted(slug, operation, auth, !!held?.value)];
    const { code } = step.problem;
    if (code === "auth_expired") return [reached, failed("credential", step.problem)];
    if (code === "rate_limited")
      return [reached, finding("credential", "warning", step.problem.message, step.problem.hint)];
    refusal = step;
    if (refusal.status === undefined && code !== "too_large") return [failed("server", step.problem)];
  }
  const message = `No read that was tried worked, so nothing is known of the credential. ${refusal?.problem.message}`;
  const hint = refusal?.status === 404 ? checkAddress(api.host) : refusal?.problem.hint;
  return [reached, finding("credential", "warning", message, hint)];
}

function accepted(slug: string, { id }: ApiOperation, auth: AuthScheme, held: boolean): Finding {
  if (auth.type === "none") return finding("credential", "skipped", `None is set up, and ${id} needs none.`);
  if (!held) {
    const message = `There is none. ${id} answers without one, but other reads may not.`;
    return finding("credential", "warning", message, `Sign in (snappy-os signin ${slug}).`);
  }
  const doubt = SELF.test(id) ? "" : " That read may be open to anyone.";
  return finding("credential", "ok", `${id} answered with it.${doubt}`);
}

/** The read of the account itself, where the API has one. */
export function witnessOf(slug: string, baseUrl: URL, connector: Connector): Witness | undefined {
  const self = cheapestReads(connector).find(({ id, reply }) => SELF.test(id) && reply.shape !== "list");
  const request = self && buildRequest(baseUrl, self, {});
  if (!self || !request?.ok) return undefined;
  return { request: request.value, interpret: (reply) => decodeReply(slug, self, reply) };
}

/** The account itself, then the lists that a sync would read, then the rest. Shorter paths first. */
function cheapestReads({ operations, resources }: Connector): ApiOperation[] {
  const usual = new Set(resources.filter((it) => it.usual).map(({ list }) => list));
  const rank = ({ id, name }: ApiOperation): number => (SELF.test(id) ? 0 : usual.has(name) ? 1 : 2);
  return operations
    .filter((it) => it.effect === "read" && !it.deprecated && requiredArguments(it).length === 0)
    .sort((a, b) => rank(a) - rank(b) || a.id.length - b.id.length)
    .slice(0, MOST_TRIES);
}
