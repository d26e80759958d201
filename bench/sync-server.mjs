// An issue tracker on loopback, for the sync benchmark. It prints its origin.
//   node bench/sync-server.mjs <rows> <milliseconds for each page>
import { createServer } from "node:http";
import { setTimeout } from "node:timers/promises";

const [rows, delay] = process.argv.slice(2).map(Number);
const PAGE = 100;
const WORDS = "the sync fails when a page of results is empty after retry with an expired token on mobile".split(" ");

let seed = 1;
const below = (n) => {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed % n;
};
const words = (count) => Array.from({ length: count }, () => WORDS[below(WORDS.length)]).join(" ");
const moment = () => `${new Date(1_700_000_000_000 + below(60_000_000) * 1_000).toISOString().slice(0, 19)}Z`;
const user = (id) => ({
  id,
  login: `user${id}`,
  avatar_url: `https://tracker.example/avatars/${id}.png`,
  html_url: `https://tracker.example/user${id}`,
  is_admin: false,
});

/** With its id, 18 fields and about a kilobyte. */
const issue = () => ({
  number: below(90_000),
  title: words(8),
  body: words(30 + below(100)),
  html_url: `https://tracker.example/acme/shop/issues/${below(90_000)}`,
  state: below(3) ? "closed" : "open",
  locked: below(20) === 0,
  comments: below(30),
  estimate: below(80) / 8 + 0.5,
  user: user(below(5_000)),
  assignee: below(2) ? user(below(5_000)) : null,
  labels: Array.from({ length: below(4) }, () => ({ id: below(40), name: words(1), color: "d73a4a" })),
  milestone: below(4) ? null : { id: below(20), title: words(2) },
  reactions: { total: below(9), up: below(9), down: 0 },
  ref: `refs/heads/${words(1)}`,
  created_at: moment(),
  updated_at: moment(),
  closed_at: below(3) ? moment() : null,
});

// Rows are spelled in advance, so that the server's own work hides little of the client's.
const tails = Array.from({ length: 997 }, () => JSON.stringify(issue()).slice(1));
const query = (name, schema) => ({ name, in: "query", schema: { type: "integer", ...schema } });
const list = { type: "array", items: { type: "object", properties: { id: { type: "integer" } } } };
const get = {
  operationId: "listIssues",
  parameters: [query("page", { default: 1 }), query("per_page", { maximum: PAGE })],
  responses: { 200: { description: "", content: { "application/json": { schema: list } } } },
};
const description = {
  openapi: "3.0.3",
  info: { title: "Tracker" },
  servers: [{ url: "/" }],
  paths: { "/issues": { get } },
};

const server = createServer(async (request, response) => {
  const url = new URL(request.url, `http://${request.headers.host}`);
  response.setHeader("content-type", "application/json");
  if (url.pathname !== "/issues") return response.end(JSON.stringify(description));
  const waited = delay > 0 && setTimeout(delay);
  const page = Number(url.searchParams.get("page") ?? 1);
  const ids = Array.from({ length: Math.min(PAGE, rows - (page - 1) * PAGE) }, (_, at) => (page - 1) * PAGE + at + 1);
  const body = `[${ids.map((id) => `{"id":${id},${tails[id % tails.length]}`)}]`;
  url.searchParams.set("page", page + 1);
  if (page * PAGE < rows) response.setHeader("link", `<${url}>; rel="next"`);
  response.setHeader("x-total-count", rows);
  await waited;
  response.end(body);
});
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}`));
