import { readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { corpusNames, faultsOf, sampleByProvider } from "../../../../../bench/corpus-parts.mjs";
import { specPath } from "../../../../../scripts/test-parts.mjs";
import { compileOpenApi } from "./compile.ts";

const compile = (name) => compileOpenApi(JSON.parse(readFileSync(specPath(name), "utf8")));
const compiled = new Map();

async function api(name) {
  if (!compiled.has(name)) compiled.set(name, (await compile(name)).value);
  const connector = compiled.get(name);
  const operation = (id) => connector.operations.find((each) => each.id === id);
  return {
    connector,
    operation,
    usual: connector.resources.filter(({ usual }) => usual).map(({ table }) => table),
    resource: (id) => connector.resources.find(({ list }) => list === operation(id).name),
  };
}

const [REPO, MAIL] = ["GET /repos/{owner}/{repo}", "GET /gmail/v1/users/{userId}"];
const size = (param, value) => ({ size: { param, value } });

// biome-ignore format: one list to a line
test.each([
  ["github", `${REPO}/issues`, undefined, "id", { type: "link", ...size("per_page", 100) }],
  ["github", `${REPO}/actions/runs`, "workflow_runs", "id", { type: "link", total: "total_count" }],
  ["github", `${REPO}/commits`, undefined, "sha", { type: "link" }],
  ["googleapis.com/gmail", `${MAIL}/messages`, "messages", "id", { type: "cursor", param: "pageToken", at: "nextPageToken", ...size("maxResults", 500) }],
  ["googleapis.com/calendar", "GET /calendars/{calendarId}/events", "items", "id", { type: "cursor", at: "nextPageToken" }],
  ["stripe.com", "GET /v1/charges", "data", "id", { type: "last_id", param: "starting_after", field: "id", more: "has_more", ...size("limit", 100) }],
  ["stripe.com", "GET /v1/charges/search", "data", "id", { type: "cursor", param: "page", at: "next_page", total: "total_count" }],
  ["slack.com", "GET /users.list", "members", "id", { type: "cursor", param: "cursor", at: "response_metadata.next_cursor" }],
  ["slack.com", "GET /conversations.history", "messages", "ts", { type: "cursor", at: "response_metadata.next_cursor", more: "has_more" }],
  ["gitlab.com", "GET /v3/projects/{id}/issues", undefined, "id", { type: "page", param: "page" }],
  ["asana.com", "GET /projects", "data", "gid", { type: "cursor", param: "offset", ...size("limit", 100) }],
  ["atlassian.com/jira", "GET /rest/api/3/search", "issues", "id", { type: "offset", param: "startAt", total: "total" }],
  ["atlassian.com/jira", "POST /rest/api/3/search", "issues", "id", { type: "offset", param: "body.startAt", ...size("body.maxResults", 100) }],
  ["atlassian.com/jira", "GET /rest/api/3/project/search", "values", "id", { type: "next_url", at: "nextPage" }],
  ["twilio.com/api", "GET /2010-04-01/Accounts/{AccountSid}/Messages.json", "messages", "sid", { type: "next_url", at: "next_page_uri", ...size("PageSize", 1000) }],
  ["zoom.us", "GET /users/{userId}/meetings", "meetings", "id", { type: "cursor", param: "next_page_token", total: "total_records", ...size("page_size", 300) }],
  ["spotify.com", "GET /me/playlists", "items", "id", { type: "next_url", at: "next", ...size("limit", 50) }],
  ["spotify.com", "GET /me/following", "artists.items", "id", { type: "cursor", param: "after", at: "artists.cursors.after" }],
])("%s: %s has its rows at %s, told apart by %s, and a way to the next page", async (name, id, rowsAt, key, paging) => {
  const { effect, reply, paging: plan } = (await api(name)).operation(id);
  expect([effect, reply.shape, reply.rowsAt, reply.key]).toEqual(["read", "list", rowsAt, [key]]);
  expect(plan).toMatchObject(paging);
});

test.each([
  ["github", ["repos", "issues", "comments", "pulls"], ["users", "events", "commits", "hooks"]],
  ["googleapis.com/gmail", ["messages", "labels", "threads"], ["history", "delegates"]],
  ["googleapis.com/calendar", ["calendar_list", "events"], ["instances", "acl"]],
  ["stripe.com", ["customers", "charges", "invoices", "subscriptions", "payment_intents"], ["search"]],
  ["slack.com", ["conversations", "users", "history"], ["replies", "teams"]],
  ["asana.com", ["workspaces", "projects", "tasks"], []],
  ["twilio.com/api", ["accounts", "calls", "messages"], ["keys"]],
])("%s mirrors %j and not %j, in a sound connector", async (name, wanted, unwanted) => {
  const { usual, connector } = await api(name);
  expect(usual).toEqual(expect.arrayContaining(wanted));
  expect(unwanted.filter((table) => usual.includes(table))).toEqual([]);
  expect(usual.length).toBeLessThanOrEqual(12);
  expect(faultsOf(connector)).toEqual([]);
});

test("GitHub's issues are all those of the caller's repositories, and sync by their changes", async () => {
  const { connector, operation, resource } = await api("github");
  const parent = { table: "repos", params: { owner: "owner.login", repo: "name" } };
  expect(resource("GET /user/repos")).toMatchObject({ table: "repos" });
  expect(resource("GET /user/repos").args).toEqual({});
  expect(resource(`${REPO}/issues`)).toMatchObject({ table: "issues", args: { state: "all" }, parent });
  expect(resource(`${REPO}/issues/comments`)).toMatchObject({ table: "comments", parent });
  expect(resource(`${REPO}/issues/{issue_number}/comments`).parent).toEqual({
    table: "issues",
    params: { issue_number: "number" },
  });
  expect(operation(`${REPO}/issues`).incremental).toEqual({
    type: "since",
    param: "since",
    format: "datetime",
    field: "updated_at",
  });
  // One `since` is a user's id, and the other a date that a commit's author chose.
  expect([operation("GET /users").incremental, operation(`${REPO}/commits`).incremental]).toEqual([
    undefined,
    undefined,
  ]);
  expect(operation(`${REPO}/issues/{issue_number}`)).toMatchObject({ table: "issues", reply: { shape: "object" } });
  expect(operation("PATCH /repos/{owner}/{repo}").table).toBe("repos");
  expect(operation("POST /repos/{owner}/{repo}/issues/{issue_number}/comments").table).toBe("comments");
  expect(connector.operations.filter(({ method, effect }) => method === "GET" && effect !== "read")).toEqual([]);
  expect(JSON.stringify(connector).length).toBeLessThan(3_000_000);
});

test("Gmail's messages are fetched in full, for the signed-in user, with a scope that only reads", async () => {
  const { connector, operation, resource } = await api("googleapis.com/gmail");
  expect(resource(`${MAIL}/messages`).detail).toEqual({ operation: "gmail_users_messages_get", params: { id: "id" } });
  expect(resource(`${MAIL}/threads`).detail).toBeUndefined();
  const { parameters, reply } = operation(`${MAIL}/messages/{id}`);
  expect(parameters[0]).toMatchObject({ name: "userId", fallback: "me" });
  expect(parameters.filter(({ name }) => /key|token|quota|alt|pretty|upload/i.test(name))).toEqual([]);
  expect(reply.columns).toContainEqual({ name: "internalDate", type: "integer", format: "epoch_ms" });
  expect(connector.auth[0]).toMatchObject({ flow: "code", scopes: ["https://www.googleapis.com/auth/gmail.readonly"] });
});

test("Calendar's events belong to the calendar list, and a cancelled one has been deleted", async () => {
  const { operation, resource } = await api("googleapis.com/calendar");
  const events = "GET /calendars/{calendarId}/events";
  expect(resource(events)).toMatchObject({
    parent: { table: "calendar_list", params: { calendarId: "id" } },
    deleted: { field: "status", value: "cancelled" },
  });
  expect(operation(events).incremental).toEqual({ type: "token", param: "syncToken", at: "nextSyncToken" });
});

test("Stripe's amounts and times have units, its bodies are forms, and `created` is no way to sync", async () => {
  const { connector, operation, resource } = await api("stripe.com");
  const { reply, incremental, body } = operation("GET /v1/invoices");
  const column = (name) => reply.columns.find((each) => each.name === name);
  expect(["created", "amount_due", "total", "attempt_count"].map((name) => column(name).format)).toEqual([
    "epoch_seconds",
    "minor:@currency",
    "minor:@currency",
    undefined,
  ]);
  expect([column("customer").type, incremental, body]).toEqual(["text", undefined, undefined]);
  expect(operation("POST /v1/customers").body).toMatchObject({
    mediaType: "application/x-www-form-urlencoded",
    encoding: { metadata: { style: "deepObject", explode: true } },
  });
  expect(resource("GET /v1/subscriptions").args).toEqual({ status: "all" });
  expect(resource("GET /v1/subscription_items").parent).toEqual({
    table: "subscriptions",
    params: { subscription: "id" },
  });
  expect(connector.auth).toEqual([{ type: "bearer" }, { type: "basic" }]);
});

test("Slack's history is read for each channel, its token is no argument, and revoking is no read", async () => {
  const { connector, operation, resource } = await api("slack.com");
  expect(resource("GET /conversations.history").parent).toEqual({ table: "conversations", params: { channel: "id" } });
  expect(operation("GET /conversations.info").reply).toMatchObject({ shape: "object", rowsAt: "channel" });
  expect(operation("GET /auth.revoke").effect).toBe("destructive");
  expect(connector.operations.filter(({ parameters }) => parameters.some(({ name }) => name === "token"))).toEqual([]);
});

test("Twilio's DateUpdated means one day, so it is no way to sync", async () => {
  const { operation } = await api("twilio.com/api");
  expect(operation("GET /2010-04-01/Accounts/{AccountSid}/Conferences.json").incremental).toBeUndefined();
});

test("Trello's lists are tables although no reply has a schema, and its keys are no arguments", async () => {
  const { connector, operation, resource } = await api("trello.com");
  const cards = "GET /boards/{idBoard}/cards";
  expect(operation(cards).reply).toMatchObject({ shape: "unknown", columns: [] });
  expect(resource(cards).table).toMatch(/cards$/);
  expect(operation(cards).parameters.filter(({ required }) => required)).toMatchObject([{ name: "idBoard" }]);
  expect(connector.auth).toContainEqual({ type: "query", name: "token" });
});

test("a sample of the corpus, one description to a provider, compiles into sound connectors", async () => {
  const small = corpusNames().filter((name) => statSync(specPath(name)).size < 1_000_000);
  const sample = sampleByProvider(small, 40);
  expect(sample).toHaveLength(40);
  for (const name of sample) {
    const { value, problem } = await compile(name);
    if (problem) expect(problem.message, name).toBe("This description has no operations.");
    else expect(faultsOf(JSON.parse(JSON.stringify(value))), name).toEqual([]);
  }
});
