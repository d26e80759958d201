import type { JsonSchema } from "../../contract/json-schema.ts";
import { fail, type Outcome, ok } from "../../contract/outcome.ts";
import type { AuthScheme, Profile } from "../../contract/profile.ts";
import type { Connection, Host, RemoteOperation } from "../remote/kind.ts";
import type { ApiOperation, Connector, Resource } from "./connector.ts";
import { pagingArguments, requiredArguments } from "./http/arguments.ts";
import { openClient } from "./http/client.ts";
import { declaredColumns } from "./http/columns.ts";
import { detailOf } from "./http/detail.ts";
import type { Api } from "./http/fetch-page.ts";
import { type Readable, readLive } from "./http/live-read.ts";
import { probe, witnessOf } from "./http/probe.ts";
import { tableOf } from "./http/tables.ts";
import { whenThin, wholeList } from "./whole-list.ts";

const NO_AUTH: AuthScheme = { type: "none" };

/** The one runtime, which interprets any connector. The connector has had the profile applied. It reaches no network. */
export function openConnection(host: Host, connector: Connector, profile: Profile): Outcome<Connection> {
  const [auth = NO_AUTH, ...otherAuth] = connector.auth;
  const { headers, concurrency } = profile;
  const serverAt = (baseUrl: URL): Api["server"] => {
    const witness = () => witnessOf(host.slug, baseUrl, connector);
    return { baseUrl, client: openClient({ host, baseUrl, auth, headers, concurrency, witness }) };
  };
  const { baseUrl = "" } = connector;
  const api: Api = { host, server: URL.canParse(baseUrl) ? serverAt(new URL(baseUrl)) : undefined };

  const byName = new Map(connector.operations.map((operation) => [operation.name, operation]));
  const unknown = (name: string) =>
    fail("unknown_handle", `${host.slug} has no operation ${name}.`, `See snappy-os operations ${host.slug}.`);
  const resourceOf = resourceFinder(connector.resources);
  function readableOf(operation: ApiOperation, resource = resourceOf(operation)): Readable {
    const full =
      resource?.list === operation.name && resource.detail && !resource.detail.ifThin
        ? byName.get(resource.detail.operation)
        : undefined;
    const { columns } = operation.reply;
    return {
      operation,
      resource,
      columns: resource ? declaredColumns([...columns, ...(full?.reply.columns ?? [])], resource) : columns,
      detail: resource && detailOf(api, resource, full),
    };
  }

  return ok({
    title: connector.title,
    baseUrl: connector.baseUrl,
    auth: [auth, ...otherAuth],
    operations: connector.operations.map((operation) => describe(readableOf(operation))),
    tables: connector.resources.flatMap((resource) => {
      const list = byName.get(resource.list);
      if (!list) return [];
      const readable = readableOf(list, resource);
      const detail = readable.detail ?? whenThin(detailOf(api, resource, byName.get(resource.detail?.operation ?? "")));
      return wholeList(tableOf(api, resource, { ...readable, detail }), list);
    }),
    async read(name, args, options) {
      const operation = byName.get(name);
      return operation ? readLive(api, readableOf(operation), args, options) : unknown(name);
    },
    async prepareWrite(name, args, key) {
      const operation = byName.get(name);
      if (!operation) return unknown(name);
      const { prepareCall } = await import("./write/prepare.ts");
      const idempotencyHeader = operation.idempotencyHeader ?? profile.idempotencyHeader;
      return prepareCall(api, connector, { ...operation, idempotencyHeader }, args, key);
    },
    probe: (signal) => probe(api, connector, auth, signal),
    close: async () => {},
  });
}

/** The resource whose rows a read gives. Of several that share a list, the one that the operation names. */
function resourceFinder(resources: Resource[]): (operation: ApiOperation) => Resource | undefined {
  const index = (keyOf: (resource: Resource) => string | undefined) =>
    new Map(resources.toReversed().map((resource) => [keyOf(resource), resource]));
  const [byTable, byList, byDetail] = [
    index((it) => it.table),
    index((it) => it.list),
    index((it) => it.detail?.operation),
  ];
  return ({ name, table, effect }) => {
    if (effect !== "read") return undefined;
    const named = byTable.get(table);
    return named?.list === name ? named : (byList.get(name) ?? byDetail.get(name) ?? named);
  };
}

function describe({ operation, columns, resource }: Readable): RemoteOperation {
  const { name, effect, summary, description, tags, method, path, parameters, body, reply } = operation;
  const properties = parameters.map(({ name, schema, fallback }): [string, JsonSchema] => [
    name,
    fallback === undefined ? schema : { ...schema, default: fallback },
  ]);
  if (body) properties.push(["body", body.schema]);
  return {
    name,
    effect,
    summary,
    description,
    tags,
    deprecated: operation.deprecated,
    method,
    path,
    input: { type: "object", properties: Object.fromEntries(properties), required: requiredArguments(operation) },
    columns,
    many: reply.shape === "list" || (reply.shape === "unknown" && resource?.list === name),
    table: operation.table ?? resource?.table,
    pagingArgs: pagingArguments(operation),
  };
}
