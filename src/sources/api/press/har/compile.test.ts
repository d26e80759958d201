import { expect, test } from "vitest";
import { loopback } from "../../../../../test/support/api-server.ts";
import { openApiApp } from "../../../../../test/support/open-api-app.ts";
import { compileHar } from "./compile.ts";
import { isSecretName, isWording } from "./harmless.ts";

const pairs = (object = {}) => Object.entries(object).map(([name, value]) => ({ name, value }));
function entry(url, reply, { method = "GET", headers, body, replyHeaders, status = 200, base64 = false } = {}) {
  const text = JSON.stringify(reply);
  const content = { mimeType: "application/json", ...(base64 ? { text: btoa(text), encoding: "base64" } : { text }) };
  return {
    request: {
      method,
      url,
      headers: pairs(headers),
      postData: body && { mimeType: "application/json", text: JSON.stringify(body) },
    },
    response: { status, headers: pairs(replyHeaders), content },
  };
}
const har = (...entries) => ({ log: { version: "1.2", entries } });

const PLANTED = {
  bearer: "eyJhbGciOi.planted.bearer",
  cookie: "plantedcookie",
  queryKey: "planted-query-key",
  password: "correcthorse",
  inPath: "xoxb4F9aK2mQ7zL1",
  letters: "qWkzPfXhTbnRsLmd",
  asKey: "sk_live_4eC39HqLyjWDarjt",
  email: "ada@planted.test",
  login: "adalovelace",
  invitation: "bluewhale",
  title: "Planted merger plans",
  search: "plantedsearch",
};

function capture(origin) {
  const api = `${origin}/api/v2`;
  const headers = {
    Authorization: `Bearer ${PLANTED.bearer}`,
    Cookie: `sid=${PLANTED.cookie}; tab=projects`,
    "X-Api-Version": "2026-01-01",
  };
  const task = (id) => ({ id, title: PLANTED.title, due: "2026-02-01", owner: { login: PLANTED.login } });
  return har(
    entry(
      `${api}/projects?limit=50&state=all&format=json`,
      { projects: [{ id: 7, name: PLANTED.title }], next_cursor: "abc" },
      { headers },
    ),
    entry(`${api}/projects/7/tasks?q=${PLANTED.search}&api_key=${PLANTED.queryKey}`, [task(1)], {
      headers,
      base64: true,
      replyHeaders: { Link: "<?page=2>; rel=next" },
    }),
    entry(`${api}/projects/8/tasks`, [{ ...task(2), done: true }], { headers }),
    entry(`${api}/projects/7/tasks/1`, {}, { method: "DELETE", status: 204, headers }),
    entry(
      `${api}/sessions`,
      { token: PLANTED.bearer, invite_token: PLANTED.invitation },
      { method: "POST", body: { password: PLANTED.password, [PLANTED.email]: 1 } },
    ),
    entry(`${api}/users/${PLANTED.login}`, {
      [PLANTED.asKey]: 1,
      [PLANTED.email]: 2,
      [PLANTED.login]: 3,
      [PLANTED.cookie]: 4,
      plan: "",
    }),
    entry(`${api}/hooks/${PLANTED.inPath}/${PLANTED.letters}?${PLANTED.asKey}`, { id: 1 }),
    entry(`${api}/invites/${PLANTED.invitation}/${PLANTED.password}`, { id: 1 }),
    entry(`${api}/missing`, {}, { status: 404 }),
    entry(`${origin}/static/en.json`, { hello: "Hello" }),
    ...Array.from({ length: 20 }, () => entry("https://metrics.test/collect", {}, { method: "POST" })),
    { request: { url: "data:image/png;base64," } },
  );
}

test("a capture gives the main origin's calls, with ids as parameters and the fields of all samples", async () => {
  const { value } = await compileHar(capture("https://app.test"));
  expect(value.baseUrl).toBe("https://app.test");
  expect(value.operations.map(({ id, effect }) => `${id.replace("/api/v2", "")} ${effect}`).sort()).toEqual([
    "DELETE /projects/{project_id}/tasks/{task_id} destructive",
    "GET /hooks/{hook_id}/{hook_id_2} read",
    "GET /invites/{invite_id}/{invite_id_2} read",
    "GET /projects read",
    "GET /projects/{project_id}/tasks read",
    "GET /users/{user_id} read",
    "POST /sessions write",
  ]);
  const tasks = value.operations.find(({ path }) => path.endsWith("/tasks"));
  expect(tasks.reply.columns.map(({ name, type }) => `${name} ${type}`)).toEqual([
    "id integer",
    "title text",
    "due date",
    "owner json",
    "done boolean",
  ]);
  expect(tasks.paging.type).toBe("link");
  expect(value.auth).toEqual([
    { type: "bearer" },
    { type: "query", name: "api_key" },
    { type: "header", name: "Cookie" },
  ]);
});

test("a captured API syncs with the person's own token, and nothing of the capture is in the home", async () => {
  const api = await loopback(({ url, headers }) => {
    const { cursor, ...rest } = Object.fromEntries(url.searchParams);
    if (headers.authorization !== "Bearer fresh-token" || !headers["x-api-version"]) return undefined;
    if (url.pathname.endsWith("/tasks")) return [{ id: 1, title: "Plan" }];
    if (rest.format !== "json" || rest.state !== "all" || rest.limit > 50) return undefined;
    return cursor ? { projects: [{ id: 2 }], next_cursor: null } : { projects: [{ id: 1 }], next_cursor: "more" };
  });
  const app = await openApiApp();
  await app.connect(app.file("site.har", JSON.stringify(capture(api.origin))), { token: "fresh-token" });
  await app.call("profile.set", { slug: "a", sync: ["projects", "tasks"] });
  expect((await app.sync()).tables).toMatchObject([
    { name: "projects", rows: 2 },
    { name: "tasks", rows: 2 },
  ]);

  expect(app.holding("next_cursor")).toContain("connector.json");
  expect(Object.values(PLANTED).filter((secret) => app.holding(secret).length > 0)).toEqual([]);
});

test("names that JavaScript knows are names like any other", async () => {
  const odd = JSON.parse('{"query":{"toString":1},"__proto__":2,"constructor":3}');
  const { value } = await compileHar(har(entry("https://app.test/constructor", odd, { method: "POST", body: odd })));
  expect(value.operations[0].reply.columns.map(({ name }) => name)).toEqual(Object.keys(odd));
});

test("a capture with nothing to use says why", async () => {
  await expect(compileHar(har())).rejects.toThrow("no request that was answered with JSON");
  const query = entry("https://app.test/api", {}, { method: "POST", body: { query: "query { me { id } }" } });
  await expect(compileHar(har(query))).rejects.toThrow("all GraphQL");
});

test("names of secrets, and wording, are told from their look-alikes", () => {
  const secret = ["apiKey", "X-Auth-Token", "client_secret", "X-RapidAPI-Key", "appid", "x_cg_demo_api_key"];
  expect([...secret, "pageToken", "sort_key", "country_code", "author", "keyword"].filter(isSecretName)).toEqual(
    secret,
  );
  const wording = [
    "pull_requests",
    "perPage",
    "v1beta1",
    "address_line1",
    "$top",
    "page[size]",
    "HTMLUrl",
    "is_on_sale",
  ];
  expect([...wording, "42", "a3f9c2e1", "ada@x.test", "ENG-1234", "cus_NffrFeUfNV2Hib"].filter(isWording)).toEqual(
    wording,
  );
});
