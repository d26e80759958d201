import { expect, test, vi } from "vitest";
import { loopback } from "../../test/support/api-server.ts";
import { openApiApp } from "../../test/support/open-api-app.ts";
import { openTrackerApp } from "../../test/support/tracker-app.ts";
import { PERSON } from "../contract/authority.ts";

async function write({ call }, handle, args) {
  const { id, digest } = (await call("stage", { handle, args })).approval;
  return (await call("approve", { id, digest })).approval;
}

async function changeThree(t) {
  const approvals = [
    await write(t, "t_update_ticket", { project_id: 1, number: 1, body: { title: "Edited" } }),
    await write(t, "t_create_ticket", { project_id: 1, body: { title: "New" } }),
    await write(t, "t_delete_ticket", { project_id: 1, number: 2 }),
  ];
  expect(approvals.map(({ state, proof }) => `${state} ${proof}`)).toEqual(Array(3).fill("verified read_back"));
}

const FIRST = "SELECT number, title FROM t.tickets WHERE project_id = 1 AND number IN (1, 2, 13) ORDER BY 1";
const CHANGED = [
  { number: 1, title: "Edited" },
  { number: 13, title: "New" },
];
const isList = ({ method, url }) => method === "GET" && url.pathname.endsWith("/tickets");

test("an edit, a new row and a deletion show at once, with no sync, and the table's age stays", async () => {
  const t = await openTrackerApp();
  const { asOf } = await t.sql(FIRST);
  const { cursor } = await t.call("changes");
  t.clock.ahead = 60_000;
  await changeThree(t);

  expect(await t.sql(FIRST)).toMatchObject({ rows: CHANGED, asOf, complete: true });
  expect((await t.source()).tables.find(({ name }) => name === "tickets").rows).toBe(24);
  expect(t.api.requests.filter(isList)).toEqual([]);
  expect((await t.call("changes", { after: cursor })).changes).toContainEqual({ topic: "sources", key: "t" });
});

test("a sync that asked before the writes neither holds them up nor undoes them", async () => {
  const t = await openTrackerApp();
  const old = t.api.tickets.filter(({ project }) => project === 1).map(({ project: _, ...ticket }) => ticket);
  let release: () => void;
  t.api.intercept = (request) => {
    if (release || !isList(request) || !request.url.pathname.includes("/1/")) return undefined;
    return new Promise((resolve) => {
      release = () => resolve(Response.json(old, { headers: { "x-total-count": "12" } }));
    });
  };
  const syncing = t.call("sync", { slug: "t", full: true });
  await vi.waitUntil(() => release, 10_000);
  await changeThree(t);
  release();
  await syncing;
  expect(await t.sql(FIRST)).toMatchObject({ rows: CHANGED, complete: true });

  t.api.tickets[0].title = "Edited elsewhere";
  await t.call("sync", { slug: "t", full: true });
  expect((await t.sql(FIRST)).rows[0].title).toBe("Edited elsewhere");
});

test("a create whose reply is lost stays unknown, and is synced behind other work without waiting for it", async () => {
  const t = await openTrackerApp();
  let release: () => void;
  t.api.intercept = ({ method, url }) => {
    if (url.pathname === "/v1/projects") {
      return new Promise<void>((resolve) => {
        release = resolve;
      });
    }
    if (method !== "POST") return undefined;
    t.api.tickets.push({ id: 500, project: 1, number: 13, title: "New", updated_at: new Date().toISOString() });
    return new Response("", { status: 502 });
  };
  const syncing = t.call("sync", { slug: "t", only: "projects" });
  await vi.waitUntil(() => release, 10_000);
  const approval = await write(t, "t_create_ticket", { project_id: 1, body: { title: "New" } });
  const looked = await t.app.approvals.get(PERSON, approval.id, true);
  expect(looked.value).toMatchObject({ state: "outcome_unknown", proof: "none" });

  release();
  await syncing;
  await expect.poll(async () => (await t.sql(FIRST)).rows, { timeout: 10_000 }).toContainEqual(CHANGED[1]);
});

test("a write starts no first sync", async () => {
  const t = await openTrackerApp({ synced: false });
  await changeThree(t);
  expect(t.api.requests.filter(isList)).toEqual([]);
});

test("a deleted row takes its children along, a cleared field is cleared, and a value of a new type is synced", async () => {
  const row = { type: "object", properties: { id: { type: "integer" }, size: { type: "integer" } } };
  const json = (schema) => ({ content: { "application/json": { schema } } });
  const [one, list] = [row, { type: "array", items: row }].map((schema) => ({ responses: { 200: json(schema) } }));
  const paths = {
    "/boards": { get: list },
    "/boards/{board_id}": { get: one, put: { requestBody: json({}) }, delete: {} },
    "/boards/{board_id}/cards": { get: list },
    "/boards/{board_id}/cards/{card_id}/notes": { get: list },
  };
  const boards = new Map([1, 2].map((id) => [id, { id, size: 5 }]));
  const { origin } = await loopback(({ method, url, body }) => {
    const [, , id, below] = url.pathname.split("/");
    if (method === "PUT") boards.set(Number(id), JSON.parse(body));
    if (method === "DELETE") return { done: boards.delete(Number(id)) };
    return below ? [{ id: 1 }] : id ? boards.get(Number(id)) : [...boards.values()];
  });
  const a = await openApiApp();
  await a.connect(a.file("api.json", JSON.stringify({ openapi: "3.0.3", info: {}, paths })), { baseUrl: origin });
  await a.call("profile.set", { slug: "a", sync: ["notes"] });
  await a.sync();

  await write(a, "a_delete_boards_board_id", { board_id: 1 });
  expect(await a.rows("SELECT board_id FROM a.cards UNION ALL SELECT board_id FROM a.notes")).toEqual([
    { board_id: 2 },
    { board_id: 2 },
  ]);
  for (const body of [{ id: 2 }, { id: 2, size: "large" }]) {
    await write(a, "a_put_boards_board_id", { board_id: 2, body });
    await expect
      .poll(() => a.rows("SELECT id, size FROM a.boards"), { timeout: 10_000 })
      .toEqual([{ size: null, ...body }]);
  }
});
