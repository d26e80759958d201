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
  let waiting = lists.filter((list) => !reached.has(list));
  for (let found = true; found; ) {
    for (const list of waiting) {
      const { above, nouns } = placeOf(list);
      const direct = byRoute.get(above);
      const worth = (each: List): number =>
        (each.aside ? 0 : 8) +
        (each === direct ? 4 : 0) +
        (nouns.includes(each.nouns[0] ?? "") ? 2 : 0) +
        (each.mine ? 1 : 0) +
        (nouns.includes(nounOf(each.answer.row.name ?? "")) ? 0.5 : 0);
      // A list right above this one is its parent, even if that has yet to find its own.
      const sure = direct && !direct.aside;
      (sure ? [direct] : (direct ? [direct] : []).concat(...nouns.map((noun) => byNoun.get(noun) ?? [])))
        .filter((each) => reached.has(each))
        .sort((a, b) => worth(b) - worth(a) || a.segments.length - b.segments.length)
        .some((parent) => link(list, parent));
    }
    const linked = waiting.filter(({ parent }) => parent);
    for (const list of linked) reached.add(list);
    waiting = waiting.filter(({ parent }) => !parent);
    found = linked.length > 0;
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
    const own = end > 0 ? segments.slice(start, end).flatMap(inSlot) : needs.slice(-1);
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
  list.parent = { list: parent, params };
  if (item) parent.itemRoutes.add(item);
  return true;
}
