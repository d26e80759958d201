import { parseAllDocuments } from "yaml";
import { messageOf } from "../../../contract/outcome.ts";
import { Unreadable } from "../../../mirror/incoming.ts";
import { decodeText } from "../../files/text.ts";
import { valueAt } from "../../remote/path.ts";
import { type DocumentKind, kindOf } from "./signs.ts";

/** `data` is JSON that describes no API. */
export type Description =
  { kind: "openapi" | "introspection" | "har" | "data"; document: unknown } | { kind: "sdl"; text: string };

export const WHAT_TO_GIVE = "Give an OpenAPI or Swagger description, a GraphQL schema or endpoint, or a HAR capture.";

const FOREIGN: Record<Exclude<DocumentKind, Description["kind"]>, [what: string, hint: string]> = {
  postman: ["a Postman collection", "Convert it to OpenAPI first, in Postman or with postman-to-openapi."],
  asyncapi: ["an AsyncAPI document, which describes messages and not requests", WHAT_TO_GIVE],
  discovery: ["a Google Discovery document", "Give its OpenAPI conversion, such as the one on APIs.guru."],
  swagger1: ["a Swagger 1 description", "Convert it to Swagger 2 or OpenAPI 3 first."],
};

const SDL = /^[ \t]*(extend\s+)?(schema|type\s+Query\w*)\b[^{}:]{0,200}\{/m;
/** Each use of an alias counts for all the aliases within it, so real files stay far below this and a bomb does not. */
const MOST_ALIASES = 10_000;

export const unreadable = (message: string, hint: string): Unreadable => new Unreadable("bad_file", message, hint);

/** Throws `Unreadable`. No message quotes the text, since a capture is full of secrets. */
export async function readDescription(bytes: Uint8Array, name: string, encoding?: string): Promise<Description> {
  const text = decodeText(bytes, encoding);
  const first = /\S/.exec(text)?.[0];
  if (first === undefined) throw unreadable("it is empty.", WHAT_TO_GIVE);
  if (first === "<") throw markup(text.slice(0, 100_000));
  if (first === "{" || first === "[") {
    if (/\.(graphqls?|gql)$/i.test(name) && !/^\s*\{\s*"/.test(text)) return { kind: "sdl", text };
    return classify(parseJson(text));
  }
  const isYaml = /\.ya?ml$/i.test(name) || /^["']?(openapi|swagger|asyncapi)["']?\s*:/m.test(text);
  if (!isYaml && (/\.(graphqls?|gql)$/i.test(name) || SDL.test(text))) return { kind: "sdl", text };
  if (!isYaml && /\.(json|har)$/i.test(name)) return classify(parseJson(text));
  if (!isYaml) throw unreadable("it is neither JSON nor a description in YAML or GraphQL.", WHAT_TO_GIVE);

  const description = classify(parseYaml(text));
  if (description.kind !== "data") return description;
  throw unreadable('it is YAML, but has no "openapi" or "swagger" version beside its info and paths.', WHAT_TO_GIVE);
}

function classify(document: unknown): Description {
  const kind = kindOf((path) => valueAt(document, path) !== undefined) ?? "data";
  if (kind === "openapi") {
    const spec = { ...(document as Record<string, unknown>) };
    // Without its quotes, 2.0 is read as the number 2.
    for (const key of ["openapi", "swagger"]) if (typeof spec[key] === "number") spec[key] = spec[key].toFixed(1);
    return { kind, document: spec };
  }
  if (kind === "introspection" || kind === "har" || kind === "data") return { kind, document };
  throw unreadable(`it is ${FOREIGN[kind][0]}.`, FOREIGN[kind][1]);
}

function markup(head: string): Unreadable {
  if (/swagger-ui|redoc|rapi-?doc|stoplight|@scalar/i.test(head)) {
    const link = /(?:url["']?\s*:|(?:spec|data)-url\s*=|data-source\s*=)\s*["']([^"'?#\s]{1,200})/i.exec(head)?.[1];
    const hint = link
      ? `Connect the description that it loads: ${link}`
      : "Connect the JSON or YAML file that it loads. Its link is usually under the page's title.";
    return unreadable("it is a web page that shows an API's documentation, not the description itself.", hint);
  }
  if (/type\s*=\s*["']?password/i.test(head)) {
    const hint = "Give a token (--token-env), or download the description in your browser and connect the file.";
    return unreadable("it is a sign-in page.", hint);
  }
  if (!/<(!doctype html|html|head|body)\b/i.test(head)) return unreadable("it is XML.", WHAT_TO_GIVE);
  return unreadable("it is a web page.", "Give the file that the page shows: look for Raw, Download or OpenAPI on it.");
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const message = messageOf(error);
    // V8 gives a position for some faults, and for others the text around the place.
    const around = /, (\.\.\.)?"(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(message);
    const at = around
      ? text.indexOf(around[2] ?? "") + (around[1] ? 10 : 0)
      : Number(/position (\d+)/.exec(message)?.[1] ?? text.length);
    if (at >= text.trimEnd().length) throw unreadable("it ends in the middle of a value.", "Save it again, whole.");
    const line = text.slice(0, at).split("\n").length;
    throw unreadable(
      `it is not valid JSON at line ${line}.`,
      "Mend it there. JSON has no comments or trailing commas.",
    );
  }
}

function parseYaml(text: string): unknown {
  // The parser does not take a lone CR for a line end, as YAML does.
  const documents = parseAllDocuments(text.replace(/\r(?!\n)/g, "\n"), {
    merge: true,
    uniqueKeys: false,
    logLevel: "error",
  });
  const [fault] = documents.flatMap(({ errors }) => errors);
  if (fault) {
    const cause = fault.message.split(/ at line \d|\n/)[0];
    throw unreadable(`it is not valid YAML at line ${fault.linePos?.[0].line}: ${cause}.`, "Mend it there.");
  }
  let values: unknown[];
  try {
    values = documents.map((document) => document.toJS({ maxAliasCount: MOST_ALIASES })).filter(Boolean);
  } catch (error) {
    if (!/excessive alias/i.test(messageOf(error))) {
      throw unreadable(`it is not valid YAML: ${messageOf(error)}.`, "Mend it there.");
    }
    const message = `its aliases expand to more than the limit of ${MOST_ALIASES.toLocaleString("en-US")} copies.`;
    throw new Unreadable("too_large", message, "Use $ref for what repeats.");
  }
  if (values.length > 1) throw unreadable(`it holds ${values.length} YAML documents.`, "Give each a file of its own.");
  return values[0];
}
