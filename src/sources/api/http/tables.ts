import { rmSync } from "node:fs";
import { fail, mapOk, type Outcome } from "../../../contract/outcome.ts";
import type { Args } from "../../../contract/read.ts";
import type { Incoming } from "../../../mirror/incoming.ts";
import type { RemoteTable } from "../../remote/kind.ts";
import { withDates } from "../../remote/moving-dates.ts";
import type { ApiOperation, Resource } from "../connector.ts";
import type { HttpReply } from "../exchange.ts";
import { argumentAt, requiredArguments, withArguments } from "./arguments.ts";
import { type Api, readRequest } from "./fetch-page.ts";
import { isNothing } from "./json.ts";
import type { Readable } from "./live-read.ts";
import { linksIn } from "./next-page.ts";
import { downloadPath, openTabular, type Tabular, tabularFormat } from "./tabular.ts";
import { walk } from "./walk.ts";

/** A resource as a table. One that is a single file of rows is taken whole; any other is walked. */
export function tableOf(api: Api, resource: Resource, { operation, columns, detail }: Readable): RemoteTable {
  const { table: name, key, usual, parent, maxRows } = resource;
  const base = { name, summary: operation.summary, columns, key, usual };
  const argsWith = (given: Args): Args =>
    withArguments(operation, {}, { ...withDates(resource.args, api.host.workspace.now()), ...given });

  const supplied = Object.keys(parent?.params ?? {});
  const filled = argsWith(Object.fromEntries(supplied.filter((it) => it.includes(".")).map((it) => [it, true])));
  const unfilled = requiredArguments(operation).filter((it) => isNothing(argumentAt(operation, filled, it)));
  const parameters = [...new Set([...unfilled, ...supplied])];

  const format = tabularFormat(operation.reply.mediaType);
  if (format && parameters.length === 0 && (operation.paging?.type ?? "none") === "none") {
    return { ...base, feed: "snapshot", snapshot: (signal) => download(api, operation, argsWith({}), format, signal) };
  }
  return {
    ...base,
    feed: "pages",
    list: operation.name,
    args: resource.args,
    parameters,
    parent: parent ?? undefined,
    incremental: (operation.incremental?.type ?? "none") !== "none",
    maxRows,
    walk: (request, signal) => walk(api, operation, resource, { ...request, args: argsWith(request.args) }, signal),
    detail: detail && ((row, args, signal) => detail(row, argsWith(args), { signal, patient: true })),
  };
}

async function download(api: Api, operation: ApiOperation, args: Args, format: Tabular, signal: AbortSignal) {
  const { host } = api;
  const built = readRequest(api, operation, args);
  if (!built.ok) return built;
  const saveTo = downloadPath(host, format);
  const done = (): void => rmSync(saveTo, { force: true });

  async function open(reply: HttpReply): Promise<Outcome<Incoming>> {
    if (!linksIn(reply.headers).has("next")) return openTabular(host, operation, reply, saveTo);
    const hint = `Set operations.${operation.name}.paging to {"type": "link"} in the profile (snappy-os profile ${host.slug}).`;
    return fail("partial", `${host.slug}_${operation.name} comes in pages, and was taken for one file.`, hint);
  }
  const maxBytes = host.workspace.settings.limits().fileBytes;
  const opened = await built.value.client.readAs(built.value.request, open, {
    signal,
    patient: true,
    maxBytes,
    saveTo,
  });
  if (!opened.ok) done();
  return mapOk(opened, (incoming) => ({ incoming, done }));
}
