import { type List, sameRows, telling } from "./lists.ts";
import { type Draft, routeAbove } from "./operations.ts";
import { ANY, isScalar, remembered } from "./shapes.ts";
import { byName, nounOf, wordSet, wordsOf } from "./words.ts";

/** In operations. */
const SMALL_API = 30;
const LARGE_API = 100;
/** In tables. */
const MOST_USUAL = 12;
const FEWEST_USUAL = 5;
const PEOPLE = wordSet("user member person follower following");
/** How an account is set up, as against what it holds. */
const PLUMBING = wordSet(`setting config configuration preference key secret token credential password hook webhook
  acl permission scope role policy rule ruleset variable runner oauth app application installation integration session
  protection template schema test environment property block`);
/** What people most often ask about. */
const THINGS = wordSet(`issue ticket task project milestone label comment release message thread channel conversation
  contact company deal lead customer order product price invoice charge payment refund payout subscription transaction
  file document meeting booking`);
/** These only grow, so walking all of one for each parent is slow. */
const LOGS = wordSet("commit event log activity feed history run job timeline delivery stat");

const isAbout = (nouns: ReadonlySet<string>) => byName((name) => wordsOf(name).some((word) => nouns.has(nounOf(word))));
const [isPlumbing, isFamiliar] = [isAbout(PLUMBING), isAbout(THINGS)];
const lineOf = (list: List): List[] => (list.parent ? [...lineOf(list.parent.list), list] : [list]);
const isReachable = (list: List): boolean => lineOf(list)[0]?.needs.length === 0;

/** Whether a list could be among the few that are mirrored of a big API. */
const isEveryday = remembered(({ aside, needs, parent, names, answer, operation }: List): boolean => {
  if (parent ? !isEveryday(parent.list) || PEOPLE.has(parent.list.nouns[0] ?? "") : needs.length > 0) return false;
  const hasRows = answer.reply.key ? !isScalar(answer.row) : operation.paging !== undefined || answer.row === ANY;
  return !aside && hasRows && !names.some(isPlumbing);
});

/** Likeliest first. A thing matters by how many operations are about it, and how many other rows point at it. */
export function rankLists(lists: List[], drafts: Draft[]): List[] {
  const [under, mentions] = [new Map<string, number>(), new Map<string, number>()];
  const at = new Map<string, number>();
  for (const { route } of drafts) count(at, route);
  for (const [own, operations] of at)
    for (let route = own; route; route = routeAbove(route)) count(under, route, operations);
  for (const columns of new Set(lists.map(({ answer }) => answer.reply.columns))) {
    for (const column of columns) count(mentions, column.name);
  }
  const routes = new Map(lists.map((list) => [list.route, list]));
  const weightOf = remembered(({ route, itemRoutes }: List) =>
    Math.log2(Math.max(...[route.replace(/\/(list|search)$/, ""), ...itemRoutes].map((each) => under.get(each) ?? 1))),
  );

  const score = (list: List): number => {
    const { operation, answer, nouns, names, route, parent } = list;
    const [noun = ""] = nouns;
    const pointers = [noun, `${noun}s`, `${noun}_id`, `${noun}Id`].map((name) => mentions.get(name) ?? 0);
    const familiar = THINGS.has(noun) ? 2 : isFamiliar(names.at(-1) ?? "") ? 1.5 : 0;
    const importance = weightOf(list) + Math.log2(pointers.reduce((a, b) => a + b, 1)) / 2 + familiar;

    // A list beside another's rows, as `issues/comments` is, gives in one walk what would take one for each row.
    const beside = routes.get(routeAbove(route));
    const depth = lineOf(list).length - 1;
    const sections = Math.max(0, telling(names).length - 1 - depth);
    const place = beside && !beside.aside ? weightOf(beside) / 4 : -2 * sections;
    const descent = parent ? weightOf(parent.list) / 3 - 2.5 * depth : 0;

    const upkeep = operation.incremental ? 1.5 : parent && LOGS.has(noun) ? -3 : 0;
    const walkable = (operation.paging ? 1 : 0) + (answer.reply.key ? 0 : -2);
    const tier = isEveryday(list) ? 2 : Number(isReachable(list) && !list.aside);
    return tier * 100 + importance + place + descent + upkeep + walkable;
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
  const take = (lists: List[], most: number): void => {
    for (const list of lists) {
      const added = lineOf(list).filter((each) => !usual.has(each));
      const repeats = added.some((each) =>
        [...usual].some((other) => sameRows(each, other) || each.nouns[0] === other.nouns[0]),
      );
      if (!repeats && usual.size + added.length <= most) for (const each of added) usual.add(each);
    }
  };
  const everyday = reachable.filter(isEveryday);
  take(operations <= LARGE_API ? everyday : coreOf(everyday, ranked), MOST_USUAL);
  take(
    (everyday.length > 0 ? everyday : reachable).filter(({ parent }) => !parent),
    FEWEST_USUAL,
  );
  return usual;
}

/** Where there is much to choose from, a list needs a reason, and none is walked for each row of a child. */
function coreOf(everyday: List[], all: List[]): List[] {
  const children = new Map<List, number>();
  for (const { parent } of all) if (parent) count(children, parent.list);
  return everyday.filter((list) => {
    const { parent, operation, names, nouns, route } = list;
    const [noun = ""] = nouns;
    if (operation.incremental) return !parent?.list.parent;
    // One such as `/repos/{repo}/actions/tasks` is in a section of its own, which a parent may not have.
    if (parent && (parent.list.parent || (route.includes("{}") && !routeAbove(route).endsWith("{}")))) return false;
    const isHub = (children.get(list) ?? 0) > 1 && !LOGS.has(noun);
    return isHub || noun === "user" || nouns.some((each) => THINGS.has(each)) || isFamiliar(names.at(-1) ?? "");
  });
}

function count<T>(counts: Map<T, number>, item: T, times = 1): void {
  counts.set(item, (counts.get(item) ?? 0) + times);
}
