import type { Path } from "../../../../contract/profile.ts";
import type { Reply } from "../../connector.ts";
import { columnsOf, hasId, keyOf } from "./columns.ts";
import { type Document, isNode, type Node, nodeOf } from "./document.ts";
import { chooseMedia, isJson } from "./request.ts";
import { ANY, is, isScalar, type Shape } from "./shapes.ts";
import { bare, nounOf, wordSet } from "./words.ts";

/** A reply, with all that the description says of it. `list` is the array that holds the rows. */
export type Answer = { reply: Reply; whole: Shape; list: Shape; row: Shape; at: string[]; headers: string[] };

/** `nouns` are what the operation is about, by its path first. `many` and `one` say what its path or its name suggests, if anything. */
export type Subject = { nouns: string[]; many: boolean; one: boolean; plural: boolean; takesPages: boolean };

const HOLDERS = wordSet(`items data results result value values records entries list elements rows edges nodes content
  hits resources objects collection docs documents entities response payload embedded member item`);
const ASIDES = /^(errors?|warnings?|warningmessages|links|included|includes|unreachable|facets|meta(data)?|schemas)$/;
const PAGING =
  /^(odata)?(next|prev)|^(has|is)(more|next|last|truncated)|^pag(e|es|ing|ination)($|info|size|count|number|token)|cursor|^total($|count|results|records|items|size|entries|elements|pages|hits)|^(resultcount|numfound|perpage|offset|startat|marker|continuationtoken)$/;
const ABOUT_REPLY =
  /^(ok|success|status|statuscode|code|message|msg|kind|etag|object|url|uri|href|self|count|limit|size|start|end|took|version|apiversion|copyright|timestamp|request(id)?|responsemetadata|odata.*|.*pageur[il])$/;
const OTHER_MEDIA = [/^text\/csv/];
const MOST_WRAPPERS = 3;

export const pathOf = (steps: string[]): Path =>
  steps.some((step) => step === "" || /[.[]/.test(step)) ? steps : steps.join(".");

export function answerOf(document: Document, shapeOf: (schema: unknown) => Shape, responses: Node, subject: Subject) {
  const { response, empty } = successOf(document, responses);
  const content = nodeOf(response.content);
  const type = chooseMedia(content, OTHER_MEDIA);
  const headers = Object.keys(nodeOf(response.headers));
  const plain = (reply: Omit<Reply, "columns">): Answer => ({
    reply: { ...reply, columns: [] },
    whole: ANY,
    list: ANY,
    row: ANY,
    at: [],
    headers,
  });
  if (type === undefined) return plain({ shape: empty ? "none" : "unknown" });
  if (!isJson(type)) return plain({ shape: /^text\/csv/.test(type) ? "list" : "unknown", mediaType: type });

  const mediaType = /^application\/json\s*(;|$)|\*/i.test(type) ? undefined : type;
  const media = nodeOf(content[type]);
  let whole = shapeOf(media.schema);
  if (isVague(whole) && (media.example || media.examples)) {
    const example = media.example ?? document.follow(Object.values(nodeOf(media.examples))[0]).value;
    if (typeof example === "object" && example !== null) whole = shapeOf(schemaOfExample(example));
  }
  if (isVague(whole)) return plain({ shape: "unknown", mediaType });

  const { at, found } = unwrap(whole, subject, []);
  const isArray = found.types[0] === "array" || (is(found, "array") && subject.many);
  // Some generators describe a list by the schema of one row.
  const many = isArray || (subject.plural && subject.takesPages && hasId(found.fields()));
  const item = isArray ? found.items() : found;
  const node = many && !item.fields().has("id") && item.fields().size < 3 ? item.fields().get("node") : undefined;
  const row = node ?? item;
  const reply: Reply = { shape: many ? "list" : "object", mediaType, columns: columnsOf(row) };
  if (at.length > 0) reply.rowsAt = pathOf(at);
  if (node) reply.itemAt = "node";
  if (many) reply.key = keyOf(row, [at.at(-1) ?? "", subject.nouns[0] ?? ""]);
  return { reply, whole, list: isArray ? found : ANY, row, at, headers };
}

/** The response that says most about success. `empty` when the only one is 204 No Content. */
function successOf(document: Document, responses: Node): { response: Node; empty: boolean } {
  const usual = document.follow(responses[200]);
  if (usual.content) return { response: usual, empty: false };
  const statuses = Object.keys(responses).filter((status) => status.startsWith("2"));
  const successes = (statuses.length > 0 ? statuses : ["default"]).map((status) => document.follow(responses[status]));
  return { response: successes.find((each) => each.content) ?? successes[0] ?? {}, empty: statuses.join() === "204" };
}

const isVague = (shape: Shape): boolean => !is(shape, "array") && shape.fields().size === 0;

/** Goes through envelopes to the rows, or to the one object. An entity that merely has a list in it is no envelope. */
function unwrap(shape: Shape, subject: Subject, at: string[]): { at: string[]; found: Shape } {
  const here = { at, found: shape };
  if (is(shape, "array") || at.length >= MOST_WRAPPERS || (!subject.many && hasId(shape.fields()))) return here;
  const fields: { name: string; word: string; field: Shape }[] = [];
  shape.fields().forEach((field, name) => void fields.push({ name, word: bare(name), field }));
  if (fields.every(({ field }) => isScalar(field))) return here;
  const about = new Set(subject.nouns.map(nounOf));
  // A bare `total` may be an order's.
  const paged = fields.some(({ word }) => PAGING.test(word) && (subject.many || word !== "total"));
  const isId = (word: string): boolean =>
    /^(id|uuid|gid|sid|sha)$/.test(word) || (word.endsWith("id") && about.has(word.slice(0, -2)));
  const isEntity = fields.some(({ word, field }) => isId(word) && isScalar(field));
  if (isEntity && !subject.many) return here;

  const content = fields.filter(
    ({ word, field }) =>
      !ASIDES.test(word) &&
      (is(field, "array") || !PAGING.test(word)) &&
      !(ABOUT_REPLY.test(word) && (isScalar(field) || /^(responsemetadata|request|status)$/.test(word))),
  );
  const [best] = content
    .filter(({ field }) => !isScalar(field))
    .map(({ name, word, field }) => {
      const named = HOLDERS.has(word) || about.has(nounOf(word));
      const inner =
        named || content.length === 1 ? unwrap(field, subject, [...at, name]) : { at: [...at, name], found: field };
      const lists = is(inner.found, "array");
      const score =
        (lists === !subject.one ? 8 : 0) + (named ? 4 : 0) + (lists && !isScalar(inner.found.items()) ? 2 : 0);
      return { inner, named, lists, score: score + (HOLDERS.has(word) ? 1 : 0) };
    })
    .sort((a, b) => b.score - a.score);
  if (!best) return here;
  if (content.length === 1) return best.lists || best.inner.found.fields().size > 0 ? best.inner : here;
  if (subject.one) return best.named && hasId(best.inner.found.fields()) ? best.inner : here;
  if (!best.lists) return here;
  if (isEntity) return paged && best.named ? best.inner : here;
  const signs = [paged || subject.takesPages, best.named, subject.many, content.length < 3].filter(Boolean).length;
  return signs > 1 && (subject.many || paged) ? best.inner : here;
}

function schemaOfExample(value: unknown, depth = 0): Node {
  if (value === null || depth > MOST_WRAPPERS + 1) return {};
  if (Array.isArray(value)) return { type: "array", items: schemaOfExample(value[0] ?? null, depth + 1) };
  if (!isNode(value)) return { type: typeof value };
  const properties: Node = Object.create(null);
  for (const name of Object.keys(value)) properties[name] = schemaOfExample(value[name], depth + 1);
  return { properties };
}

export type Signal = { path: Path; word: string; inFull: string; shape: Shape };

/** The single values that a reply holds beside its rows, outermost first. `inFull` joins every step's word. */
export function signalsOf({ whole, at }: Answer): Signal[] {
  const signals: Signal[] = [];
  const places = [{ above: [] as string[], object: whole }];
  for (const { above, object } of places) {
    for (const [name, shape] of object.fields()) {
      const [steps, word] = [[...above, name], bare(name)];
      if (isScalar(shape) || shape.types[0] === "string") {
        signals.push({ path: pathOf(steps), word, inFull: bare(steps.join("")), shape });
      } else if (
        above.length < MOST_WRAPPERS &&
        (name === at[above.length] || /pag|meta|link|cursor|next|info/.test(word))
      ) {
        places.push({ above: steps, object: shape });
      }
    }
  }
  return signals;
}
