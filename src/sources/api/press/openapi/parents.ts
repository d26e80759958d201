import type { List } from "./lists.ts";
import { isSlot, routeOf } from "./operations.ts";
import type { Input } from "./request.ts";
import { argumentsFrom, ID_WORDS } from "./row-arguments.ts";
import { addTo, remembered } from "./shapes.ts";
import { nounOf, wordsOf } from "./words.ts";

/** Gives each list that needs arguments the list whose rows supply them. Parents are nearer the top, so none loops. */
export function linkParents(lists: List[]): void {
  const byNoun = new Map<string, List[]>();
  for (const list of lists) for (const noun of list.nouns) addTo(byNoun, noun, list);
  const byRoute = new Map(lists.toReversed().map((list) => [list.route, list]));

  const reached = new Set(lists.filter(({ needs }) => needs.length === 0));
  function linkToReached(list: List): boolean {
    const { above, nouns } = placeOf(list);
    const direct = byRoute.get(above);
    // A list right above this one is its parent, even if that has yet to find its own.
    if (direct && !direct.aside) return reached.has(direct) && link(list, direct);
    const candidates = direct && reached.has(direct) ? [direct] : [];
    for (const noun of nouns) for (const each of byNoun.get(noun) ?? []) if (reached.has(each)) candidates.push(each);
    const worth = (each: List): number =>
      (each.aside ? 0 : 16) +
      (each === direct ? 8 : 0) +
      (nouns.includes(each.nouns[0] ?? "") ? 4 : 0) +
      (each.mine ? 2 : 0) +
      (nouns.includes(nounOf(each.answer.row.name ?? "")) ? 1 : 0);
    candidates.sort((a, b) => worth(b) - worth(a) || a.segments.length - b.segments.length);
    return candidates.some((parent) => link(list, parent));
  }

  let waiting = lists.filter((list) => !reached.has(list));
  for (let linked = waiting.filter(linkToReached); linked.length > 0; linked = waiting.filter(linkToReached)) {
    for (const list of linked) reached.add(list);
    waiting = waiting.filter(({ parent }) => !parent);
  }
  // These can be reached once a scope gives their topmost ancestor's arguments.
  for (const list of waiting.sort((a, b) => a.segments.length - b.segments.length)) {
    const direct = byRoute.get(placeOf(list).above);
    if (direct && direct.segments.length < list.segments.length) link(list, direct);
  }
}

/** Where a list hangs: the last run of slots that it needs, or else its last needed query parameter. */
const placeOf = remembered(
  ({ needs, segments }: List): { own: Input[]; above: string; item?: string; nouns: string[] } => {
    const inSlot = (segment = ""): Input[] =>
      isSlot(segment) ? needs.filter((need) => need.in === "path" && segment.includes(`{${need.name}}`)) : [];
    const end = needs.some((need) => need.in !== "path")
      ? 0
      : segments.findLastIndex((each) => inSlot(each).length > 0) + 1;
    let start = end;
    while (inSlot(segments[start - 1]).length > 0) start--;
    const own = end > 0 ? inSlot(segments.slice(start, end).join("/")) : needs.slice(-1);
    const named = wordsOf(own.at(-1)?.name ?? "").filter((word) => !ID_WORDS.test(word));
    const nouns = [segments[start - 1] ?? "", named.join("")].map(nounOf).filter(Boolean);
    if (end === 0) return { own, above: "?", nouns };
    return { own, above: routeOf(segments.slice(0, start)), item: routeOf(segments.slice(0, end)), nouns };
  },
);

function link(list: List, parent: List): boolean {
  const { own, item, nouns } = placeOf(list);
  const params = argumentsFrom(parent, list, list.needs, own, nouns);
  if (!params) return false;
  const other = argumentsFrom(parent, list, list.needs, own, nouns, true);
  const differs = [...params].some(([name, path]) => String(other?.get(name)) !== String(path));
  list.parent = { list: parent, params, otherwise: differs ? other : undefined };
  if (item) parent.itemRoutes.add(item);
  return true;
}
