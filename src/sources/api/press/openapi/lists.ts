import type { Path } from "../../../../contract/profile.ts";
import { textOf } from "./document.ts";
import { type Draft, isSlot, routeAbove } from "./operations.ts";
import type { Input } from "./request.ts";
import { byName, nounOf, wordsOf } from "./words.ts";

/** A list on its way to being a table. */
export type List = Draft & {
  /** The fixed segments that name it. */
  names: string[];
  /** What its rows are: by its name first, then by its envelope and its schema. */
  nouns: string[];
  /** The arguments that a parent or a scope must give. */
  needs: Input[];
  /** It lists what belongs to whoever is signed in. */
  mine: boolean;
  /** It is no everyday data: it is deprecated, a search, for administrators, or the whole site's. */
  aside: boolean;
  parent?: { list: List; params: Map<string, Path>; otherwise?: Map<string, Path> };
  /** The routes of one of its rows. */
  itemRoutes: Set<string>;
};

const SELF = /^(@?me|my|self|current(user)?)$/i;
const VERB = /^(list|search|query|get|all)$/i;
const SAYS_NEEDS_FILTER = /\bmust (specify|provide|supply)\b/i;
const SAYS_MINE = /\b(authenticated|current|signed[- ]in|logged[- ]in) user|^list (the )?users?'s?\s/i;
const MANY_OWNED = 5;
const SAYS_ID = /\b(ID|identifier)\b/;

export const isProcedure = ({ operation, segments }: Draft): boolean =>
  operation.path.includes(".") && segments.length > 1 && operation.path.endsWith(segments.slice(-2).join("."));

export const sameRows = ({ answer: a }: Draft, { answer: b }: Draft): boolean =>
  a.row.fields().size > 0 && a.row.fields() === b.row.fields();

/** The segments that say something, which `api`, `v2` and `search` do not. */
export const telling = (names: string[]): string[] => names.filter(tells);
const tells = byName((name) => !/^(api|rest|v?\d.*)$/i.test(name) && !VERB.test(name));

export function listsOf(drafts: Draft[]): List[] {
  // Beside `/users/{name}`, a plain `/user` is the caller.
  const hasUsers = drafts.some(({ operation }) => operation.path.includes("/users/{"));
  const lists = drafts.filter((draft) => draft.lists).map((draft) => listFrom(draft, hasUsers));
  const routes = new Map(lists.map((list) => [list.route, list]));
  for (const list of lists) {
    const family = isProcedure(list) && routes.get(`${routeAbove(list.route)}/list`);
    if (family && family !== list) list.needs = [...new Set([...list.needs, ...unmarkedNeeds(list, family)])];
  }

  // Where an API sets the caller's own things apart, its other top lists are everybody's.
  const owned = lists.filter(({ mine, needs }) => mine && needs.length === 0);
  const ownedNouns = new Set(owned.flatMap(({ nouns }) => nouns));
  const isSearch = ({ names }: List): boolean => names.some((name) => /^search$/i.test(name));
  const plain = lists.filter((list) => !list.aside && !isSearch(list));
  for (const list of lists) {
    const { mine, inputs, nouns } = list;
    const isTop = !mine && !inputs.some((input) => input.in === "path" || input.needed);
    if (isTop && (owned.length > MANY_OWNED || nouns.some((noun) => ownedNouns.has(noun)))) list.aside = true;
    // A search is everyday only where it is the one way to list its rows.
    if (isSearch(list) && plain.some((other) => nouns.includes(other.nouns[0] ?? "") && sameRows(list, other)))
      list.aside = true;
  }
  // A body's field cannot come from a parent or a scope.
  return lists.filter(({ needs }) => needs.every((input) => input.in !== "body"));
}

function listFrom(draft: Draft, hasUsers: boolean): List {
  const { operation, segments, answer, inputs, node, route } = draft;
  const names = segments.filter((segment) => !isSlot(segment));
  if (isProcedure(draft) && VERB.test(names.at(-1) ?? "")) names.pop();
  // Where every operation has one address, the operation's name stands in for its path.
  if (names.length === 0) names.push(wordsOf(textOf(node.operationId)).slice(1).join("_") || (answer.at.at(-1) ?? ""));

  const subject = telling(names).at(-1) ?? "";
  const { paging } = operation;
  const paged = [paging && "param" in paging && paging.param, paging && "size" in paging && paging.size?.param];
  const needs = inputs.filter(({ name, needed }) => needed && !paged.includes(name));
  const isSelf = (segment: string, at: number): boolean =>
    (SELF.test(segment) || (hasUsers && segment === "user")) && !isSlot(segments[at + 1] ?? "{}");

  return Object.assign(draft, {
    names,
    nouns: [...new Set([subject, answer.at.at(-1) ?? "", answer.row.name ?? ""].map(nounOf))].filter(isThing),
    needs,
    mine: segments.some(isSelf) || SAYS_MINE.test(operation.summary),
    aside:
      operation.deprecated === true ||
      [...names, ...(operation.tags ?? [])].some((name) => /^(admin|public|internal)$/i.test(name)) ||
      (needs.length === 0 && SAYS_NEEDS_FILTER.test(textOf(node.description))),
    itemRoutes: new Set([`${route}/{}`]),
  });
}

const isThing = (noun: string, at: number): boolean =>
  noun !== "" && (at === 0 || !/^(item|data|value|result)$/.test(noun));

/** `conversations.history` takes one row of `conversations.list`, whether or not its description marks that as required. */
function unmarkedNeeds(list: List, family: List): Input[] {
  const queried = list.inputs.filter((input) => input.in === "query");
  const row = queried.find(({ word }) => family.nouns.includes(word.replace(/id$/, "")));
  return row ? [row, ...queried.filter(({ description }) => SAYS_ID.test(description))] : [];
}
