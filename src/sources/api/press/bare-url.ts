import { unescape as unescapeUrl } from "node:querystring";
import { isRow } from "../../../contract/is-row.ts";
import { mapOk, type Outcome, ok } from "../../../contract/outcome.ts";
import { plainTableName, snakeCase } from "../../../mirror/names.ts";
import { valueAt } from "../../remote/path.ts";
import type { ApiOperation, Connector, Resource } from "../connector.ts";
import { contentNames } from "../http/envelope.ts";
import { isEntity } from "../http/refusal.ts";
import { documentOf } from "./har/document.ts";
import { compileOpenApi } from "./openapi/compile.ts";
import { pathOf } from "./openapi/reply.ts";

/** What a URL gave: JSON, or the media type of a file that is taken whole. */
export type UrlData = { reply: unknown; linked: boolean } | { mediaType: string };

type Listed = { operation: ApiOperation; guess?: Resource };

const MOST_LISTS = 50;
const ENVELOPE_DEPTH = 3;
const EXTENSION = /\.(json|jsonl|ndjson|geojson|csv|tsv|tab|txt|php|aspx?)$/i;

export function tableOfUrl({ pathname }: URL): string {
  const last = pathname.split("/").findLast(Boolean) ?? "";
  return plainTableName(unescapeUrl(last).replace(EXTENSION, ""));
}

/** An operation and a table for each list that the URL gives. The URL must hold no secret by now. */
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
  const connector = (tables: Listed[]): Outcome<Connector> =>
    ok({
      from: "url",
      title: url.host + url.pathname,
      baseUrl: url.origin,
      auth: [],
      operations: tables.map(({ operation }) => operation),
      resources: tables.map(({ operation, guess }) => {
        const key = guess?.key ?? operation.reply.key ?? [];
        return {
          table: operation.table ?? table,
          list: operation.name,
          key,
          args: {},
          usual: true,
          formats: guess?.formats,
        };
      }),
    });
  if ("mediaType" in data) {
    const reply = { shape: "list", mediaType: data.mediaType, columns: [] } satisfies ApiOperation["reply"];
    return connector([
      { operation: { ...identity, path: path + url.search, parameters: [], reply, paging: { type: "none" } } },
    ]);
  }

  const { linked } = data;
  async function listed(reply: unknown): Promise<Outcome<Listed>> {
    const sample = { reply, linked, method: "GET", path: `/${table}`, query: url.searchParams };
    const compiled = await compileOpenApi(documentOf(url.host, url.origin, [sample], () => true));
    return mapOk(compiled, ({ operations, resources }) => ({
      operation: asTyped({ ...(operations[0] as ApiOperation), ...identity, path }, url),
      guess: resources[0],
    }));
  }
  const whole = await listed(data.reply);
  if (!whole.ok) return whole;
  const lists = whole.value.operation.reply.shape === "list" ? [] : recordLists(data.reply);
  if (lists.length === 0 || lists.length > MOST_LISTS) return connector([whole.value]);

  // The person named it as data, so its records are the rows, as they would be in a file.
  const tables: Listed[] = [];
  for (const at of lists) {
    const part = await listed(valueAt(data.reply, at));
    if (!part.ok) return part;
    const { operation, guess } = part.value;
    const own = plainTableName(at.join("_"));
    if (tables.some((it) => it.operation.table === own)) return connector([whole.value]);
    const names = lists.length > 1 && {
      id: `${identity.id}#${own}`,
      name: `${identity.name}_${own}`,
      summary: `List ${at.join(" ")}`,
      table: own,
    };
    tables.push({ operation: { ...operation, ...names, reply: { ...operation.reply, rowsAt: pathOf(at) } }, guess });
  }
  return connector(tables);
}

/** The paths to an envelope's lists of objects, or to its one list while that is empty. A thing with an id has none. */
function recordLists(reply: unknown): string[][] {
  const listsIn = (value: unknown, at: string[]): string[][] => {
    if (Array.isArray(value)) return [at];
    if (!isRow(value) || isEntity(value) || at.length >= ENVELOPE_DEPTH) return [];
    return contentNames(value).flatMap((name) => listsIn(value[name], [...at, name]));
  };
  const lists = listsIn(reply, []);
  const firstOf = (at: string[]): unknown => valueAt(reply, [...at, "0"]);
  return lists.filter((at) => isRow(firstOf(at)) || (lists.length === 1 && firstOf(at) === undefined));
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
