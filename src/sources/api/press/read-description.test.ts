import { truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { testHome } from "../../../../test/support/home.ts";
import { readDescription } from "./read-description.ts";
import { isDescriptionFile } from "./signs.ts";

const read = (text, name = "api.yaml", encoding = undefined) => readDescription(Buffer.from(text), name, encoding);
const problemOf = (text, name) =>
  read(text, name).then(
    () => undefined,
    (error) => error.problem,
  );
const SPEC = { swagger: "2.0", info: { title: "Café" }, paths: {} };
const YAML = 'swagger: "2.0"\ninfo:\n  title: Café\npaths: {}\n';
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

test.each([
  ["a byte-order mark", `\ufeff${JSON.stringify(SPEC)}`],
  ["Windows line ends", `\ufeff${YAML.replaceAll("\n", "\r\n")}`],
  ["old Mac line ends", YAML.replaceAll("\n", "\r")],
  ["a version without quotes", YAML.replace('"2.0"', "2.0")],
  ["a key given twice", `info: {title: Old}\n${YAML}`],
  ["anchors and merge keys", 'swagger: "2.0"\ninfo:\n  <<: &named {title: Café}\n  <<: *named\npaths: {}'],
  ["document markers", `# notes\n---\n${YAML}---\n`],
])("a description saved with %s reads as the clean one", async (_, text) => {
  expect(await read(text)).toEqual({ kind: "openapi", document: SPEC });
});

test("UTF-16 is named, and read once the person says so", async () => {
  expect(await problemOf(utf16(YAML))).toMatchObject({
    code: "bad_encoding",
    hint: expect.stringContaining("--encoding utf-16le"),
  });
  await expect(read(YAML, "api.yaml", "utf-9")).rejects.toThrow("not an encoding");
  expect(await read(utf16(YAML), "api.yaml", "utf-16le")).toEqual({ kind: "openapi", document: SPEC });
});

test("content decides, whatever the name", async () => {
  expect((await read(YAML, "/v3/api-docs")).kind).toBe("openapi");
  expect((await read("# The root\ntype Query {\n a: Int }", "/schema")).kind).toBe("sdl");
  expect((await read('{"data":{"__schema":{}}}', "schema.graphql")).kind).toBe("introspection");
  expect((await read('[{"openapi":"3.0.0","info":{}}]', "/apis")).kind).toBe("data");
});

const bomb = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join("\n");

test.each([
  ["  \n", /empty/],
  [
    '<html><div id="swagger-ui"></div><script>SwaggerUIBundle({url: "/v3/api-docs"})</script>',
    /documentation.*\/v3\/api-docs/,
  ],
  ['<!doctype html><form><input type="password"></form>', /sign-in page/],
  ['<?xml version="1.0"?><definitions/>', /XML/],
  ['{"info":{"_postman_id":"1"},"item":[]}', /Postman collection/],
  ["asyncapi: 3.0.0\ninfo: {}", /AsyncAPI/],
  ["services:\n  web: {}", /no "openapi" or "swagger"/],
  ['{"openapi":"3.0.0","info":{"title":"A', /ends in the middle/],
  ['{\n"openapi":"3.0.0",\n"info":{},\n}', /not valid JSON at line 4/],
  [
    '{\n"log":{"entries":["a long first entry",\nhunter2, "and a long last one"]}}',
    /^it is not valid JSON at line 3\. Mend/,
  ],
  ["openapi: 3.0.0\ninfo:\n\ttitle: A", /not valid YAML at line 3/],
  [`${YAML}---\n${YAML}`, /2 YAML documents/],
  [`${YAML}a0: &a0 x\n${bomb}`, /aliases expand/],
])("what cannot be used is named: %j", async (text, cause) => {
  const { message, hint } = await problemOf(text);
  expect(`${message} ${hint}`).toMatch(cause);
});

test("a JSON file is a description by its own keys, in any order, and data stays data", () => {
  const { file } = testHome();
  const is = (value) => isDescriptionFile(file("a.json", Buffer.isBuffer(value) ? value : JSON.stringify(value)));
  const schemas = { A: { description: 'a "quoted" } and \\ '.repeat(20_000) } };

  expect(is({ components: { schemas }, info: {}, openapi: "3.1.0", paths: {} })).toBe(true);
  expect(is({ basePath: "/", definitions: schemas, info: {}, paths: schemas, swagger: 2 })).toBe(true);
  expect(is({ log: { creator: {}, entries: [schemas], version: "1.2" } })).toBe(true);
  expect(is({ data: { __schema: { types: [schemas] } } })).toBe(true);
  expect(is(utf16(JSON.stringify(SPEC)))).toBe(true);

  expect(is([SPEC])).toBe(false);
  expect(is({ info: { count: 1 }, results: [SPEC], first: SPEC })).toBe(false);
  expect(is({ log: [{ entries: 1, version: 2 }] })).toBe(false);
  const huge = file("huge.json", '{"rows":[');
  truncateSync(huge, 2 ** 31);
  expect(isDescriptionFile(huge)).toBe(false);
});
