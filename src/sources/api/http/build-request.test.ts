import { expect, test } from "vitest";
import { operation, query, testApi } from "../../../../test/support/connector.ts";
import { buildRequest } from "./build-request.ts";

const build = (more, args) => buildRequest(new URL("https://api.test/v1/"), operation(more), args);
const inPath = (more = {}) => ({ path: "/things/{v}/parts", parameters: [query("v", { in: "path", ...more })] });
const [list, object] = [["a b", "c,d"], { r: 1, g: "x&y" }];
const BIG = "9007199254740993";

test.each([
  [{}, "a&b=c#", "v=a%26b%3Dc%23"],
  [{}, false, "v=false"],
  [{}, null, ""],
  [{}, list, "v=a%20b&v=c%2Cd"],
  [{}, object, "r=1&g=x%26y"],
  [{ explode: false }, list, "v=a%20b,c%2Cd"],
  [{ explode: false }, [], ""],
  [{ explode: false }, object, "v=r,1,g,x%26y"],
  [{ style: "spaceDelimited" }, [1, 2], "v=1%202"],
  [{ style: "pipeDelimited" }, [1, 2], "v=1|2"],
  [{ style: "deepObject" }, { a: { gte: 1 }, b: [2] }, "v%5Ba%5D%5Bgte%5D=1&v%5Bb%5D%5B%5D=2"],
  [{ style: "deepObject" }, 5, "v=5"],
  [{ style: "json" }, { a: 1 }, "v=%7B%22a%22%3A1%7D"],
  [{ wireName: "$top", fallback: 3 }, undefined, "%24top=3"],
])("a query argument in the style %j writes %j as %s", (style, v, search) => {
  expect(build({ parameters: [query("v", style)] }, { v }).value.url.search.slice(1)).toBe(search);
});

test.each([
  [{}, "a/b?c#d%2e", "a%2Fb%3Fc%23d%252e"],
  [{}, 0, "0"],
  [{}, list, "a%20b,c%2Cd"],
  [{ explode: true }, object, "r=1,g=x%26y"],
  [{ style: "label", explode: true }, [1, 2], ".1.2"],
  [{ style: "matrix" }, [1, 2], ";v=1,2"],
  [{ style: "matrix", explode: true }, [1, 2], ";v=1;v=2"],
  [{ reserved: true }, "docs/a b?.md", "docs/a%20b%3F.md"],
  [{ fallback: "me" }, undefined, "me"],
])("a path value in the style %j writes %j as %s", (style, v, segment) => {
  expect(build(inPath(style), { v }).value.url.href).toBe(`https://api.test/v1/things/${segment}/parts`);
});

test.each(["..", ".", "", [], [".."], undefined, "a/../b", "..\\b"])("the path value %j is refused", (v) => {
  for (const reserved of [false, true]) expect(build(inPath({ reserved }), { v }).problem.code).toBe("bad_arguments");
});

test("a fixed query and the base's own are kept, and an empty path is the base itself", () => {
  const url = (path) => buildRequest(new URL("https://api.test/v1?a=1"), operation({ path }), { c: 3 }).value.url.href;
  expect(url("/things?b=2#List")).toBe("https://api.test/v1/things?a=1&b=2&c=3");
  expect(url("")).toBe("https://api.test/v1?a=1&c=3");
});

test("a parameter named like an object's own member is a name like any other", () => {
  const parameters = [query("constructor"), query("__proto__")];
  expect(build({ parameters }, {}).value.url.search).toBe("");
  expect(build({ parameters }, JSON.parse('{"__proto__":1}')).value.url.search).toBe("?__proto__=1");
});

test("a large integer goes out as a number only where the schema says integer", () => {
  const integer = { type: "integer" };
  const schema = { properties: { ids: { items: integer }, code: { type: "string" }, id: integer } };
  const body = { ids: [BIG, 1], code: BIG, id: '1,"admin":true' };
  expect(build({ body: { mediaType: "application/json", schema } }, { body }).value.body).toBe(
    `{"ids":[${BIG},1],"code":"${BIG}","id":"1,\\"admin\\":true"}`,
  );
  const parameters = [query("id", { in: "variable", schema: integer })];
  expect(build({ graphql: "{a}", parameters }, { id: BIG }).value.body).toBe(
    `{"query":"{a}","variables":{"id":${BIG}}}`,
  );
});

test("a form nests with brackets, and honours each field's encoding", () => {
  const body = { mediaType: "application/x-www-form-urlencoded", schema: {}, encoding: { csv: { explode: false } } };
  const form = { metadata: { a: "1&2" }, items: [{ price: "p" }, { price: "q" }], tag: [1, 2], csv: [1, 2] };
  expect(decodeURIComponent(build({ body }, { body: form }).value.body)).toBe(
    "metadata[a]=1&2&items[0][price]=p&items[1][price]=q&tag=1&tag=2&csv=1,2",
  );
});

test("headers, cookies, multipart and text bodies arrive as given", async () => {
  const parameters = [query("ids", { in: "header", wireName: "X-Ids" }), query("c", { in: "cookie" })];
  const schema = { properties: { file: { format: "binary" } } };
  const note = { name: "note", method: "POST", body: { mediaType: "text/markdown", schema: {} } };
  const upload = { method: "POST", parameters, body: { mediaType: "multipart/form-data", schema } };
  const api = await testApi(() => [], upload, { others: [note] });
  await api.read({ ids: [1, 2], c: "a; admin=1", body: { title: "Zoë", meta: { a: 1 }, file: "text" } });
  await api.read({ body: "# Zoë" }, 1, "note");

  const [{ headers, body }, second] = api.requests;
  expect(headers).toMatchObject({ "x-ids": "1,2", cookie: "c=a%3B%20admin%3D1" });
  const { file, ...fields } = Object.fromEntries(await new Response(body, { headers }).formData());
  expect([fields, await file.text()]).toEqual([{ title: "Zoë", meta: '{"a":1}' }, "text"]);
  expect(second).toMatchObject({ body: "# Zoë", headers: { "content-type": "text/markdown" } });
});

test("a header value cannot start another header", async () => {
  const api = await testApi(() => [], { parameters: [query("h", { in: "header" })] });
  expect((await api.read({ h: "a\r\nx-admin: 1" })).problem.code).toBe("bad_arguments");
  expect(api.requests).toEqual([]);
});
