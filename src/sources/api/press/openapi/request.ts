import type { AuthScheme } from "../../../../contract/profile.ts";
import { numbered } from "../../../../mirror/names.ts";
import type { Body, Parameter } from "../../connector.ts";
import { type Document, type Node, nodeOf, textOf } from "./document.ts";
import { prune } from "./prune.ts";
import { is, remembered, type Shape } from "./shapes.ts";
import { bare, wordSet } from "./words.ts";

/** An argument, or a field of the body such as `body.cursor`, with all that the description says of it. */
export type Input = {
  name: string;
  /** What the API calls it, without case style. */
  word: string;
  in: Parameter["in"] | "body";
  shape: Shape;
  description: string;
  /** It is required and has no fallback. */
  needed: boolean;
};

export type Request = {
  parameters: Parameter[];
  body?: Body;
  idempotencyHeader?: string;
  inputs: Input[];
  /** The parameters that turned out to be credentials. */
  credentials: AuthScheme[];
};

const PLACES: readonly unknown[] = ["path", "query", "header", "cookie"];
const STYLES: readonly unknown[] = [
  "simple",
  "label",
  "matrix",
  "form",
  "spaceDelimited",
  "pipeDelimited",
  "deepObject",
];
const CLIENT_HEADERS = wordSet("accept acceptencoding contenttype contentlength host useragent connection cookie");
/** These change how a reply is written or billed, and not what it says. */
const BOILERPLATE = wordSet(
  "xgafv alt callback jsonp pretty prettyprint optpretty quotauser userip uploadprotocol uploadtype",
);
const CREDENTIAL = /^(x|x[a-z]+|ocpapim)?(api(key|token|secret)|(access|oauth|auth|private)token|subscriptionkey)$/;
const SAYS_CREDENTIAL = /\b(auth\w*|api|access|app\w*|developer|secret) (key|token)/i;

export const isJson = (mediaType: string): boolean => /[/+]json\b|^\*\/\*|^application\/\*/i.test(mediaType);

/** Plain JSON, else a kind of JSON, else the first that `others` match, in their order. */
export function chooseMedia(content: Node, others: RegExp[]): string | undefined {
  const types = Object.keys(content);
  if (types.length < 2) return types[0];
  return (
    types.find((type) => /^application\/json\s*(;|$)/i.test(type)) ??
    types.find(isJson) ??
    others.flatMap((other) => types.filter((type) => other.test(type)))[0] ??
    types[0]
  );
}

/** `keys` are where the description's security schemes put a key, as `query token`. */
export function requestReader(document: Document, shapeOf: (schema: unknown) => Shape, keys: ReadonlySet<string>) {
  const version = textOf(nodeOf(document.root.info).version);

  const read = remembered((node: Node): Declared => {
    const name = textOf(node.name);
    const content = node.content && Object.values(nodeOf(node.content))[0];
    const shape = shapeOf(node.schema ?? nodeOf(content).schema ?? (node.type ? node : undefined));
    const description = textOf(node.description) || shape.description;
    const parameter: Parameter = {
      name,
      in: node.in as Parameter["in"],
      schema: prune(shape, description),
    };
    const word = bare(name);
    if (node.in === "path" || node.required === true || description.startsWith("Required.")) {
      parameter.required = true;
      const fallback = fallbackOf(word, shape, description) ?? (word === "apiversion" ? version : undefined);
      if (fallback !== undefined && fallback !== "") parameter.fallback = fallback;
    }
    if (content) parameter.style = "json";
    else Object.assign(parameter, styleOf(node));
    if (node.in === "path" && holdsSlashes(node, description)) parameter.reserved = true;
    const needed = parameter.required === true && parameter.fallback === undefined;
    const input: Input = { name, word, in: parameter.in, shape, description, needed };
    const place = `${node.in} ${node.in === "header" ? name.toLowerCase() : name}`;
    const isKey = keys.has(place.toLowerCase()) || isCredential(input);
    return { parameter, input, place, role: isKey ? "credential" : roleOf(parameter, word) };
  });

  function bodyOf(declared: Node): { body: Body; inputs: Input[] } | undefined {
    const content = nodeOf(declared.content);
    const type = chooseMedia(content, [/x-www-form-urlencoded/, /^multipart\/form-data/]);
    if (type === undefined) return undefined;
    const media = nodeOf(content[type]);
    const shape = withoutCredentials(shapeOf(media.schema), type);
    const encoding = Object.entries(nodeOf(media.encoding))
      .map(([name, how]) => [name, styleOf(nodeOf(how))] as const)
      .filter(([, how]) => Object.keys(how).length > 0);
    // Some descriptions give only the types of an upload, beside the schema of the JSON that is sent without one.
    const isUpload = /^(message|image|video|audio)\/|octet-stream/.test(type) && shape.fields().size > 0;
    const body: Body = {
      mediaType: isUpload || (isJson(type) && type.includes("*")) ? "application/json" : type,
      schema: pruned(shape),
    };
    if (declared.required === true) body.required = true;
    if (encoding.length > 0) body.encoding = Object.fromEntries(encoding);
    return { body, inputs: inputsOf(shape) };
  }

  return (method: string, slots: string[], declared: unknown[], requestBody: unknown): Request => {
    const sent = method === "GET" || method === "HEAD" ? undefined : bodyOf(document.follow(requestBody));
    const request: Request = { parameters: [], body: sent?.body, inputs: [], credentials: [] };
    const taken = new Set(sent ? ["body"] : []);
    const nodes = declared.map((each) => document.follow(each)).filter(isParameter);
    for (const { parameter, input, role } of settle(slots, nodes.map(read), (name) => read({ name, in: "path" }))) {
      const { name } = input;
      if (role === "credential" && input.in !== "cookie") request.credentials.push(schemeOf(input));
      else if (role === "idempotency") request.idempotencyHeader = name;
      else if (role === "argument") {
        const own = taken.has(name) ? numbered(`${name}_${input.in}`, (next) => taken.has(next)) : name;
        taken.add(own);
        request.parameters.push(own === name ? parameter : { ...parameter, name: own, wireName: name });
        request.inputs.push(own === name ? input : { ...input, name: own });
      }
    }
    request.inputs.push(...(sent?.inputs ?? []));
    return request;
  };
}

/** A later declaration replaces an earlier. The path's slots are parameters whether they are declared or not. */
function settle(slots: string[], declared: Declared[], undeclared: (name: string) => Declared): Declared[] {
  const last = declared.filter(({ place }, at) => declared.findLastIndex((each) => each.place === place) === at);
  const filling = (slot: string): Declared =>
    last.find(({ input }) => input.in === "path" && input.name === slot) ?? undeclared(slot);
  return slots.map(filling).concat(last.filter(({ input }) => input.in !== "path"));
}

/** `place` is where it is sent and its name there, as `query token`. */
type Declared = { parameter: Parameter; input: Input; place: string; role: Role };
type Role = "argument" | "credential" | "idempotency" | "noise";

const isParameter = (node: Node): boolean => textOf(node.name) !== "" && PLACES.includes(node.in);

function roleOf(parameter: Parameter, word: string): Role {
  if (parameter.in !== "header") return !parameter.required && BOILERPLATE.has(word) ? "noise" : "argument";
  if (/idempotency(key|token)?$/.test(word)) return "idempotency";
  return CLIENT_HEADERS.has(word) ? "noise" : "argument";
}

function fallbackOf(word: string, shape: Shape, description: string): unknown {
  if (shape.enum?.length === 1) return shape.enum[0];
  if (shape.default !== undefined) return shape.default;
  return /user|member|account|person|^id$/.test(word) ? /["'`“*](@?me)["'`”*]/.exec(description)?.[1] : undefined;
}

function styleOf(node: Node): Pick<Parameter, "style" | "explode"> {
  return {
    ...(STYLES.includes(node.style) && { style: node.style as Parameter["style"] }),
    ...(typeof node.explode === "boolean" && { explode: node.explode }),
  };
}

const holdsSlashes = (node: Node, description: string): boolean =>
  Boolean(node.allowReserved || node["x-multi-segment"] || node["x-ms-skip-url-encoding"]) ||
  textOf(node.name).endsWith("+") ||
  /(?<![/\w}])[a-z]\w+s\/[{*[<]/.test(description) ||
  (/^(name|parent|resource)$/.test(textOf(node.name)) && /resource name|parent resource/i.test(description));

function isCredential({ word, in: place, description }: Pick<Input, "word" | "in" | "description">): boolean {
  if (place === "path") return false;
  if (CREDENTIAL.test(word) || (place === "header" && /^(authorization|token)$/.test(word))) return true;
  return (word === "token" || word === "key" || word === "appid") && SAYS_CREDENTIAL.test(description);
}

const schemeOf = ({ name, word, in: place }: Input): AuthScheme =>
  word === "authorization" ? { type: "bearer" } : { type: place === "header" ? "header" : "query", name };

/** A form may repeat the caller's token as a field. In other bodies, a token is the data. */
function withoutCredentials(shape: Shape, mediaType: string): Shape {
  const token = isJson(mediaType) ? undefined : shape.fields().get("token");
  if (!token || !/^auth\w* token/i.test(token.description)) return shape;
  const fields = new Map([...shape.fields()].filter(([name]) => name !== "token"));
  return { ...shape, fields: () => fields };
}

const pruned = remembered((body: Shape) => prune(body));

const inputsOf = remembered((body: Shape): Input[] =>
  [...body.fields()].map(([name, shape]) => ({
    name: `body.${name}`,
    word: bare(name),
    in: "body",
    shape,
    description: shape.description,
    needed: body.required.includes(name),
  })),
);

/** The inputs that can filter or page a list, with the fields in place of those that are objects: `filter.updated_after`. */
export function controlsOf(inputs: Input[]): Input[] {
  const controls = inputs.filter((input) => input.in === "query" || input.in === "body");
  for (const input of controls.filter(({ shape }) => shape.fields().size > 0)) {
    const prefix = /^(options|pag(ing|ination)|filters?|params|query)$/.test(input.word) ? "" : input.word;
    for (const [name, shape] of input.shape.fields()) {
      const description = shape.description || input.description;
      controls.push({ ...input, name: `${input.name}.${name}`, word: prefix + bare(name), shape, description });
    }
  }
  return controls.filter(({ shape }) => shape.types.length !== 1 || !is(shape, "object"));
}
