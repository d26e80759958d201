import { z } from "zod";
import { unreadable } from "../read-description.ts";

const Pairs = z.array(z.object({ name: z.string(), value: z.string().catch("") })).catch([]);
const Content = z
  .object({ mimeType: z.string().catch(""), text: z.string().catch(""), encoding: z.string().catch(""), params: Pairs })
  .catch({ mimeType: "", text: "", encoding: "", params: [] });
const Entry = z.object({
  request: z.object({
    method: z.string(),
    url: z.url({ protocol: /^https?$/ }),
    headers: Pairs,
    cookies: Pairs,
    postData: Content,
  }),
  response: z.object({ status: z.number(), headers: Pairs, content: Content }),
});
const Har = z.object({ log: z.object({ entries: z.array(Entry.optional().catch(undefined)) }) });

export type Pair = z.infer<typeof Pairs>[number];
/** One captured request, secrets and all. */
export type Call = {
  method: string;
  url: URL;
  headers: Pair[];
  cookies: Pair[];
  body?: { mediaType: string; value: unknown };
  reply: unknown;
  replyHeaders: Pair[];
  /** It succeeded, and speaks JSON: it is no page, script, picture or preflight. */
  isApi: boolean;
};

const FORM = "application/x-www-form-urlencoded";
/** Files that a web app loads. */
const ASSET = /(\.(map|webmanifest)|\/manifest\.json)$|\/(_next|static|assets|locales|i18n)\//;

/** Entries that are not HTTP, or that a tool wrote in a way of its own, are passed over. */
export function callsOf(document: unknown): Call[] {
  const har = Har.safeParse(document);
  if (!har.success) throw unreadable("its log has no list of entries.", "Save the capture again.");
  return har.data.log.entries.flatMap((entry) => {
    if (!entry) return [];
    const { request, response } = entry;
    const [method, url] = [request.method.toUpperCase(), new URL(request.url)];
    const reply = jsonOf(response.content);
    const status = response.status;
    const succeeded = (status >= 200 && status < 300) || status === 304;
    const speaksJson =
      reply !== undefined || /json/i.test(response.content.mimeType) || (method !== "GET" && status === 204);
    const isApi = succeeded && speaksJson && /^(GET|POST|PUT|PATCH|DELETE)$/.test(method) && !ASSET.test(url.pathname);
    const { headers, cookies, postData } = request;
    return [{ method, url, headers, cookies, body: bodyOf(postData), reply, replyHeaders: response.headers, isApi }];
  });
}

function jsonOf({ text, encoding }: z.infer<typeof Content>): unknown {
  const json = encoding === "base64" ? new TextDecoder().decode(Buffer.from(text, "base64")) : text;
  try {
    return /^\s*[[{]/.test(json) ? JSON.parse(json.trimStart()) : undefined;
  } catch {
    // Browsers cut long bodies short.
    return undefined;
  }
}

function bodyOf(content: z.infer<typeof Content>): Call["body"] {
  const value = jsonOf(content);
  if (value !== undefined) return { mediaType: "application/json", value };
  if (!content.mimeType.startsWith(FORM)) return undefined;
  const fields = content.text
    ? new URLSearchParams(content.text)
    : content.params.map(({ name, value }) => [name, value]);
  return { mediaType: FORM, value: Object.fromEntries(fields) };
}
