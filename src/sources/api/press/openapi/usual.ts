import { type List, routeOf } from "./lists.ts";
import type { Draft } from "./operations.ts";
import { isScalar } from "./shapes.ts";
import { bare, nounOf, wordSet, wordsOf } from "./words.ts";

const SMALL_API = 30;
const MOST_USUAL = 12;
const PEOPLE = wordSet("user member person follower following");
/** How an account is set up, as against what it holds. */
const PLUMBING = wordSet(`setting config configuration preference key secret token credential password hook webhook
  acl permission scope role policy rule ruleset variable runner oauth app application installation integration session
  protection template schema test`);
/** These only grow, and a walk cannot ask for just their new rows. */
const LOGS = wordSet("commit event log activity feed history run job timeline delivery stat");

const depthOf = (list: List): number => (list.parent ? depthOf(list.parent.list) + 1 : 0);
const lineOf = (list: List): List[] => (list.parent ? [...lineOf(list.parent.list), list] : [list]);
const isReachable = (list: List): boolean => lineOf(list)[0]?.needs.length === 0;

/** Whether a list could be among the few that are mirrored of a big API. */
const isEveryday = (list: List): boolean =>
  isReachable(list) &&
  lineOf(list).every(
    ({ aside, parent, names }) =>
      !aside &&
      !PEOPLE.has(parent?.list.nouns[0] ?? "") &&
      !names.some((name) => PLUMBING.has(nounOf(wordsOf(name).at(-1) ?? ""))),
  );

/** Likeliest first. A thing matters by how many operations are about it, and how many other rows point at it. */
export function rankLists(lists: List[], drafts: Draft[]): List[] {
  const under = tally(drafts.flatMap(({ segments }) => segments.map((_, at) => routeOf(segments.slice(0, at + 1)))));
  const rows = new Set(lists.map(({ answer }) => answer.row.fields()));
  const mentions = tally(
    [...rows].flatMap((fields) => [...fields.keys()].map((name) => nounOf(bare(name).replace(/ids?$/, "")))),
  );
  const routes = new Map(lists.map((list) => [list.route, list]));

  const score = (list: List): number => {
    const { operation, answer, nouns, route, segments, itemRoutes } = list;
    const [noun = ""] = nouns;
    const above = routeOf(segments.slice(0, -1));
    const family = segments.at(-1) === "list" ? above : route;
    const operations = Math.max(...[family, ...itemRoutes].map((each) => under.get(each) ?? 0));
    // A list beside another's rows, as `issues/comments` is, gives in one walk what would take one for each row.
    const beside = routes.has(above) && !routes.get(above)?.aside ? (under.get(above) ?? 0) : 0;
    const depth = depthOf(list);
    const sections = list.names.length - 1 - depth;
    return (
      Math.log2(operations) +
      Math.log2(1 + (mentions.get(noun) ?? 0)) / 2 +
      (beside > 0 ? Math.log2(beside) / 4 : -sections / 2) +
      (operation.incremental ? 1.5 : LOGS.has(noun) && depth > 0 ? -3 : 0) +
      (operation.paging ? 1 : 0) +
      (answer.reply.key && !isScalar(answer.row) ? 0 : -2) -
      (depth > 1 ? depth : 0) +
      (isEveryday(list) ? 200 : isReachable(list) && !list.aside ? 100 : 0)
    );
  };
  const scores = new Map(lists.map((list) => [list, score(list)]));
  return lists.toSorted((a, b) => (scores.get(b) ?? 0) - (scores.get(a) ?? 0));
}

/** All that can be reached of a small API. Of a big one, a dozen lists of different things, each with its ancestors. */
export function chooseUsual(ranked: List[], operations: number): Set<List> {
  const reachable = ranked.filter(isReachable);
  if (operations <= SMALL_API)
    return new Set(reachable.filter(({ operation }) => !operation.deprecated).flatMap(lineOf));

  const usual = new Set<List>();
  const everyday = reachable.filter(isEveryday);
  for (const list of everyday.length > 0 ? everyday : reachable.filter(({ parent }) => !parent)) {
    const added = lineOf(list).filter((each) => !usual.has(each));
    const repeats = added.some((each) =>
      [...usual].some((other) => sameRows(each, other) || each.nouns[0] === other.nouns[0]),
    );
    if (!repeats && usual.size + added.length <= MOST_USUAL) for (const each of added) usual.add(each);
  }
  return usual;
}

export const sameRows = ({ answer: a }: Draft, { answer: b }: Draft): boolean =>
  a.row.fields().size > 0 && a.row.fields() === b.row.fields();

function tally(items: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}
