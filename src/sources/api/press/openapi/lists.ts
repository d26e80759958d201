import type { Path } from "../../../../contract/profile.ts";
import { textOf } from "./document.ts";
import { type Draft, isSlot } from "./operations.ts";
import type { Input } from "./request.ts";
import { bare, nounOf, wordsOf } from "./words.ts";

/** A list on its way to being a table. */
export type List = Draft & {
  /** Its path with the slots unnamed, as `repos/{}/{}/issues`. */
  route: string;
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
  parent?: { list: List; params: Map<string, Path> };
  /** The routes of one of its rows. */
  itemRoutes: Set<string>;
};

const SELF = /^(me|my|user|self|current|currentuser|@me)$/i;
const SAYS_MINE = /\b(authenticated|current|signed[- ]in|logged[- ]in) user/i;
const SAYS_ID = /\b(ID|identifier)\b/;

export const routeOf = (segments: string[]): string => segments.map((each) => (isSlot(each) ? "{}" : each)).join("/");
export const isProcedure = ({ operation, segments }: Draft): boolean =>
  segments.length > 1 && operation.path.endsWith(segments.slice(-2).join("."));

export function listsOf(drafts: Draft[]): List[] {
  const lists = drafts.filter((draft) => draft.lists).map(listFrom);
  const routes = new Map(lists.map((list) => [list.route, list]));
  for (const list of lists) {
    const family = isProcedure(list) && routes.get(routeOf([...list.segments.slice(0, -1), "list"]));
    if (family && family !== list) list.needs = [...new Set([...list.needs, ...unmarkedNeeds(list, family)])];
  }

  // Where an API sets the caller's own things apart, its other top lists of such things are everybody's.
  const owned = lists.filter(({ mine, needs }) => mine && needs.length === 0);
  const ownedRows = new Set<unknown>(owned.flatMap(({ nouns, answer }) => [nouns[0], answer.row.name ?? nouns[0]]));
  for (const list of lists) {
    if (list.mine || list.needs.length > 0 || owned.length === 0) continue;
    const apart = owned.length > 5 || ownedRows.has(list.nouns[0]) || ownedRows.has(list.answer.row.name);
    if (apart && !list.inputs.some((input) => input.in === "path")) list.aside = true;
  }
  // A body's field cannot come from a parent or a scope.
  return lists.filter(({ needs }) => needs.every((input) => input.in !== "body"));
}

function listFrom(draft: Draft): List {
  const { operation, segments, answer, inputs, node } = draft;
  const names = segments.filter((segment) => !isSlot(segment));
  if (isProcedure(draft) && names.at(-1) === "list") names.pop();
  // Where every operation has one address, the operation's name stands in for its path.
  if (names.length === 0) names.push(wordsOf(textOf(node.operationId)).slice(1).join("_") || (answer.at.at(-1) ?? ""));

  const subject = names.findLast((name) => !/^(list|search|query|all)$/i.test(name)) ?? "";
  const { paging } = operation;
  const paged = [paging && "param" in paging && paging.param, paging && "size" in paging && paging.size?.param];
  const words = [...names, ...(operation.tags ?? [])].map(bare);
  return {
    ...draft,
    route: routeOf(segments),
    names,
    nouns: [...new Set([subject, answer.at.at(-1) ?? "", answer.row.name ?? ""].map(nounOf))],
    needs: inputs.filter(({ name, needed }) => needed && !paged.includes(name)),
    mine:
      segments.some(
        (segment, at) => SELF.test(segment) && at < segments.length - 1 && !isSlot(segments[at + 1] ?? ""),
      ) ||
      SAYS_MINE.test(operation.summary) ||
      /^list (the )?user'?s\b/i.test(operation.summary),
    aside: operation.deprecated === true || words.some((word) => /^(admin|search|public|internal)$/.test(word)),
    itemRoutes: new Set([`${routeOf(segments)}/{}`]),
  };
}

/** `conversations.history` takes one row of `conversations.list`, whether or not its description marks that as required. */
function unmarkedNeeds(list: List, family: List): Input[] {
  const queried = list.inputs.filter((input) => input.in === "query");
  const row = queried.find(({ word }) => family.nouns.includes(word.replace(/id$/, "")));
  return row ? [row, ...queried.filter(({ description }) => SAYS_ID.test(description))] : [];
}
