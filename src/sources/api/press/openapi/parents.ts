import type { Path } from "../../../../contract/profile.ts";
import { scalarsOf } from "./columns.ts";
import type { List } from "./lists.ts";
import { type Draft, isSlot, routeOf } from "./operations.ts";
import type { Input } from "./request.ts";
import { addTo, is, remembered, type Shape } from "./shapes.ts";
import { nounOf, wordsOf } from "./words.ts";

const HANDLES = ["login", "username", "slug", "name", "key"];
const NUMBERS = ["number", "iid", "index"];
const ID_WORDS = /^(id|ids|uuid|gid|sid|guid|uid|key|name|slug|number|or|code)$/;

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
        (each.mine ? 1 : 0);
      // A list right above this one is its parent, even if that has yet to find its own.
      const sure = direct && !direct.aside;
      (sure ? [direct] : (direct ? [direct] : []).concat(...nouns.map((noun) => byNoun.get(noun) ?? [])))
        .filter((each) => reached.has(each))
        .sort((a, b) => worth(b) - worth(a) || a.segments.length - b.segments.length)
        .some((parent) => link(list, parent, parent === direct));
    }
    const linked = waiting.filter(({ parent }) => parent);
    for (const list of linked) reached.add(list);
    waiting = waiting.filter(({ parent }) => !parent);
    found = linked.length > 0;
  }
  // These can be reached once a scope gives their topmost ancestor's arguments.
  for (const list of waiting.sort((a, b) => a.segments.length - b.segments.length)) {
    const direct = byRoute.get(placeOf(list).above);
    if (direct && direct.segments.length < list.segments.length) link(list, direct, true);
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

function link(list: List, parent: List, direct: boolean): boolean {
  const { own, item, nouns } = placeOf(list);
  const params = new Map<string, Path>();
  const renames = new Map<string, string>();
  const inherited = walkArguments(parent);
  for (const need of list.needs) {
    if (own.includes(need)) {
      const field = fieldFor(need, parent, nouns, need === own.at(-1));
      if (field === undefined) return false;
      params.set(need.name, field);
      continue;
    }
    const theirs = direct ? sameSlot(need, list, parent) : need.name;
    if (theirs === need.name && inherited.has(theirs)) continue;
    const field = need.word === "id" ? undefined : scalarsOf(parent.answer.row.fields()).get(need.word);
    if (field !== undefined) params.set(need.name, field);
    else if (theirs !== undefined && inherited.has(theirs)) renames.set(need.name, theirs);
    else return false;
  }
  // A row's value must not take the name of an argument that is inherited.
  for (const name of [...params.keys()].filter((name) => [...renames.values()].includes(name))) {
    renames.set(name, `${nouns[0]}_${name}`);
  }
  if (!rename(list, renames)) return false;
  list.parent = {
    list: parent,
    params: new Map([...params].map(([name, field]) => [renames.get(name) ?? name, field])),
  };
  if (item) parent.itemRoutes.add(item);
  return true;
}

/** The names of the arguments that each walk of a list has. */
export const walkArguments = (list: List): Set<string> =>
  new Set([...(list.parent ? walkArguments(list.parent.list) : []), ...list.needs.map(({ name }) => name)]);

const wireName = ({ operation }: Draft, name: string): string =>
  operation.parameters.find((parameter) => parameter.name === name)?.wireName ?? name;

/** What `other`, whose path starts alike, calls the parameter at the same place. */
export function sameSlot(input: Input, draft: Draft, other: Draft): string | undefined {
  if (input.in !== "path") return input.name;
  const slot = other.segments[draft.segments.indexOf(`{${wireName(draft, input.name)}}`)] ?? "";
  if (!isSlot(slot)) return input.name;
  return other.inputs.find(({ name }) => slot === `{${wireName(other, name)}}`)?.name;
}

/** Arguments are inherited by name, so one that the parent's path calls otherwise takes the parent's name. */
export function rename(draft: Draft & { needs?: Input[] }, renames: ReadonlyMap<string, string>): boolean {
  if (renames.size === 0) return true;
  const { operation } = draft;
  const names = operation.parameters.map(({ name }) => renames.get(name) ?? name);
  if (new Set(names).size < names.length) return false;
  operation.parameters = operation.parameters.map((old) => {
    const name = renames.get(old.name);
    return name === undefined ? old : { ...old, name, wireName: old.wireName ?? old.name };
  });
  const renamed = (input: Input): Input => ({ ...input, name: renames.get(input.name) ?? input.name });
  draft.inputs = draft.inputs.map(renamed);
  draft.needs &&= draft.needs.map(renamed);
  return true;
}

/** Where a row of `list` has the value of a parameter. Only one that `identifies` the row may be its key or name. */
export function fieldFor(input: Input, list: List, nouns: string[], identifies: boolean): Path | undefined {
  const { row, reply } = list.answer;
  const words = wordsOf(input.name);
  if (row.fields().size === 0) {
    if (reply.key || !identifies) return identifies ? reply.key?.[0] : undefined;
    // With no schema to go by, only an id is a safe guess.
    return words.includes("id") ? "id" : undefined;
  }
  const scalars = scalarsOf(row.fields());
  const first = (candidates: string[]): string | undefined => candidates.map((word) => scalars.get(word)).find(Boolean);
  const exact = scalars.get(input.word);
  if (exact) return exact;
  const inner = row.fields().get(input.name);
  if (inner && !(identifies && nouns.includes(input.word))) {
    const field = handleOf(inner, input, "id");
    return field && `${input.name}.${field}`;
  }
  if (!identifies) return undefined;

  const kind = words.findLast(
    (word) => word !== "or" && (ID_WORDS.test(word) || /^(sha|iid|index|username)$/.test(word)),
  );
  if (kind === undefined) return nouns.includes(nounOf(input.word)) ? handleOf(row, input, reply.key?.[0]) : undefined;
  if (NUMBERS.includes(kind)) return first([kind, ...NUMBERS]);
  if (words.includes("id")) return first(["id"]) ?? reply.key?.[0];
  return first(/name/.test(kind) ? [kind, ...HANDLES] : [kind]);
}

/** A parameter that is named after the thing itself, as `repo` is, takes its name or its id, as its description says. */
function handleOf(row: Shape, { shape, description }: Input, key: string | undefined): string | undefined {
  const scalars = scalarsOf(row.fields());
  const handle = HANDLES.map((word) => scalars.get(word)).find(Boolean);
  const id = key !== undefined && row.fields().has(key) ? key : undefined;
  if (is(shape, "integer") || /\b(id|identifier)\b/i.test(description)) return id ?? handle;
  const numbered = id !== undefined && is(row.fields().get(id) as Shape, "integer");
  return numbered || /name|slug|handle|login/i.test(description) ? (handle ?? id) : (id ?? handle);
}
