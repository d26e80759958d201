import { hash } from "node:crypto";
import { isRow } from "../../../contract/is-row.ts";
import type { JsonSchema } from "../../../contract/json-schema.ts";
import { fail, type Outcome, ok } from "../../../contract/outcome.ts";
import type { Args } from "../../../contract/read.ts";
import type { ApiOperation, Body, Parameter } from "../connector.ts";
import type { HttpRequest } from "../exchange.ts";
import { isNothing, own, writeExactly } from "./json.ts";
import { formPairs, inlineValue, percentEncode, textOf } from "./styles.ts";

type Given = { parameter: Parameter; name: string; value: unknown };
type Content = { body: string; type: string };

const JSON_BODY: Body = { mediaType: "application/json", schema: {} };

/** The request for one operation. No argument can change its route. `key` is a write's idempotency key. */
export function buildRequest(baseUrl: URL, operation: ApiOperation, args: Args, key = ""): Outcome<HttpRequest> {
  const given = givenValues(operation, args);
  const within = (place: Parameter["in"]) => given.filter(({ parameter }) => parameter.in === place);
  const pairs = (place: Parameter["in"]) => within(place).flatMap((it) => formPairs(it.name, it.value, it.parameter));

  // What follows a `#` only tells two operations on one path apart.
  const [route = "", fixedQuery] = operation.path.replace(/#.*/s, "").split(/\?(.*)/s);
  const path = fillPath(route, within("path"));
  if (!path.ok) return path;
  const query = fillPath(fixedQuery ?? "", within("path"));
  if (!query.ok) return query;
  const url = new URL(baseUrl);
  if (route) url.pathname = `${baseUrl.pathname.replace(/\/$/, "")}/${path.value.replace(/^\//, "")}`;
  url.search = [baseUrl.search.slice(1), query.value, ...pairs("query")].filter(Boolean).join("&");

  const content = operation.graphql
    ? ok(graphqlBody(operation.graphql, within("variable")))
    : bodyOf(operation, args, key);
  if (!content.ok) return content;
  const headers = [
    ["accept", operation.reply.mediaType],
    ...within("header").map((it) => [it.name.toLowerCase(), inlineValue(it.name, it.value, it.parameter, String)]),
    ["cookie", pairs("cookie").join("; ")],
    ["content-type", content.value?.type],
    [operation.idempotencyHeader?.toLowerCase(), key],
  ].filter(([name, value]) => name && value);
  return ok({ method: operation.method, url, headers: Object.fromEntries(headers), body: content.value?.body });
}

/** A profile may name an argument that the description leaves out. It goes in the query, or among the variables. */
function givenValues({ parameters, graphql }: ApiOperation, args: Args): Given[] {
  const undeclared = Object.keys(args)
    .filter((name) => name !== "body" && !parameters.some((parameter) => parameter.name === name))
    .map((name): Parameter => ({ name, in: graphql ? "variable" : "query", schema: {} }));
  return [...parameters, ...undeclared].flatMap((parameter) => {
    const given = own(args, parameter.name);
    // In GraphQL, null is a value: it clears a field.
    const value = given === null && parameter.in === "variable" ? null : (given ?? parameter.fallback ?? undefined);
    return value === undefined ? [] : { parameter, name: parameter.wireName ?? parameter.name, value };
  });
}

function fillPath(template: string, given: Given[]): Outcome<string> {
  let fault: string | undefined;
  const path = template.replace(/\{([^{}]+)\}/g, (_, slot: string) => {
    const found = given.find(({ name }) => name === slot.replace(/^\+|[+*]$/g, "") || name === slot);
    if (!found) {
      fault ??= `The argument ${slot} is missing.`;
      return "";
    }
    const { name, value, parameter } = found;
    const text = inlineValue(name, value, parameter, percentEncode);
    // Some servers decode a slash before they route, so the pieces between encoded ones count too.
    const pieces = text.split(/%2F|%5C/);
    const hollow = parameter.reserved ? pieces.slice(0, -1).includes("") : false;
    if (text === "" || hollow || pieces.some((piece) => /^\.\.?$/.test(piece))) {
      fault ??= `${parameter.name} cannot be ${JSON.stringify(value)}: it would change the request's path.`;
    }
    return parameter.reserved ? text.replaceAll("%2F", "/") : text;
  });
  return fault ? fail("bad_arguments", fault, "Give the name or id of the thing itself.") : ok(path);
}

function graphqlBody(query: string, given: Given[]): Content {
  const variables = Object.fromEntries(given.map(({ name, value }) => [name, value]));
  const properties = Object.fromEntries(given.map(({ name, parameter }) => [name, parameter.schema]));
  const schema: JsonSchema = { properties: { variables: { properties } } };
  return { type: "application/json", body: writeExactly({ query, variables }, schema) };
}

function bodyOf({ body: declared, parameters }: ApiOperation, args: Args, key: string): Outcome<Content | undefined> {
  if (parameters.some(({ name }) => name === "body")) return ok(undefined);
  const { mediaType, schema, required, encoding } = declared ?? JSON_BODY;
  const value = args.body ?? (required ? {} : undefined);
  if (value === undefined) return ok(undefined);
  if (/json|\*/.test(mediaType)) {
    return ok({ type: mediaType.includes("*") ? JSON_BODY.mediaType : mediaType, body: writeExactly(value, schema) });
  }
  const multipart = mediaType.startsWith("multipart/form-data");
  if (!multipart && !mediaType.includes("x-www-form-urlencoded")) {
    if (typeof value !== "object") return ok({ type: mediaType, body: String(value) });
    return fail("bad_arguments", `This operation takes its body as ${mediaType}.`, "Give body as a string.");
  }
  if (!isRow(value)) return fail("bad_arguments", "This operation takes a form.", "Give body as an object.");

  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  if (multipart) return ok(multipartOf(fields, schema, key));
  const pairs = fields.flatMap(([name, field]) => {
    const written = own(encoding, name) ?? (isRow(field) ? { style: "deepObject" as const } : {});
    return formPairs(name, field, { ...written, schema: own(schema.properties, name) });
  });
  return ok({ type: mediaType, body: pairs.join("&") });
}

/** The boundary is a digest of the parts, so it is the same each time, and no part can hold it. */
function multipartOf(fields: [string, unknown][], { properties }: JsonSchema, key: string): Content {
  const parts = fields.flatMap(([name, field]) => {
    const declared = own(properties, name);
    const schema = Array.isArray(field) ? declared?.items : declared;
    const quoted = `"${name.replace(/["\r\n]/g, percentEncode)}"`;
    const file = schema?.format === "binary" ? `; filename=${quoted}\r\nContent-Type: application/octet-stream` : "";
    return [field]
      .flat()
      .filter((item) => !isNothing(item))
      .map((item) => (typeof item === "object" ? writeExactly(item, schema) : textOf(item)))
      .map((text) => `\r\nContent-Disposition: form-data; name=${quoted}${file}\r\n\r\n${text}\r\n`);
  });
  const boundary = hash("sha256", JSON.stringify([key, parts])).slice(0, 40);
  return { type: `multipart/form-data; boundary=${boundary}`, body: ["", ...parts, "--\r\n"].join(`--${boundary}`) };
}
