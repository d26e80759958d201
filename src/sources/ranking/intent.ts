import type { Operation } from "../handles.ts";
import { stems } from "./words.ts";

export type Action = "read" | "create" | "update" | "delete";

/** Verbs that say only what is to be done. Others, such as "merge" or "rename", are words to search for too. */
const PLAIN_VERBS: Record<Action, string> = {
  read: `list, get, show, see, view, fetch, retrieve, read, check, count, browse, display, open, pull up, give me, tell me`,
  create: `create, add, insert, make, start a, start an, begin, set up, sign up, draw up, open a, open an, raise a, raise an,
    file a, file an, report a, report an, save, put, leave a, book`,
  update:
    "update, edit, change, patch, set, fix, correct, adjust, replace, switch, make the, make this, make that, make my, make it",
  delete: "delete, remove, erase, discard, destroy, drop, wipe, purge, get rid of",
};

const TELLING_VERBS: Record<Action | "write", string> = {
  read: "find, search, look, compare, download, export, query",
  create: "register, post, submit, compose, upload, invite, share, copy, duplicate, publish",
  update: `modify, rename, move, mark, turn, extend, postpone, reschedule, lower, increase, reduce, upgrade, downgrade, close,
    reopen`,
  delete: "throw, take, kick, revoke, cancel, void, stop, end",
  write: `send, write, reply, forward, tell, ask, give, grant, let, assign, approve, reject, pay, start,
    kick off, archive, restore, undo, get back`,
};

/** Longest first, so that "get rid of" is not taken for "get". */
const OPENINGS = [PLAIN_VERBS, TELLING_VERBS]
  .flatMap((group) =>
    Object.entries(group).flatMap(([action, verbs]) =>
      verbs.split(/,\s+/).map((verb) => ({ action: action as Action | "write", verb, plain: group === PLAIN_VERBS })),
    ),
  )
  .sort((a, b) => b.verb.length - a.verb.length);

const ACTION_OF_VERB = new Map<unknown, Action | "write">(OPENINGS.map(({ verb, action }) => [verb, action]));

const POLITENESS =
  /^(please |(can|could|would|will) you |(i|we) (want|need|would like|d like) to |how (do|can) (i|we) |help me |let s )+/;
const QUESTION =
  /^(what|which|who|whom|whose|when|where|why|how|is|are|was|were|am|do|does|did|has|have|can|any\w*|all|my|our|the) /;
/** What follows a verb, and seldom a noun: "merge the…", "lend Kim a…". A plural is no verb. */
const OBJECT =
  /^\S*(ss|[^s ]) (a|an|the|this|that|these|those|my|our|his|her|their|it|them|him|me|us|someone|everyone|everything|all|back|out|off|up|(?!for|of|on|in|with|from|about)\S+ an?) /;

/** "Email Kim that…": a name follows a verb, and seldom a noun in the singular. */
const TO_SOMEONE = /^\p{L}*(ss|[^s\s]) \p{Lu}\p{Ll}+ (that|about|and|to|saying)\b/u;

/** But not "orders that are late", nor "this week". */
const ONE_THING = /\b((?<![^s]s )that|this(?! (week|month|quarter|year))|one|details?|single|id)\b/;

export type Intent = {
  /** What the request asks to have done, where `write` is any change. */
  action: Action | "write" | undefined;
  /** The words that are left to search for. */
  rest: string;
  opensWithVerb: boolean;
  /** Words with a capital inside the sentence, in lower case. */
  names: string[];
  /** It is about one thing, not a list. */
  wantsOne: boolean;
};

/** Reads the opening words. `isWriteVerb` knows the verbs that the connected sources have, such as "merge". */
export function intentOf(request: string, isWriteVerb: (word: string) => boolean): Intent {
  const spaced = request.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase();
  const text = `${spaced.replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `.replace(POLITENESS, "");
  const names = stems(request.match(/(?<=\p{Ll} )\p{Lu}\p{Ll}+\b/gu)?.join(" ") ?? "");
  const about = {
    rest: text,
    names,
    opensWithVerb: false,
    wantsOne: ONE_THING.test(text),
  };
  const opening = OPENINGS.find(({ verb }) => text.startsWith(`${verb} `));
  if (opening?.plain) return { ...about, action: opening.action, rest: text.slice(opening.verb.length) };
  if (opening) return { ...about, action: opening.action, opensWithVerb: true };
  // "The client has paid, so mark it": the order comes after its reason.
  const [, order] = /[,;.:]\s+(?:so |and )?(.+)/s.exec(request) ?? [];
  const later = order ? intentOf(order, isWriteVerb).action : undefined;
  if (later && later !== "read") return { ...about, action: "write" };
  if (QUESTION.test(text)) return { ...about, action: "read" };
  const [first = "", second = ""] = text.split(" ");
  if (/^un/.test(first) && OBJECT.test(text) && !isWriteVerb(first))
    return { ...about, action: "delete", rest: `${first.slice(2)} ${text}`, opensWithVerb: true };
  // "Merge commits" is more likely a thing than an order.
  const isOrder = OBJECT.test(text) || (isWriteVerb(first) && !/[^s]s$/.test(second)) || TO_SOMEONE.test(request);
  return { ...about, action: isOrder ? "write" : undefined, opensWithVerb: isOrder };
}

export const isGenericVerb = (word: string): boolean =>
  /^(list|get|retrieve|return|read|create|add|insert|post|update|edit|patch|put|set|delete|remove)$/.test(word);

/** What an operation does. Many APIs change things by POST, so its own words come before its method. */
export function actionOf(operation: Operation): Action {
  if (operation.effect === "read") return "read";
  if (operation.action === "insert") return "create";
  if (operation.action === "update") return "update";
  if (operation.method === "DELETE" || operation.action === "delete") return "delete";
  const name = stems(operation.handle).slice(1);
  for (const word of [stems(operation.summary)[0], name.at(-1), ...name.filter((each) => each !== "post")]) {
    const action = ACTION_OF_VERB.get(word);
    if (action && action !== "read" && action !== "write") return action;
  }
  return operation.method === "POST" && !operation.path?.endsWith("}") ? "create" : "update";
}
