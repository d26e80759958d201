import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * A loopback server for one test. `answer({method, url, headers, body})` gives a Response, any other value as JSON, or
 * nothing for a 404.
 */
export async function loopback(answer) {
  const requests = [];
  const server = createServer(async (incoming, outgoing) => {
    const { method, headers } = incoming;
    const request = { method, headers, url: new URL(incoming.url, origin), body: await text(incoming) };
    requests.push(request);
    const given = (await answer(request)) ?? Response.json({ message: "Not found" }, { status: 404 });
    const response = given instanceof Response ? given : Response.json(given);
    outgoing.writeHead(response.status, Object.fromEntries(response.headers));
    outgoing.end(Buffer.from(await response.arrayBuffer()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  return { origin, requests, stop };
}

const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const json = (schema) => ({ content: { "application/json": { schema } } });
const gives = (schema) => ({ 200: { description: "", ...json(schema) } });
const query = (name, schema) => ({ name, in: "query", schema });
const inPath = (name, type) => ({ name, in: "path", required: true, schema: { type } });
const object = (properties, required = undefined) => ({ type: "object", properties, required });
const [string, integer, time] = [{ type: "string" }, { type: "integer" }, { type: "string", format: "date-time" }];
const paging = [query("page", { ...integer, default: 1 }), query("per_page", { ...integer, maximum: 100 })];
const [project, number] = [inPath("project_id", "integer"), inPath("number", "integer")];

const TRACKER = {
  openapi: "3.0.3",
  info: { title: "Tracker", version: "1" },
  servers: [{ url: "/v1" }],
  security: [{ token: [] }],
  components: {
    securitySchemes: { token: { type: "http", scheme: "bearer" } },
    schemas: {
      Project: object({ id: integer, name: string }),
      Ticket: object({ id: integer, number: integer, title: string, state: string, updated_at: time }),
    },
  },
  paths: {
    "/me": {
      get: {
        operationId: "getMe",
        summary: "Get the signed-in user",
        responses: gives(object({ id: integer, login: string })),
      },
    },
    "/projects": {
      get: {
        operationId: "listProjects",
        summary: "List projects",
        parameters: paging,
        responses: gives({ type: "array", items: ref("Project") }),
      },
    },
    "/projects/{project_id}/tickets": {
      get: {
        operationId: "listTickets",
        summary: "List a project's tickets",
        parameters: [
          project,
          query("state", { ...string, enum: ["open", "closed", "all"], default: "open" }),
          query("q", string),
          { ...query("updated_since", time), description: "Only tickets updated after this time" },
          ...paging,
        ],
        responses: gives({ type: "array", items: ref("Ticket") }),
      },
      post: {
        operationId: "createTicket",
        summary: "Create a ticket",
        parameters: [project],
        requestBody: { required: true, ...json(object({ title: string }, ["title"])) },
        responses: gives(ref("Ticket")),
      },
    },
    "/projects/{project_id}/tickets/{number}": {
      parameters: [project, number],
      get: { operationId: "getTicket", summary: "Get a ticket", responses: gives(ref("Ticket")) },
      patch: {
        operationId: "updateTicket",
        summary: "Update a ticket",
        requestBody: {
          required: true,
          ...json(object({ title: string, state: { ...string, enum: ["open", "closed"] } })),
        },
        responses: gives(ref("Ticket")),
      },
      delete: { operationId: "deleteTicket", summary: "Delete a ticket", responses: { 204: { description: "" } } },
    },
  },
};

/**
 * A small issue tracker with its description at `specUrl`: 2 projects of 12 tickets, every third closed, 5 to a page.
 * A test may change `token`, `tickets` and `projects`, and answer first through `intercept`.
 */
export async function trackerApi() {
  const projects = [
    { id: 1, name: "Website" },
    { id: 2, name: "Billing" },
  ];
  const tickets = Array.from({ length: 24 }, (_, i) => ({
    id: 100 + i,
    project: 1 + (i % 2),
    number: 1 + Math.floor(i / 2),
    title: `Ticket ${100 + i}`,
    state: i % 3 === 0 ? "closed" : "open",
    updated_at: "2026-01-01T00:00:00Z",
  }));
  const api = { token: "tracker-secret-token", projects, tickets, intercept: (_request) => undefined };
  const shown = ({ project: _, ...ticket }) => ticket;

  function page(url, rows) {
    const at = Number(url.searchParams.get("page") ?? 1);
    const size = Math.min(5, Number(url.searchParams.get("per_page") ?? 5));
    const next = new URL(url);
    next.searchParams.set("page", String(at + 1));
    const link = at * size < rows.length && { link: `<${next}>; rel="next"` };
    return Response.json(rows.slice((at - 1) * size, at * size), {
      headers: { "x-total-count": String(rows.length), ...link },
    });
  }

  function answer({ method, url, headers, body }) {
    if (url.pathname === "/openapi.json") return TRACKER;
    if (headers.authorization !== `Bearer ${api.token}`)
      return Response.json({ message: "Bad credentials" }, { status: 401 });
    if (url.pathname === "/v1/me") return { id: 1, login: "tester" };
    if (url.pathname === "/v1/projects") return page(url, api.projects);
    const [, id, number] = /^\/v1\/projects\/(\d+)\/tickets(?:\/(\d+))?$/.exec(url.pathname) ?? [];
    if (!api.projects.some((each) => each.id === Number(id))) return undefined;
    const own = api.tickets.filter(({ project }) => project === Number(id));
    const updated_at = new Date().toISOString();
    if (!number && method === "POST") {
      const last = (key, rows) => Math.max(0, ...rows.map((row) => row[key]));
      const made = {
        id: last("id", api.tickets) + 1,
        number: last("number", own) + 1,
        state: "open",
        updated_at,
        ...JSON.parse(body),
      };
      api.tickets.push({ ...made, project: Number(id) });
      return Response.json(made, { status: 201 });
    }
    if (!number) {
      const { state = "open", q = "", updated_since = "1970" } = Object.fromEntries(url.searchParams);
      const matches = (each) =>
        [each.state, "all"].includes(state) &&
        each.title.includes(q) &&
        new Date(each.updated_at) >= new Date(updated_since);
      return page(url, own.filter(matches).map(shown));
    }
    const ticket = own.find((each) => each.number === Number(number));
    if (ticket && method === "DELETE") {
      api.tickets.splice(api.tickets.indexOf(ticket), 1);
      return new Response(null, { status: 204 });
    }
    if (ticket && method === "PATCH") Object.assign(ticket, JSON.parse(body), { updated_at });
    return ticket && shown(ticket);
  }

  const server = await loopback(async (request) => (await api.intercept(request)) ?? answer(request));
  return Object.assign(api, server, { specUrl: `${server.origin}/openapi.json` });
}
