import type { Path } from "../../../../contract/profile.ts";
import { ancestryKey } from "../../../../mirror/keyed/layout.ts";
import { scalarsOf } from "./columns.ts";
import type { List } from "./lists.ts";
import type { Draft } from "./operations.ts";
import type { Input } from "./request.ts";
import { is, type Shape } from "./shapes.ts";
import { nounOf, wordsOf } from "./words.ts";

const HANDLES = ["login", "username", "slug", "name", "key"];
const SHORT_ID = /^[a-z]id$/;
const NUMBERS = ["number", "iid", "index"];
export const ID_WORDS = /^(id|ids|uuid|gid|sid|guid|uid|key|name|slug|number|or|code)$/;

/**
 * Where a row of `list` has each argument that `target` needs, or nothing when one is missing. `own` are those that
 * name the row, and `nouns` say what it is. An argument of the list's own walk is inherited by name, and left out.
 * Where either a row's id or its name may be meant, `second` asks for the less likely.
 */
export function argumentsFrom(
  list: List,
  target: Draft,
  needs: Input[],
  own: Input[],
  nouns: string[],
  second = false,
) {
  const params = new Map<string, Path>();
  const below = target.route.startsWith(`${list.route}/`);
  for (const need of needs) {
    const isOwn = own.includes(need);
    const theirs =
      below && need.in === "path" ? list.segments[target.segments.indexOf(`{${need.name}}`)]?.slice(1, -1) : undefined;
    const inherited = isOwn ? undefined : list.needs.find(({ name }) => name === (theirs ?? need.name));
    if (inherited?.name === need.name) continue;
    // Where the two paths call one slot by two names, its value is in the row's ancestry.
    const field = inherited ? [ancestryKey(inherited.name)] : fieldFor(need, list, nouns, need === own.at(-1), second);
    if (field === undefined) return undefined;
    params.set(need.name, field);
  }
  return params;
}

/** Where a row of `list` has the value of a parameter. Only one that `identifies` the row may be its key or name. */
function fieldFor(input: Input, list: List, nouns: string[], identifies: boolean, second: boolean): Path | undefined {
  if (input.word === "id" && !identifies) return undefined;
  const { row, reply } = list.answer;
  const words = wordsOf(input.name);
  if (row.fields().size === 0) {
    if (reply.key || !identifies) return identifies ? reply.key?.[0] : undefined;
    // With no schema to go by, only an id is a safe guess.
    return words.includes("id") || SHORT_ID.test(input.word) || list.nouns.includes(input.word) ? "id" : undefined;
  }
  const scalars = scalarsOf(row.fields());
  const first = (candidates: string[]): string | undefined => candidates.map((word) => scalars.get(word)).find(Boolean);
  const exact = scalars.get(input.word);
  if (exact) return exact;
  const inner = row.fields().get(input.name);
  if (inner && !(identifies && nouns.includes(input.word))) {
    const field = handleOf(inner, input, "id", second);
    return field && `${input.name}.${field}`;
  }
  if (!identifies) return undefined;

  const kind = words.findLast(
    (word) => word !== "or" && (ID_WORDS.test(word) || /^(sha|iid|index|username)$/.test(word)),
  );
  if (kind === undefined)
    return nouns.includes(nounOf(input.word)) ? handleOf(row, input, reply.key?.[0], second) : undefined;
  if (NUMBERS.includes(kind)) return first([kind, ...NUMBERS, ...(SHORT_ID.test(input.word) ? ["id"] : [])]);
  if (words.includes("id")) return first(["id"]) ?? reply.key?.[0];
  return first(/name/.test(kind) ? [kind, ...HANDLES] : [kind]);
}

/** A parameter that is named after the thing itself, as `repo` is, takes its id, unless its description says otherwise. */
function handleOf(
  row: Shape,
  { word, shape, description }: Input,
  key: string | undefined,
  second: boolean,
): string | undefined {
  const scalars = scalarsOf(row.fields());
  const handle = HANDLES.map((each) => scalars.get(each)).find(Boolean);
  const id = key !== undefined && row.fields().has(key) ? key : undefined;
  if (is(shape, "integer") || SHORT_ID.test(word) || /\b(id|identifier)\b/i.test(description)) return id ?? handle;
  if (/name|slug|handle|login/i.test(description)) return handle ?? id;
  // An account is addressed by its login, where the parameter is text and the id is not.
  const isAccount = scalars.has("login") && id !== undefined && is(row.fields().get(id) as Shape, "integer");
  return isAccount || second ? (handle ?? id) : (id ?? handle);
}
