import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const json = (schema) => ({ content: { "application/json": { schema } } });
const gives = (schema) => ({ 200: { description: "", ...json(schema) } });
const ITEM = { type: "object", properties: { id: { type: "integer" }, title: { type: "string" } } };
const requestBody = { required: true, ...json({ type: "object", properties: { title: { type: "string" } } }) };
const parameters = [
  { name: "mark", in: "query", required: true, schema: { type: "string" } },
  { name: "Idempotency-Key", in: "header", schema: { type: "string" } },
];

const DESCRIPTION = {
  openapi: "3.0.3",
  info: { title: "Items", version: "1" },
  servers: [{ url: "/" }],
  paths: {
    "/items": {
      get: { operationId: "list", responses: gives({ type: "array", items: ITEM }) },
      post: { operationId: "create", parameters, requestBody, responses: gives(ITEM) },
    },
    "/items/{id}": {
      parameters: [{ name: "id", in: "path", required: true, schema: { type: "integer" } }],
      get: { operationId: "get", responses: gives(ITEM) },
      patch: { operationId: "update", parameters, requestBody, responses: gives(ITEM) },
      delete: { operationId: "delete", parameters, responses: { 204: { description: "" } } },
    },
  },
};

/**
 * A loopback API that tells `onArrival` of every write request. It applies whatever it is sent, however often: the
 * idempotency key is only written down. `onWrite` takes over the next write, and `onRead` the next read of one item.
 */
export async function countingApi(onArrival) {
  const items = new Map();
  let lastId = 0;
  const api = {
    items,
    /** While set, reads are answered from this older copy. */
    lagging: undefined,
    onWrite: undefined,
    onRead: new Map(),
    add(title) {
      const id = ++lastId;
      items.set(id, { id, title });
      return id;
    },
  };

  function change(method, id, body) {
    if (method === "POST") return [201, items.get(api.add(JSON.parse(body).title))];
    if (!items.has(id)) return [404, { message: "No such item" }];
    if (method === "DELETE") return items.delete(id) && [204];
    return [200, items.set(id, { id, ...JSON.parse(body) }).get(id)];
  }

  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const url = new URL(request.url, origin);
    const id = Number(url.pathname.split("/")[2]);
    const reply = (status, content, more) =>
      response.writeHead(status, { "content-type": "application/json", ...more }).end(JSON.stringify(content));

    if (method === "GET") {
      const shown = api.lagging ?? items;
      if (!id) return reply(200, url.pathname === "/items" ? [...shown.values()] : DESCRIPTION);
      const answer = (more) => (shown.has(id) ? reply(200, shown.get(id), more) : reply(404, {}, more));
      const hook = api.onRead.get(id);
      api.onRead.delete(id);
      return hook ? hook(answer) : answer();
    }

    // It counts from its first bytes, even if the rest never comes.
    const mark = url.searchParams.get("mark");
    const arrival = { mark, key: headers["idempotency-key"], method, url: url.href, headers, applied: false };
    onArrival(arrival);
    response.on("finish", () => Object.assign(arrival, { replied: true }));
    arrival.body = await text(request).catch(() => undefined);
    if (arrival.body === undefined) return;
    function apply() {
      const result = change(method, id, arrival.body);
      arrival.applied = result[0] < 300;
      return result;
    }
    const hook = api.onWrite;
    api.onWrite = undefined;
    if (hook) hook({ apply, reply, url, drop: () => response.destroy(), abandoned: once(response, "close") });
    else reply(...apply());
  });
  // A kept connection that the server closes would be a fault that no seed chose.
  server.keepAliveTimeout = 0;

  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const origin = `http://127.0.0.1:${port}`;
  return Object.assign(api, {
    origin,
    /** New connections are refused until `accept`. */
    refuse: () => void server.close(),
    accept: () => once(server.listen(port, "127.0.0.1"), "listening"),
    stop: () => server.close().closeAllConnections(),
  });
}
