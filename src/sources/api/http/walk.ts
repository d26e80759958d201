import { hash } from "node:crypto";
import { isRow } from "../../../contract/is-row.ts";
import { type Outcome, ok } from "../../../contract/outcome.ts";
import type { Args, Row } from "../../../contract/read.ts";
import type { Page, WalkRequest } from "../../remote/kind.ts";
import { valueAt } from "../../remote/path.ts";
import type { ApiOperation, Resource } from "../connector.ts";
import { withArguments } from "./arguments.ts";
import { shaper } from "./columns.ts";
import type { Api } from "./fetch-page.ts";
import { isNothing, parseExactly } from "./json.ts";
import { openPager, type Position, type Step } from "./pager.ts";
import type { Refusal } from "./refusal.ts";
import { type Began, observe, sinceValue, watermarkOf } from "./watermark.ts";

/** `plan` ties it to the paging and the address that it was made for. `whole` is a walk that had to drop `since`. */
type Resume = { plan: string; position: Position; began: Began; whole?: boolean };

/** A `resume` that leads nowhere, so that the next walk starts over. */
const START_OVER = "{}";
/** The next request may be waiting its turn, and storing should not wait with it. */
const LEAVING_MS = 25;

/** Walks a resource's list. The next page is asked for before the last is handed over. `args` are all its arguments. */
export async function* walk(
  api: Api,
  operation: ApiOperation,
  resource: Resource,
  request: WalkRequest,
  signal: AbortSignal,
  restarted = false,
): AsyncGenerator<Outcome<Page>> {
  const { incremental, paging } = operation;
  const now = (): number => api.host.workspace.now().getTime();
  const plan = hash("sha1", JSON.stringify([paging, api.server?.baseUrl]), "base64url");
  const startOver = () => walk(api, operation, resource, { args: request.args }, signal, true);

  const resumed = request.resume === undefined ? undefined : resumeIn(request.resume, plan);
  const whole = restarted || resumed?.whole;
  const since = whole ? undefined : request.since;
  const changed = since === undefined ? {} : changedSince(operation, since);
  if (!changed || (request.resume !== undefined && !resumed)) return yield* startOver();

  const pager = openPager(api, operation, withArguments(operation, request.args, changed), "list", Infinity);
  const split = splitter(resource);
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  if (signal.aborted) abort();
  signal.addEventListener("abort", abort);
  const ask = (from: Position, onSent?: () => void) => pager.step(from, { signal: stop.signal, patient: true, onSent });

  try {
    let began = resumed?.began ?? { local: now() };
    let step = await ask(resumed?.position ?? pager.start);
    if (!step.ok && (resumed || since !== undefined) && isRefused(step)) return yield* startOver();
    // Its total may count the whole list and not the changes. A whole walk settles that.
    if (step.ok && step.value.stuck && since !== undefined) return yield* startOver();

    for (let first = true; step.ok; first = false) {
      const { rows, total, next, stuck, absent } = step.value;
      const coming = next && (await leaving((onSent) => ask(next, onSent)));
      if (incremental?.type === "since") began = observe(began, incremental, step.value, now());
      const page: Page = { ...split(rows), total, restarted: (first && restarted) || undefined };

      if (!coming) {
        yield ok(
          stuck
            ? { ...page, resume: START_OVER }
            : { ...page, watermark: markOf(step.value, began), unconfirmed: absent || undefined },
        );
        if (stuck) yield { ok: false, problem: stuck };
        return;
      }
      const resume = JSON.stringify({ plan, position: next, began, whole } satisfies Resume);
      yield ok({ ...page, resume: api.server?.client.isClean(resume) ? resume : START_OVER });
      step = await coming.reply;
    }
    yield { ok: false, problem: step.problem };
  } finally {
    signal.removeEventListener("abort", abort);
    abort();
  }

  function markOf({ body }: Step, began: Began): string | undefined {
    if (incremental?.type === "since") return watermarkOf(began, since);
    const token = incremental?.type === "token" ? valueAt(body, incremental.at) : undefined;
    return isNothing(token) || token === "" ? undefined : String(token);
  }
}

/** Resolves once the request is on the wire, so that the server works while the consumer holds this thread. */
function leaving<T>(send: (onSent: () => void) => Promise<T>): Promise<{ reply: Promise<T> }> {
  return new Promise((resolve) => {
    const left = (): void => {
      clearTimeout(timer);
      resolve({ reply });
    };
    const timer = setTimeout(left, LEAVING_MS);
    const reply = send(left);
    reply.then(left, left);
  });
}

function resumeIn(text: string, plan: string): Resume | undefined {
  const resume = parseExactly(text);
  return isRow(resume) && resume.plan === plan ? (resume as Resume) : undefined;
}

/** The argument that asks for what changed. Undefined when this watermark cannot be used. */
function changedSince({ incremental }: ApiOperation, since: string): Args | undefined {
  if (!incremental || incremental.type === "none") return undefined;
  const value = incremental.type === "token" ? since : sinceValue(incremental, since);
  return value === undefined ? undefined : { [incremental.param]: value };
}

/** The source read the request and turned it down, which an old token or cursor would explain. */
const isRefused = ({ status = 500, problem }: Refusal): boolean =>
  status < 500 && status !== 403 && problem.code !== "auth_expired" && problem.code !== "rate_limited";

function splitter(resource: Resource): (rows: Row[]) => Pick<Page, "rows" | "removed"> {
  const shape = shaper(resource);
  const { deleted } = resource;
  if (!deleted) return (rows) => ({ rows: shape(rows) });
  const isDeleted = (row: Row): boolean => valueAt(row, deleted.field) === deleted.value;
  return (rows) => {
    const shaped = shape(rows);
    return { rows: shaped.filter((row) => !isDeleted(row)), removed: shaped.filter(isDeleted) };
  };
}
