import { fail, type Outcome, ok } from "../../../contract/outcome.ts";
import type { ApiOperation } from "../connector.ts";
import type { HttpReply } from "../exchange.ts";
import { parseExactly } from "./json.ts";
import { refusalOf, reportsError } from "./refusal.ts";
import { checkAddress } from "./send.ts";

const UTF_8 = new TextDecoder("utf-8", { fatal: true });

export const mediaTypeOf = ({ headers }: HttpReply): string =>
  headers.get("content-type")?.split(";")[0]?.trim().toLowerCase() ?? "";

export const charsetOf = ({ headers }: HttpReply): string | undefined =>
  /charset="?([\w-]+)/i.exec(headers.get("content-type") ?? "")?.[1];

const isMarkup = (text: string): boolean => /^\s*</.test(text);

export const isWebPage = (text: string): boolean => /^\s*<(!doctype|html|head|body)/i.test(text);

/** As much of an error's body as can be quoted. */
export function complaintOf({ bytes }: HttpReply): unknown {
  const text = new TextDecoder().decode(bytes);
  return parseExactly(text) ?? (isMarkup(text) ? undefined : text);
}

export const describeRequest = (method: string, { url }: HttpReply): string => `${method} ${url.pathname}`;

/**
 * The JSON value of a reply that holds data: its text when it is plain text, and undefined when it has no content.
 * An error is never a value, whatever its status.
 */
export function decodeReply(slug: string, operation: ApiOperation, reply: HttpReply): Outcome<unknown> {
  const what = describeRequest(operation.method, reply);
  if (reply.status >= 300) return refusalOf(slug, what, reply.status, complaintOf(reply));
  if (reply.bytes.length === 0) return ok(undefined);
  const unusable = (got: string, hint: string) => fail("source_error", `${slug} answered ${what} with ${got}.`, hint);
  const [type, charset] = [mediaTypeOf(reply), charsetOf(reply)];

  let text: string;
  try {
    text = (charset && !/^utf-?8$/i.test(charset) ? new TextDecoder(charset, { fatal: true }) : UTF_8).decode(
      reply.bytes,
    );
  } catch {
    return unusable(`${type || "content"} that is not ${charset ?? "UTF-8"} text`, "Only text can be read as rows.");
  }
  const body = parseExactly(text);
  if (body !== undefined) {
    return reportsError(body, !!operation.graphql) ? refusalOf(slug, what, reply.status, body) : ok(body);
  }

  const declared = operation.reply.mediaType ?? "";
  const isPage = type.includes("html") || isWebPage(text);
  if (isPage && !declared.includes("html")) {
    return unusable("a web page, not data", `It may be a sign-in or error page. ${checkAddress({ slug })}`);
  }
  const expectsJson = !declared && /list|object/.test(operation.reply.shape);
  if (!expectsJson && !type.includes("json") && (declared || !isMarkup(text))) return ok(text);
  const got = /^\s*[[{]/.test(text) ? "JSON that is broken or cut short" : `${type || "text"} that is not JSON`;
  return unusable(got, `Try again. ${checkAddress({ slug })}`);
}
