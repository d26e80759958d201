import type { Intent } from "../../../contract/approval.ts";
import { isRow } from "../../../contract/is-row.ts";
import type { Args } from "../../../contract/read.ts";
import type { ApiOperation, Connector } from "../connector.ts";
import { requiredArguments } from "../http/arguments.ts";
import { isNothing, own } from "../http/json.ts";
import { isSlot, routeOf, segmentsOf } from "../press/openapi/operations.ts";
import { bare, wordsOf } from "../press/openapi/words.ts";

export type Read = { operation: ApiOperation; args: Args };

/** What a write is for, as the reads around it show. */
export type Aim = {
  intent: Intent;
  /** Reads its target. For a create, it lacks the arguments that only the reply can give. */
  item?: Read;
  /** The list that a create adds to. */
  list?: Read;
  needsTarget?: boolean;
};

/** How far below an item an action on it may be: `…/labels`, or `…/labels/{name}`. */
const ACTION_DEPTH = 2;

export const aimOf = (connector: Connector, write: ApiOperation, args: Args): Aim =>
  write.graphql ? aimOfMutation(connector, write, args) : aimByPath(connector, write, args);

/** A fixed query or a fragment names a command, and so counts as one more step. */
const stepsOf = ({ path }: ApiOperation): string[] => [...segmentsOf(path), ...(path.match(/[?#].*/) ?? [])];

/** The path's parameters in their order, under their names as arguments. */
export function slotsOf(operation: ApiOperation): string[] {
  const slots = stepsOf(operation).flatMap((step) => step.match(/(?<=\{\+?)[^{}+*]+/g) ?? []);
  return slots.map(
    (slot) => operation.parameters.find((it) => it.in === "path" && (it.wireName ?? it.name) === slot)?.name ?? slot,
  );
}

/** A write's arguments as a read takes them: by their place as far as the two paths agree, and otherwise by name. */
export function carriedOver(
  write: ApiOperation,
  args: Args,
  read: ApiOperation,
  names = requiredArguments(read),
): Args {
  const [from, to] = [stepsOf(write), stepsOf(read)];
  const parting = to.findIndex((step, at) => routeOf([step]) !== routeOf(from.slice(at, at + 1)));
  const shared = (parting < 0 ? to : to.slice(0, parting)).join("").split("{").length - 1;
  const [ours, theirs] = [slotsOf(write).slice(0, shared), slotsOf(read).slice(0, shared)];
  const given = (name: string) => own(args, name) ?? write.parameters.find((it) => it.name === name)?.fallback;
  const carried = [...theirs, ...names].map((name) => [name, given(ours[theirs.indexOf(name)] ?? name)]);
  return Object.fromEntries(carried.filter(([name, value]) => name !== "body" && !isNothing(value)));
}

/**
 * Whether a path is where a table's rows live: right below its list, or above its children's. Deleting a row elsewhere,
 * as at `/teams/{id}/repos/{name}`, may only take it out of another list.
 */
export function isOwnAddress({ operations, resources }: Connector, write: ApiOperation, table: string): boolean {
  const route = routeOf(stepsOf(write));
  return resources.some((resource) => {
    const isKin = resource.table === table || resource.parent?.table === table;
    const list = isKin ? operations.find(({ name }) => name === resource.list) : undefined;
    if (!list) return false;
    const listed = routeOf(stepsOf(list));
    return resource.table === table ? route === `${listed}/{}` : listed.startsWith(`${route}/`);
  });
}

function aimByPath({ operations, resources }: Connector, write: ApiOperation, args: Args): Aim {
  const { method, effect } = write;
  const steps = stepsOf(write);
  const reads = operations.filter((it) => it.method === "GET" && it.effect === "read");
  const byRoute = new Map(reads.toReversed().map((it) => [routeOf(stepsOf(it)), it]));
  const lists = ({ reply, name }: ApiOperation): boolean =>
    reply.shape === "list" || (reply.shape === "unknown" && resources.some(({ list }) => list === name));
  const readOf = (operation: ApiOperation): Read => ({ operation, args: carriedOver(write, args, operation) });
  function readAt(route: string[]): Read | undefined {
    const operation = byRoute.get(routeOf(route));
    const read = operation && readOf(operation);
    return read && requiredArguments(operation).every((name) => Object.hasOwn(read.args, name)) ? read : undefined;
  }

  const here = readAt(steps);
  const list = here && lists(here.operation) ? here : undefined;
  const isItem = isSlot(steps.at(-1) ?? "");
  const adds = method === "POST" && effect === "write";
  const changes = method === "PATCH" || method === "PUT" || (adds && isItem);
  const intent = method === "DELETE" ? "delete" : changes ? "update" : "other";
  // Under a fixed name, a GET that gives no object only asks whether something was done, as `…/merge` does.
  if (here && !list && (isItem || (here.operation.reply.shape === "object" && intent !== "other"))) {
    // A PUT or a POST may make what is not there yet.
    const needsTarget = isItem && (method === "DELETE" || (method === "PATCH" && !/upsert/i.test(write.name)));
    return { intent, item: here, needsTarget };
  }

  const [above] = Array.from({ length: ACTION_DEPTH }, (_, up) => steps.slice(0, -1 - up))
    .filter((route) => isSlot(route.at(-1) ?? ""))
    .flatMap((route) => readAt(route) ?? [])
    .filter(({ operation }) => !lists(operation));
  const below = byRoute.get(routeOf([...steps, "{}"]));
  const givesOne = (it: ApiOperation): boolean => !lists(it) && it.reply.shape !== "none";
  // What answers with the item above, or with a whole list, has changed that and made nothing.
  const isCollection = (below && givesOne(below) && !isItem) || (list && !(above && givesSame(write, above.operation)));
  if (adds && isCollection && write.reply.shape !== "list") {
    const elsewhere = reads.filter((it) => it.table && it.table === write.table && isSlot(stepsOf(it).at(-1) ?? ""));
    const getter = [...(below ? [below] : []), ...elsewhere].find(givesOne);
    return { intent: "create", list, item: getter && readOf(getter) };
  }
  return above || list || !isItem ? { intent: "other", item: above } : { intent };
}

function givesSame({ reply: a }: ApiOperation, { reply: b }: ApiOperation): boolean {
  const shared = a.columns.filter(({ name }) => b.columns.some((column) => column.name === name));
  return shared.length > Math.max(a.columns.length, b.columns.length) * 0.7;
}

/** `issueUpdate` and `closeIssue` are a verb and a type, whose things a query may find by `id`. */
function aimOfMutation({ operations }: Connector, write: ApiOperation, args: Args): Aim {
  const words = wordsOf(write.id).slice(1);
  const readings = [
    { verb: words[0] ?? "", noun: words.slice(1).join("") },
    { verb: words.at(-1) ?? "", noun: words.slice(0, -1).join("") },
  ];
  for (const { verb, noun } of readings) {
    const operation = operations.find(
      (it) =>
        it.effect === "read" &&
        it.reply.shape === "object" &&
        bare(it.tags?.[0] ?? "?") === noun &&
        it.parameters.some(({ name }) => name === "id") &&
        requiredArguments(it).every((name) => name === "id"),
    );
    if (!operation) continue;
    if (verb === "create") return { intent: "create", item: { operation, args: {} } };
    const given = [args, ...Object.values(args).filter(isRow)].flatMap((each) => Object.entries(each));
    const [, id] = given.find(([name]) => bare(name) === "id" || bare(name) === `${noun}id`) ?? [];
    if (isNothing(id)) continue;
    const intent = /^(update|edit)$/.test(verb) ? "update" : /^(delete|destroy)$/.test(verb) ? "delete" : "other";
    return { intent, item: { operation, args: { id } }, needsTarget: intent !== "other" };
  }
  return { intent: "other" };
}
