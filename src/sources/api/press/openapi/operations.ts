import type { Path } from "../../../../contract/profile.ts";
import type { ApiOperation } from "../../connector.ts";
import { effectOf } from "../effect.ts";
import { spreadMinorUnits } from "./columns.ts";
import { type Document, isNode, listOf, type Node, nodeOf, textOf, textsOf } from "./document.ts";
import { incrementalOf } from "./incremental.ts";
import { choosesPage, pagingOf } from "./paging.ts";
import { type Answer, answerOf, type Subject, signalsOf } from "./reply.ts";
import { controlsOf, type Input, isJson, type Request, requestReader } from "./request.ts";
import { shapeReader } from "./shapes.ts";
import { isPlural, ownName, plainText, wordsOf } from "./words.ts";

/** An operation, with what later guesses need to know of it. Its `name` and `table` are given last. */
export type Draft = Pick<Request, "inputs" | "credentials"> & {
  operation: ApiOperation;
  node: Node;
  servers: unknown;
  answer: Answer;
  /** Its path's segments. A procedure such as `conversations.list` counts as two. */
  segments: string[];
  /** Its path with the slots unnamed, as `repos/{}/{}/issues`. */
  route: string;
  /** It reads a list, or seems to. */
  lists: boolean;
  /** Only its reply will show whether it does, so it is offered as a table but not mirrored unasked. */
  unsure: boolean;
};

const METHODS = /^(get|put|post|delete|patch|head|options)$/i;
const GIVES_MANY = /^(list|search|query)$/i;
const GIVES_ONE = /^(get|info|show)$/;
const ONE_THING = /(^|\/)(|\{\}|me|self|user|whoami|health\w*|ping|status|version)$/i;
const SUMMARY = 140;
const DESCRIPTION = 240;

export const isSlot = (segment: string): boolean => segment.includes("{");

export const routeOf = (segments: string[]): string => segments.map((each) => (isSlot(each) ? "{}" : each)).join("/");
/** The route without its last segment. */
export const routeAbove = (route: string): string => route.slice(0, Math.max(0, route.lastIndexOf("/")));

export function draftOperations(document: Document, keys: ReadonlySet<string>): Draft[] {
  const shapeOf = shapeReader(document);
  const requestOf = requestReader(document, shapeOf, keys);

  function draft(
    { key, path, slots, segments, route, shared }: Address,
    item: Node,
    method: string,
    node: Node,
  ): Draft {
    const declared = shared.concat(listOf(node.parameters));
    const request = requestOf(method, slots, declared, node.requestBody);
    const { inputs, credentials, parameters, body, idempotencyHeader } = request;
    const operationId = textOf(node.operationId);
    const title = plainText(textOf(node.summary), SUMMARY);
    const text = plainText(textOf(node.description), DESCRIPTION);
    const summary = title || plainText(text.replace(/(?<=\.) (?=[A-Z]).*/, ""), SUMMARY);

    const subject = subjectOf(method, segments, operationId, summary, inputs);
    const responses = nodeOf(node.responses);
    const answer = answerOf(document, shapeOf, responses, subject);
    const { reply } = answer;

    const creates = "201" in responses && !("200" in responses);
    const editable = "put" in item || "patch" in item || "delete" in item;
    const effect = effectOf({
      method,
      path: key,
      operationId,
      summary,
      lists: reply.shape === "list",
      creates,
      editable,
    });
    const untold = reply.shape === "unknown" && isJson(reply.mediaType ?? "*/*");
    const unsure =
      untold &&
      !subject.many &&
      !subject.one &&
      method === "GET" &&
      !inputs.some(({ needed }) => needed) &&
      !ONE_THING.test(route);
    const seemsList = (untold && subject.many) || unsure;
    const tags = textsOf(node.tags);
    const operation: ApiOperation = {
      id: `${method} ${key}`,
      name: "",
      method,
      path,
      effect,
      summary: summary || `${method} ${path}`,
      description: text && text !== summary ? text : undefined,
      tags: tags.length > 0 ? tags : undefined,
      deprecated: node.deprecated === true || undefined,
      parameters,
      body,
      idempotencyHeader,
      reply,
    };
    const lists = effect === "read" && (method === "GET" || method === "POST") && (reply.shape === "list" || seemsList);
    return {
      operation,
      node,
      servers: node.servers ?? item.servers,
      route,
      inputs,
      credentials,
      answer,
      segments,
      lists,
      unsure,
    };
  }

  const drafts: Draft[] = [];
  for (const [key, value] of Object.entries(nodeOf(document.root.paths))) {
    const item = key.startsWith("x-") ? {} : document.follow(value);
    const address = addressOf(key, item);
    for (const method of Object.keys(item).filter((name) => METHODS.test(name))) {
      const node = item[method];
      if (isNode(node)) drafts.push(draft(address, item, method.toUpperCase(), node));
    }
  }
  planWalks(drafts.filter(({ lists }) => lists));
  spreadMinorUnits(drafts.map(({ operation }) => operation.reply.columns));
  return drafts;
}

function subjectOf(method: string, segments: string[], operationId: string, summary: string, inputs: Input[]): Subject {
  const last = segments.at(-1) ?? "";
  const words = wordsOf(ownName(operationId));
  const thing = segments.findLast((each) => !isSlot(each) && !GIVES_MANY.test(each) && !GIVES_ONE.test(each)) ?? "";
  const noun = wordsOf(thing).at(-1) ?? "";
  const takesPages = inputs.some((input) => input.in !== "path" && choosesPage(input.word));
  const one = GIVES_ONE.test(last);
  const plural = method === "GET" && thing === last && isPlural(noun);
  const saysMany =
    GIVES_MANY.test(last) || GIVES_MANY.test(words[0] ?? "") || (method === "GET" && /^(list|search)/i.test(summary));
  const many = !one && (takesPages || plural || saysMany);
  return { nouns: [thing, noun, words.slice(1).join("")], many, one, plural, takesPages };
}

/** What the operations at one key of `paths` have in common. `shared` are the parameters that they all take. */
type Address = Pick<Draft, "segments" | "route"> & { key: string; path: string; slots: string[]; shared: unknown[] };

function addressOf(key: string, item: Node): Address {
  const { path, queried } = splitRoute(key);
  const segments = segmentsOf(path);
  const slots = [...new Set(path.match(/(?<=\{)[^{}]+(?=\})/g))];
  return {
    key,
    path,
    slots,
    segments,
    route: routeOf(segments),
    shared: listOf(queried).concat(listOf(item.parameters)),
  };
}

/** A fragment only tells two operations at one address apart. A slot in a query string is a query parameter. */
function splitRoute(route: string): { path: string; queried: Node[] } {
  if (/^\/[^#?&]*$/.test(route)) return { path: route, queried: [] };
  const [address = "", query = ""] = route.replace(/#.*|\{[?&][^}]*\}/g, "").split("?");
  const pairs = query.split("&").filter(Boolean);
  const fixed = pairs.filter((pair) => !isSlot(pair)).join("&");
  return {
    path: address.replace(/^(?=[^/])/, "/") + (fixed && `?${fixed}`),
    queried: pairs.filter(isSlot).map((pair) => ({ name: pair.split("=")[0], in: "query" })),
  };
}

export function segmentsOf(path: string): string[] {
  if (!/[?.:]/.test(path)) return path.split("/").filter(Boolean);
  const address = path.replace(/\?.*/, "").replace(/\.(json|csv|xml|php|aspx?|\{\w+\})\/?$/i, "");
  const segments = address
    .replace(/:(?=\w+$)/, "/")
    .split("/")
    .filter(Boolean);
  const last = segments.at(-1) ?? "";
  return /^[a-z]\w+(\.[a-z]\w{2,})+$/i.test(last) ? [...segments.slice(0, -1), ...last.split(".")] : segments;
}

function planWalks(lists: Draft[]): void {
  const cursors = new Map<string, Path>();
  const plan = ({ operation, inputs, answer }: Draft): void => {
    const [controls, signals] = [controlsOf(inputs), signalsOf(answer)];
    const paging = pagingOf(operation.method, controls, answer, signals, cursors);
    if (paging?.type === "cursor" && paging.at) cursors.set(paging.param, paging.at);
    operation.paging = paging;
    operation.incremental = incrementalOf(controls, answer.row, signals);
  };
  lists.forEach(plan);
  // By now it is known where the other lists give their cursors.
  lists.filter(({ operation: { paging } }) => paging?.type === "cursor" && !paging.at && !paging.header).forEach(plan);
}
