import type { Effect } from "../../../contract/source.ts";
import { byName, isPlural, ownName, wordSet, wordsOf } from "./openapi/words.ts";

/** Not `read`, `check` or `filter`: `POST /notifications/read` marks them, and `POST /filter` saves one. */
const READS = wordSet("get list search query describe find lookup fetch retrieve count browse autocomplete");
/** These begin the summary of a read, or end the name of a remote procedure that only reads. */
const TELLS = wordSet("return show view read check test info history identity status download display provide obtain");
const DESTROYS = wordSet(`delete remove revoke purge destroy erase wipe terminate truncate uninstall deregister
  unregister deauthorize discard expunge prune obliterate`);
/** Verbs that are hardly ever nouns. */
const CHANGES = wordSet(`create add insert update upsert edit modify set put patch save send submit execute enable
  disable activate deactivate approve reject accept decline cancel reset restart reboot restore rename assign unassign
  subscribe unsubscribe unfollow unlock unblock unarchive unpublish unlink logout logoff signout register regenerate
  rotate resend confirm renew suspend attach detach invoke`);
/** Verbs that are also nouns, so they count only with other evidence: `GET /issues/1/lock` asks about the lock. */
const MAY_DESTROY = wordSet("drop clear trash cancel void flush kill reset empty");
const MAY_CHANGE = wordSet(`open close start stop pause resume lock block ban merge move copy clone share push publish
  archive transfer trigger run sync refresh connect disconnect exchange request invite join leave follow star mark pay
  charge refund upload import install deploy post write change toggle vote book buy sell login generate make`);

const destroys = (word: string): boolean => DESTROYS.has(word) || MAY_DESTROY.has(word);
const changes = (word: string): boolean => DESTROYS.has(word) || CHANGES.has(word);
const mayChange = (word: string): boolean => changes(word) || destroys(word) || MAY_CHANGE.has(word);
const tells = (word: string): boolean => READS.has(word) || TELLS.has(word);
const isVerb = (word: string): boolean => tells(word) || mayChange(word);

/** The effect of something that is known to change data, such as a GraphQL mutation, from its name. */
export function effectOfChange(name: string): Exclude<Effect, "read"> {
  const words = wordsOf(name);
  return words.some((word) => DESTROYS.has(word)) || destroys(words.findLast(mayChange) ?? "")
    ? "destructive"
    : "write";
}

export type Clues = {
  /** In upper case. */
  method: string;
  path: string;
  operationId?: string;
  summary?: string;
  /** Its reply is a list. */
  lists?: boolean;
  /** It answers 201 Created. */
  creates?: boolean;
  /** Its address also takes PUT, PATCH or DELETE, and so names a thing. */
  editable?: boolean;
};

/** What an HTTP operation does, by its meaning. When in doubt, it is a write. */
export function effectOf(clues: Clues): Effect {
  const { method } = clues;
  if (method === "DELETE") return "destructive";
  const said = sayings(clues);
  const safe = method === "GET" || method === "HEAD" || method === "OPTIONS";
  if (safe ? !getChanges(said, clues) : method === "POST" && postReads(said, clues)) return "read";
  const [verb = ""] = said.action;
  // `untrash` "removes" a message from the trash.
  const verbs = [verb, said.name.find(mayChange) ?? "", verb.startsWith("un") ? "" : said.summary];
  return verbs.some(destroys) || [...said.action, ...said.name].some((word) => DESTROYS.has(word))
    ? "destructive"
    : "write";
}

type Words = readonly string[];
/** The words of the path's last fixed part and of the operation's name, and the summary's first word. */
type Said = { action: Words; procedure: boolean; name: Words; summary: string };

function sayings({ method, path, operationId = "", summary = "" }: Clues): Said {
  const { action, procedure } = actionOf(path);

  // In `Accounts_ListKeys`, the first part is a group.
  const words = wordsOf(ownName(operationId).replace(/^[A-Z][a-z][A-Za-z\d]*_(?=[A-Z][a-z])/, ""));
  // A generated name starts with the method, which says nothing more.
  const name = withoutBatch(words[0] === method.toLowerCase() ? words.slice(1) : words);
  return { action, procedure, name, summary: verbOf(FIRST_WORD.exec(summary)?.[1] ?? "") };
}

const FIRST_WORD = /(?:^this (?:endpoint|method|operation|call|api)(?: will)? )?([a-z]+)/i;

const verbOf = byName((text) => {
  const word = text.toLowerCase();
  return [word, word.replace(/s$/, ""), word.replace(/ies$/, "y").replace(/es$/, "")].find(isVerb) ?? "";
});

function actionOf(path: string): Pick<Said, "action" | "procedure"> {
  const [address = "", rest] = path.split(/[?#]/, 2);
  const command = rest && /(?:^|&)(?:action|method|op|cmd|command|x-amz-target)=([\w.]+)/i.exec(rest)?.[1];
  const fixed = address
    .replaceAll(":", "/")
    .split("/")
    .findLast((segment) => segment !== "" && segment[0] !== "{");
  const parts = (command || fixed || "").split(".");
  const last = parts.at(-1) ?? "";
  // An ending that is short and no verb is a file's extension, or part of a version.
  if (parts.length > 1 && !isVerb(last) && (last.length < 5 || /^\W|json/.test(last))) parts.pop();
  const name = parts.at(-1) ?? "";
  return {
    action: withoutBatch(wordsOf(name)),
    procedure: Boolean(command) || (parts.length > 1 && /^[a-z]/i.test(name)),
  };
}

const withoutBatch = (words: Words): Words => (words[0] === "batch" || words[0] === "bulk" ? words.slice(1) : words);

/** Making a picture or a number on request changes nothing. */
const HARMLESS = /^(generate|make|request)$/;
const RUN_TOGETHER = /^(rm|(delete|remove|create|update)(?![dr]|s$)|send(?!er|ing|grid))[a-z]{3,}$/;

const isOrder = ([verb = "", ...rest]: Words): boolean =>
  (mayChange(verb) && !HARMLESS.test(verb)) ||
  RUN_TOGETHER.test(verb) ||
  (/^(do|rm|del)$/.test(verb) && rest.length > 0);

function getChanges(
  { action, procedure, name, summary }: Said,
  { path, lists, editable, operationId = "" }: Clues,
): boolean {
  const [verb = "", last = ""] = [action[0], action.at(-1)];
  if (tells(verb)) return action.some((word, at) => changes(word) && /^(or|and)$/.test(action[at - 1] ?? ""));
  if (action.length === 1 && DESTROYS.has(verb)) return true;
  if (procedure && mayChange(verb)) return true;
  if (tells(summary) || (lists && !mayChange(summary))) return false;
  if (procedure) return mayChange(summary) || !(tells(last) || isPlural(last));
  if (changes(last) || (changes(verb) && (!isPlural(last) || mayChange(summary) || DESTROYS.has(verb)))) return true;
  if (lists) return false;
  if (DESTROYS.has(summary) || DESTROYS.has(name[0] ?? "")) return true;
  // A path that ends in an order is obeyed, unless something says that the word is a noun here.
  const isNoun =
    editable ||
    tells(name.find(isVerb) ?? "") ||
    /^get/i.test(ownName(operationId)) ||
    isPlural(last) ||
    (tells(last) && last !== "read");
  if (!isNoun && !/\}\/?$/.test(path) && isOrder(action)) return true;
  // Anything weaker has to be said twice.
  const named = /^get/i.test(operationId) ? "" : (name.find(isVerb) ?? "");
  const signs = [isPlural(last) ? "" : verb, named, summary].filter((word) => !HARMLESS.test(word));
  return signs.filter(mayChange).length > 1;
}

function postReads({ action, procedure, name, summary }: Said, { lists, creates }: Clues): boolean {
  // To "get" a token is to make one.
  if (creates || mayChange(summary) || /token$|^login$/.test(action.at(-1) ?? "")) return false;
  const [acts, named] = [READS.has(action[0] ?? ""), READS.has(name[0] ?? "")];
  const words = [...action, ...name];
  if (words.some((word, at) => mayChange(word) && /^(or|and)$/.test(words[at - 1] ?? ""))) return false;
  if (words.some(changes) && !(tells(summary) && (acts || named))) return false;
  // `search-indexes` and `list_items` may be things to create, so a longer name needs a second sign.
  if (acts && (action.length === 1 || procedure || lists || /^(get|describe|find|fetch)$/.test(action[0] ?? ""))) {
    return named || tells(summary) || !name.some(mayChange);
  }
  if (named) return tells(summary) || Boolean(lists) || !words.some(mayChange);
  return READS.has(summary) && (acts || Boolean(lists)) && !words.some(mayChange);
}
