import { unescape as unescapeUrl } from "node:querystring";
import { type Outcome, ok } from "../../../contract/outcome.ts";
import { plainTableName, snakeCase } from "../../../mirror/names.ts";
import type { ApiOperation, Connector } from "../connector.ts";
import { documentOf } from "./har/document.ts";
import { compileOpenApi } from "./openapi/compile.ts";

/** What a URL gave: JSON, or the media type of a file that is taken whole. */
export type UrlData = { reply: unknown; linked: boolean } | { mediaType: string };

const EXTENSION = /\.(json|jsonl|ndjson|geojson|csv|tsv|tab|txt|php|aspx?)$/i;

export function tableOfUrl({ pathname }: URL): string {
  const last = pathname.split("/").findLast(Boolean) ?? "";
  return plainTableName(unescapeUrl(last).replace(EXTENSION, ""));
}

/** One operation that lists what the URL gives, and its table. The URL must hold no secret by now. */
export async function compileUrl(url: URL, data: UrlData, baseUrl = url.origin): Promise<Outcome<Connector>> {
  const base = new URL(baseUrl).pathname.replace(/\/$/, "");
  const path = url.pathname.slice(url.pathname.startsWith(`${base}/`) ? base.length : 0);
  const table = tableOfUrl(url);
  const identity = {
    id: `GET ${url.pathname}`,
    name: snakeCase(`get ${unescapeUrl(url.pathname).replace(EXTENSION, "")}`).replace(/^get$/, `get_${table}`),
    method: "GET",
    // The person named it as data, whatever its words suggest.
    effect: "read",
    summary: `List ${table.replaceAll("_", " ")}`,
    table,
  } as const;
  let operation: ApiOperation;
  let guess: Connector["resources"][number] | undefined;
  if ("mediaType" in data) {
    const reply = { shape: "list", mediaType: data.mediaType, columns: [] } satisfies ApiOperation["reply"];
    operation = { ...identity, path: path + url.search, parameters: [], reply, paging: { type: "none" } };
  } else {
    const sample = { ...data, method: "GET", path: `/${table}`, query: url.searchParams };
    const compiled = await compileOpenApi(documentOf(url.host, url.origin, [sample], () => true));
    if (!compiled.ok) return compiled;
    guess = compiled.value.resources[0];
    operation = asTyped({ ...(compiled.value.operations[0] as ApiOperation), ...identity, path }, url);
  }
  const key = guess?.key ?? operation.reply.key ?? [];
  const resources = [{ table, list: operation.name, key, args: {}, usual: true, formats: guess?.formats }];
  return ok({
    from: "url",
    title: url.host + url.pathname,
    baseUrl: url.origin,
    auth: [],
    operations: [operation],
    resources,
  });
}

/** The URL's own query is sent unless the caller says otherwise, but the table starts at the first page. */
function asTyped(operation: ApiOperation, url: URL): ApiOperation {
  const position = operation.paging && "param" in operation.paging ? operation.paging.param : undefined;
  const parameters = operation.parameters.map((parameter) => {
    const values = url.searchParams.getAll(parameter.wireName ?? parameter.name);
    const fallback = parameter.schema.type === "array" ? values : values[0];
    return parameter.name === position ? parameter : { ...parameter, fallback };
  });
  // A date in the URL is the person's filter, and nothing shows that it means "changed since".
  return { ...operation, parameters, incremental: undefined };
}
