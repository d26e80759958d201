import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loopback } from "../../../test/support/api-server.ts";
import { openApiApp } from "../../../test/support/open-api-app.ts";
import { apiKind } from "./kind.ts";

const TOKEN = "s3cret-t0ken-value";
const list = (operationId) => ({
  get: {
    operationId,
    responses: { 200: { schema: { type: "array", items: { properties: { id: { type: "integer" } } } } } },
  },
});
const spec = (more = {}) => ({
  swagger: "2.0",
  info: { title: "Pets" },
  basePath: "/api/v1",
  paths: { "/pets": list("listPets") },
  ...more,
});
const refused = () => Response.json({ message: "Bad credentials" }, { status: 401 });
const sent = ({ requests }) => JSON.stringify(requests.map(({ url, headers }) => [url, headers]));
const petsFor = (isSigned, document = spec()) =>
  loopback((request) => {
    if (request.url.pathname === "/spec.json") return document;
    return request.url.pathname !== "/api/v1/pets" ? undefined : isSigned(request) ? [{ id: 1 }] : refused();
  });

test("a source is named after its service or its data", () => {
  const urls = [
    "https://api.stripe.com/openapi.json",
    "https://x.example.co.uk/graphql",
    "https://a.test/rates.csv",
    "http://127.0.0.1:1/",
  ];
  expect(urls.map(apiKind.titleOf)).toEqual(["stripe", "example", "rates", "api"]);
});

test("a description with no server connects, and reads once it is given one", async () => {
  const [app, api] = [await openApiApp(), await petsFor(() => true)];
  const connected = await app.connect(app.file("pets.json", JSON.stringify(spec())));
  expect(JSON.stringify(connected)).toContain("no_base_url");
  expect((await app.read("list_pets")).error.hint).toContain("--base-url");

  await app.call("profile.set", { slug: "a", baseUrl: api.origin });
  expect((await app.read("list_pets")).rows).toEqual([{ id: 1 }]);
});

test("a JSON file of data stays a file source", async () => {
  const app = await openApiApp();
  expect((await app.connect(app.file("apis.json", JSON.stringify([spec()])))).source.kind).toBe("files");
});

test.each([true, false])("a host of the description alone never sees the token (base URL given: %s)", async (given) => {
  const app = await openApiApp({ TOKEN });
  const api = await petsFor(({ headers }) => headers.authorization === `Bearer ${TOKEN}`);
  const docs = await loopback(() => spec({ host: new URL(api.origin).host, schemes: ["http"] }));
  await app.connect(`${docs.origin}/spec.json`, { tokenEnv: "TOKEN", baseUrl: given ? api.origin : undefined });

  expect(app.profile().auth).toEqual({ type: "bearer" });
  expect((await app.read("list_pets")).rows).toEqual([{ id: 1 }]);
  expect(sent(docs)).not.toContain(TOKEN);
});

test("a description behind a sign-in is read with the token, and says so without one", async () => {
  const app = await openApiApp({ TOKEN });
  const api = await loopback(({ headers }) => (headers.authorization === `Bearer ${TOKEN}` ? spec() : refused()));
  expect((await app.connect(`${api.origin}/spec.json`)).error).toMatchObject({
    code: "auth_expired",
    hint: expect.stringContaining("--token-env"),
  });
  expect((await app.connect(`${api.origin}/spec.json`, { tokenEnv: "TOKEN" })).ok).toBe(true);
});

test("the way of signing in that the API accepts is recorded, and a refused token only warns", async () => {
  const securityDefinitions = {
    a: { type: "apiKey", in: "header", name: "X-Old" },
    b: { type: "apiKey", in: "query", name: "key" },
  };
  const api = await petsFor(
    ({ url }) => url.searchParams.get("key") === TOKEN,
    spec({ securityDefinitions, security: [{ a: [] }] }),
  );
  const app = await openApiApp();
  const wrong = await app.connect(`${api.origin}/spec.json`, { token: "not-the-token" });
  expect(wrong.source.state).toBe("auth_expired");
  expect(JSON.stringify(wrong)).toContain('"code":"probe"');
  expect(app.profile().auth).toBeUndefined();

  expect((await app.connect(`${api.origin}/spec.json`, { token: TOKEN })).source.state).not.toBe("auth_expired");
  expect(app.profile().auth).toEqual({ type: "query", name: "key" });
});

test.each([
  ["a password", (origin) => `${origin.replace("//", `//ada:${TOKEN}@`)}/pets.json`, { type: "basic" }],
  ["a key", (origin) => `${origin}/pets.json?api_key=${TOKEN}&kind=cat`, { type: "query", name: "api_key" }],
])("%s in the URL is kept with the secrets and nowhere else", async (_, urlOf, auth) => {
  const app = await openApiApp();
  const api = await loopback(({ url, headers }) =>
    url.searchParams.get("api_key") === TOKEN || headers.authorization === `Basic ${btoa(`ada:${TOKEN}`)}`
      ? [{ id: 1 }]
      : refused(),
  );
  const replies = [await app.connect(urlOf(api.origin)), await app.sync(), await app.call("activity")];
  expect(await app.rows("SELECT id FROM a.pets")).toEqual([{ id: 1 }]);
  expect(app.profile().auth).toEqual(auth);
  expect(JSON.stringify(replies)).not.toContain(TOKEN);
  expect(app.holding(TOKEN)).toEqual(["secrets.json"]);
});

test("a key that only opens the description is not sent to the API, nor quoted in a refusal", async () => {
  const [app, api] = [await openApiApp(), await petsFor(() => true)];
  const docs = await loopback(({ url }) =>
    url.pathname === "/spec.json" ? spec() : Response.json({ message: `No such ${url.search}` }, { status: 410 }),
  );
  const failures = [
    await app.connect(`${docs.origin}/old.json?token=short1`),
    await app.connect(`${docs.origin}/spec.json?token=short1&sig=short2`),
  ];
  expect(failures.map(({ error }) => error.code)).toEqual(["not_found", "bad_input"]);
  expect(JSON.stringify(failures)).not.toContain("short");

  await app.connect(`${docs.origin}/spec.json?token=${TOKEN}`, { baseUrl: api.origin });
  expect((await app.read("list_pets")).ok).toBe(true);
  expect(sent(api)).not.toContain(TOKEN);
  expect(app.holding(TOKEN)).toEqual([]);
});

test("connecting again keeps names, counts real changes, and loses nothing when it fails", async () => {
  const app = await openApiApp();
  const again = (document) => app.connect(app.file("pets.yaml", JSON.stringify(document)));
  await again(spec());
  await again(spec());
  expect(app.stored().version).toBe(1);

  await again(spec({ paths: { "/old/pets": list("listPets"), "/pets": list("findPets") } }));
  const { version, connector } = app.stored();
  expect(version).toBe(2);
  expect(connector.operations.map(({ path, name }) => [path, name])).toEqual([
    ["/old/pets", "list_pets_2"],
    ["/pets", "list_pets"],
  ]);
  expect(connector.resources).toContainEqual(expect.objectContaining({ table: "pets", list: "list_pets" }));

  expect((await again({ services: {} })).error.code).toBe("bad_file");
  expect(app.stored()).toEqual({ format: 1, version, connector });
});

test("a connector from a newer version is refused untouched, and a damaged one is replaced", async () => {
  const app = await openApiApp();
  const path = app.file("pets.json", JSON.stringify(spec()));
  await app.connect(path);
  writeFileSync(app.connectorPath, '{"format":2}');
  expect((await app.connect(path)).error.code).toBe("newer_format");
  expect(readFileSync(app.connectorPath, "utf8")).toBe('{"format":2}');

  writeFileSync(app.connectorPath, '{"format":1');
  expect((await app.connect(path)).ok).toBe(true);
  expect(app.operation("list_pets")).toBeDefined();
});

test("a description past the limit is refused, as a file or from a URL", async () => {
  const [app, api] = [await openApiApp(), await petsFor(() => true)];
  await app.call("settings.set", { limits: { descriptionBytes: 100 } });
  for (const path of [app.file("pets.json", JSON.stringify(spec())), `${api.origin}/spec.json`]) {
    expect((await app.connect(path)).error).toMatchObject({
      code: "too_large",
      hint: expect.stringContaining("descriptionBytes"),
    });
  }
});

test("a web page is named as one, and nothing is posted to it", async () => {
  const app = await openApiApp();
  const site = await loopback(() => new Response('<html><div id="swagger-ui"></div></html>'));
  expect((await app.connect(`${site.origin}/docs`)).error.message).toContain("documentation");
  expect(site.requests.map(({ method }) => method)).toEqual(["GET"]);
});
