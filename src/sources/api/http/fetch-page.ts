import { type Failure, fail, mapOk, type Outcome } from "../../../contract/outcome.ts";
import type { Args } from "../../../contract/read.ts";
import type { Column } from "../../../contract/source.ts";
import type { Host } from "../../remote/kind.ts";
import type { ApiOperation } from "../connector.ts";
import type { HttpReply, HttpRequest } from "../exchange.ts";
import { buildRequest } from "./build-request.ts";
import type { Client, ReadOptions } from "./client.ts";
import { decodeReply, mediaTypeOf } from "./decode.ts";
import { type Extraction, extractRows } from "./extract.ts";
import type { Received } from "./next-page.ts";
import { formatOfReply, tabularRows } from "./tabular.ts";

/** One source's API. It has no `server` until its address is known. */
export type Api = { host: Host; server?: { baseUrl: URL; client: Client } };

export type Ask = Pick<Extraction, "wanted" | "foundAt"> & { args: Args; url?: string };
/** `columns` are those of a reply that was a table already. */
export type Fetched = Received & { columns?: Column[]; absent?: boolean };

export function noServer({ slug }: Host): Failure {
  const hint = `Give its address: snappy-os profile set ${slug} --base-url <url>`;
  return fail("bad_input", `The description of ${slug} does not say where its server is.`, hint);
}

/** Every request that may be repeated is made here, so none is ever a write. */
export function readRequest(
  { host, server }: Api,
  operation: ApiOperation,
  args: Args,
): Outcome<{ request: HttpRequest; client: Client }> {
  if (operation.effect !== "read") {
    const hint = `If it only reads, set operations.${operation.name}.effect to "read" in the profile (snappy-os profile ${host.slug}).`;
    return fail("wrong_lane", `${host.slug}_${operation.name} may change the source, so it cannot be read.`, hint);
  }
  if (!server) return noServer(host);
  return mapOk(buildRequest(server.baseUrl, operation, args), (request) => ({ request, client: server.client }));
}

/** One page of an operation's rows, for a live read and a sync alike. */
export async function fetchPage(
  api: Api,
  operation: ApiOperation,
  ask: Ask,
  options: ReadOptions,
): Promise<Outcome<Fetched>> {
  const { host } = api;
  const built = readRequest(api, operation, ask.args);
  if (!built.ok) return built;
  const { request, client } = built.value;

  async function interpret(reply: HttpReply): Promise<Outcome<Fetched>> {
    const { status, headers, url } = reply;
    const format = formatOfReply(operation, mediaTypeOf(reply));
    if (format && status < 300) {
      const table = await tabularRows(host, operation, reply, format);
      return mapOk(table, (it) => ({
        ...it,
        rows: client.withoutKey(it.rows),
        at: [],
        body: undefined,
        status,
        headers,
        url,
      }));
    }
    const body = decodeReply(host.slug, operation, reply);
    if (!body.ok) return body;
    const found = extractRows({ slug: host.slug, operation, ...ask }, status, body.value);
    if (status === 202 && found.ok && found.value.rows.length === 0 && ask.wanted === "list") {
      return fail("source_error", `${host.slug} is still preparing ${operation.name} (HTTP 202).`, "Try again later.");
    }
    return mapOk(found, (it) => ({ ...it, rows: client.withoutKey(it.rows), body: body.value, status, headers, url }));
  }
  return client.readAs(ask.url ? { ...request, url: new URL(ask.url) } : request, interpret, options);
}
