import { isRow } from "../../../contract/is-row.ts";
import { fail } from "../../../contract/outcome.ts";
import type { Row } from "../../../contract/read.ts";
import { valueAt } from "../../remote/path.ts";
import type { Sent } from "../../write.ts";
import type { ApiOperation } from "../connector.ts";
import type { HttpReply } from "../exchange.ts";
import { complaintOf, describeRequest, isWebPage, mediaTypeOf } from "../http/decode.ts";
import { extractRows } from "../http/extract.ts";
import { isNothing } from "../http/json.ts";
import { complaintIn, isEntity, refusalOf, reportsError } from "../http/refusal.ts";
import { checkAddress } from "../http/send.ts";

/** An error in these words may have come after the change was made. */
const BROKE_DOWN = /internal|fatal|time.?out|timed.out|deadline|unavailable|unexpected.error|went.wrong|server.error/i;
const SIGN_IN = /\b(log.?in|sign.?in|o?auth2?|authori[sz]e|sso|sessions?|errors?)\b/i;

/** What a reply says of a write. Only an answer that rules the effect out is a refusal. */
export function judgeReply(slug: string, operation: ApiOperation, reply: HttpReply): Sent {
  const { status } = reply;
  const what = describeRequest(operation.method, reply);
  const unclear = (got: string): Sent => ({
    result: "lost",
    problem: fail("source_error", `${slug} answered ${what} with ${got}.`, checkAddress({ slug })).problem,
  });
  function rejected(body: unknown): Sent {
    const { codes, words } = complaintIn(body);
    const isUnsure = status < 300 ? BROKE_DOWN.test([...codes, words].join()) : status === 408 || status >= 500;
    return { result: isUnsure ? "lost" : "refused", problem: refusalOf(slug, what, status, body).problem };
  }

  const to = locationOf(reply);
  const redirect = `a redirect${to ? ` to ${to.origin}${to.pathname}` : ""}`;
  if (status === 302 || status === 303) {
    // These lead to a write's result, but just as well to a sign-in page, or to the same address spelled otherwise.
    const isResult = to?.origin === reply.url.origin && !SIGN_IN.test(to.pathname);
    const leadsOn =
      operation.method === "POST" && to?.pathname.replace(/\/$/, "") !== reply.url.pathname.replace(/\/$/, "");
    return isResult && (status === 303 || leadsOn) ? { result: "done" } : unclear(redirect);
  }
  if (status === 301 || status === 307 || status === 308) {
    const message = `${slug} answered ${what} with ${redirect}, which a write never follows.`;
    const hint = `If the thing has moved, stage the write for its new place. ${checkAddress({ slug })}`;
    return { result: "refused", problem: { code: "source_error", message, hint } };
  }

  const body = complaintOf(reply);
  if (status >= 300) return rejected(body);
  const start = new TextDecoder().decode(reply.bytes.subarray(0, 200));
  const isPage = isWebPage(start) || (mediaTypeOf(reply).includes("html") && /^\s*</.test(start));
  if (isPage && !operation.reply.mediaType?.includes("html")) return unclear("a web page, not data");

  if (operation.graphql) {
    // GraphQL answers 200 whatever happened, so only the body can say.
    if (!isRow(body) || !(body.data || body.errors)) return unclear("a reply that could not be read");
    const [result] = Object.values(isRow(body.data) ? body.data : {});
    // An error at a field of the result comes after the mutation has run, although it may blank the whole result.
    const hasRun = [body.errors].flat().some((error) => valueAt(error, "path.1") !== undefined);
    if (isNothing(result) && !hasRun && reportsError(body, true)) return rejected(body);
    const complaint = isRow(result) ? complaintInResult(result) : undefined;
    if (complaint) return rejected(complaint);
  } else if (reportsError(body, false)) return rejected(body);

  const found = typeof body === "object" ? extractRows({ slug, operation, wanted: "one" }, status, body) : undefined;
  if (!found?.ok) return { result: "done" };
  const { rows, at } = found.value;
  return { result: "done", reply: at ? { items: rows } : rows[0] };
}

/** A mutation may report its refusal as data: `success: false`, or `userErrors` with no thing beside them. */
function complaintInResult(result: Row): Row | undefined {
  if (isEntity(result)) return undefined;
  const [, errors] = Object.entries(result).find(([name, value]) => /errors$/i.test(name) && valueAt(value, "0")) ?? [];
  if (errors && !Object.values(result).some(isRow)) return { errors };
  return result.success === false || result.ok === false ? result : undefined;
}

export function locationOf({ headers, url }: HttpReply): URL | undefined {
  const location = headers.get("location");
  return (location && URL.parse(location, url.href)) || undefined;
}
