import { isRow } from "../../../contract/is-row.ts";
import { type Failure, fail } from "../../../contract/outcome.ts";
import type { ErrorCode } from "../../../contract/problem.ts";
import type { Row } from "../../../contract/read.ts";
import { valueAt } from "../../remote/path.ts";
import { isNothing } from "./json.ts";

/** The source answered, and said no. */
export type Refusal = Failure & { status?: number };

const CODES_AT = ["code", "type", "status", "reason", "extensions.code", "errors.0.reason"];
const WORDS_AT = ["message", "error_description", "error_message", "errorMessage", "detail", "msg", "title"];
const ABOUT_AN_ERROR = /error|message|msg|code|status|detail|reason|request|trace|time|path|doc|meta|^ok$|success/i;

const FAILED = /(?<!no.?)error|fail|denied|invalid|forbidden|unauthori[sz]ed|unavailable|exceeded|over.\w*limit/i;
const RATE_LIMIT = /rate.?limit|too.many.requests|throttled/i;
const DEAD_CREDENTIAL =
  /unauthenticated|not.authed|invalid.(auth|(access.|api.)?token|api.?key|credentials)|bad.credentials|authentication.(error|required|failed)|token.(is.|has.been.)?(revoked|expired|required)|expired.token|account.inactive/i;

/** What a code such as `channel_not_found` means, where the status is 200 and says nothing. */
const MEANINGS: [RegExp, ErrorCode][] = [
  [/not.?found$/i, "not_found"],
  [/^invalid|bad.user.input|bad.request|validation/i, "bad_arguments"],
];
const BY_STATUS: Record<number, ErrorCode> = {
  400: "bad_arguments",
  401: "auth_expired",
  404: "not_found",
  410: "not_found",
  422: "bad_arguments",
  429: "rate_limited",
};

const isEmpty = (value: unknown): boolean =>
  !value || (typeof value === "object" && Object.values(value).every(isNothing));

/** An object with an id of its own is a thing, such as a failed job, and never an envelope. */
export const isEntity = (value: Row): boolean =>
  ["id", "_id", "Id", "ID", "uuid", "gid", "sid"].some((name) => !isNothing(value[name]));

/** A status or a code of failure, beside a place for data that is empty. Alone, it may be what was asked about. */
function excusesNoData(body: Row): boolean {
  if (!Object.values(body).some((value) => typeof value === "object" && isEmpty(value))) return false;
  const code = Number(
    body.code ?? body.errcode ?? body.error_code ?? body.statusCode ?? body.status_code ?? body.status,
  );
  if (code < 0 || (code >= 400 && code < 600) || body.error_message || body.errorMessage) return true;
  // Which other numbers mean success differs from one API to the next, so their words decide.
  const said = code > 0 && code !== 200 ? [body.message, body.msg, body.errmsg] : [];
  return [body.status, body.code, ...said].some((text) => typeof text === "string" && FAILED.test(text));
}

/** Whether the body of a successful reply reports a failure all the same. */
export function reportsError(body: unknown, graphql: boolean): boolean {
  if (!isRow(body)) return false;
  if (graphql && !isEmpty(body.errors)) return true;
  if (isEntity(body)) return false;
  if (body.ok === false || body.success === false) return true;
  const isPlain = !isEmpty(body.error) || !isEmpty(body.errors) || body.status === "error";
  if (!isPlain && !excusesNoData(body)) return false;
  return Object.entries(body).every(([name, value]) => ABOUT_AN_ERROR.test(name) || isEmpty(value));
}

/** The problem that a status and a body amount to. `body` is parsed JSON, or plain text. The API's words come last. */
export function refusalOf(slug: string, what: string, status: number, body: unknown): Refusal {
  const { codes, words } = complaintIn(body);
  const meant = MEANINGS.find(([pattern]) => codes.some((code) => pattern.test(code)))?.[1];
  let code = BY_STATUS[status] ?? "source_error";
  if (status < 300 || status === 400 || status === 403) {
    const said = status === 400 ? codes : [...codes, words];
    if (said.some((text) => RATE_LIMIT.test(text))) code = "rate_limited";
    else if (said.some((text) => DEAD_CREDENTIAL.test(text))) code = "auth_expired";
    else if (status < 300) code = meant ?? code;
  }
  const message = `${slug} answered ${what} with ${status < 300 ? "an error" : `HTTP ${status}`}${words ? `: ${words}` : "."}`;
  return { ...fail(code, message, hintFor(slug, code, status)), status };
}

function hintFor(slug: string, code: ErrorCode, status: number): string {
  if (code === "bad_arguments") return "Correct the arguments, and try again.";
  if (code === "not_found") return "Check the names and ids in the arguments, and that this account may see them.";
  if (code === "rate_limited") return "Wait a while, and try again.";
  if (status >= 500) return "The fault is the server's. Try again later.";
  return `Check that the account and its credential may do this (snappy-os doctor ${slug}).`;
}

export function complaintIn(body: unknown): { codes: string[]; words: string } {
  const places = ["error", "errors.0", "errors", "errorMessages.0", "0", ""].map((path) => valueAt(body, path));
  const texts = (paths: string[]): string[] =>
    places
      .flatMap((place) => (typeof place === "string" ? place : paths.map((path) => valueAt(place, path))))
      .filter((text): text is string => typeof text === "string" && text.trim() !== "");
  const codes = texts(CODES_AT).filter((code) => !/\s/.test(code));
  const said = [...new Set(texts(WORDS_AT))].slice(0, 2).join(": ") || (codes[0] ?? "");
  return { codes, words: said.replace(/[\s\p{Cc}]+/gu, " ").trim() };
}
