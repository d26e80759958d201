import { quoted } from "../../mirror/incoming.ts";
import type { Member, OpenFile } from "../kind.ts";
import { recordBatches } from "./json-rows.ts";
import { isObject, type Json, type JsonFile, parseJson, type Visit } from "./json-stream.ts";
import { readText } from "./text.ts";

/** Says where a table's records are: calls `take` with each, and returns true for a value that can be let go. */
type Pick = (take: (record: Json) => void) => Visit;
type List = { path: string[]; ofObjects: boolean; empty: boolean };

/** Lists are looked for under this many keys, as in `{"data":{"orders":[…]}}`. */
const ENVELOPE_DEPTH = 3;
const MOST_LISTS = 50;

export const openJsonLines: OpenFile = async (path, { encoding }, limits) => ({
  members: [memberOf({ path, encoding, maxDepth: limits.jsonDepth }, topLevel)],
});

export const openJson: OpenFile = async (path, { encoding }, limits) => {
  const file = { path, encoding, maxDepth: limits.jsonDepth };
  if ((await firstCharacter(file)) !== "{") return { members: [memberOf(file, topLevel)] };

  const { documents, lists, keys, keyed } = await survey(file);
  if (documents > 1) return { members: [memberOf(file, topLevel)] };
  if (keyed) return { members: [memberOf(file, byKey)] };
  // An export with no records still has its one list.
  const tables = lists.length === 1 && lists[0]?.empty ? lists : lists.filter((list) => list.ofObjects);
  if (tables.length === 0 || tables.length > MOST_LISTS) return { members: [memberOf(file, topLevel)] };

  const leftOut = keys.filter((key) => !tables.some((list) => list.path[0] === key));
  return {
    members: tables.map(({ path: at }) => ({
      ...memberOf(file, inList(at), leftOut),
      key: at.join("."),
      label: tables.length > 1 ? at.at(-1) : undefined,
    })),
  };
};

/** Each document is a record, and so is each item of a document that is a list. */
const topLevel: Pick = (take) => (value, depth, keys) => {
  const isRecord = depth === 0 ? !Array.isArray(value) : depth === 1 && typeof keys()[0] === "number";
  if (isRecord) take(value);
  return isRecord;
};

/** `{"a1":{…},"a2":{…}}`: each value is a record, and its key is a column. */
const byKey: Pick = (take) => (value, depth, keys) => {
  if (depth === 1 && isObject(value)) take({ ["key" in value ? "_key" : "key"]: String(keys()[0]), ...value });
  return depth === 1;
};

const inList =
  (path: readonly string[]): Pick =>
  (take) =>
  (value, depth, keys) => {
    const at = keys();
    const inside = depth > path.length && path.every((key, step) => key === at[step]);
    if (inside && depth === path.length + 1) take(value);
    return !inside || depth === path.length + 1;
  };

function memberOf(file: JsonFile, pick: Pick, leftOut: readonly string[] = []): Member {
  async function* pieces() {
    const records: Json[] = [];
    const visit = pick((record) => void records.push(record));
    for await (const fraction of parseJson(file, visit)) yield { records: records.splice(0), fraction };
  }
  return {
    key: "",
    batches(warn) {
      const message = `Left out what stands beside the records: ${leftOut.map(quoted).join(", ")}.`;
      if (leftOut.length > 0) warn({ code: "envelope", message });
      return recordBatches(pieces());
    },
  };
}

async function firstCharacter({ path, encoding }: JsonFile): Promise<string | undefined> {
  for await (const { text } of readText(path, encoding)) if (text.trim()) return text.trimStart()[0];
  return undefined;
}

/** Reads a file that starts with an object, keeping nothing but where its lists are. */
async function survey(file: JsonFile): Promise<{ documents: number; lists: List[]; keys: string[]; keyed: boolean }> {
  const lists = new Map<string, List>();
  const keys: string[] = [];
  const firstKeys = new Set<unknown>();
  let [documents, entries] = [0, 0];
  let firstKey: unknown;

  const visit: Visit = (value, depth, keysOf) => {
    if (depth === 0) documents++;
    if (depth === 0 || depth > ENVELOPE_DEPTH + 1) return true;
    const at = keysOf();
    if (depth === 2) firstKey ??= at[1];
    if (depth === 1) {
      if (entries++ < 20) keys.push(String(at[0]));
      if (firstKeys.size < 3) firstKeys.add(isObject(value) ? firstKey : undefined);
      firstKey = undefined;
    }
    const index = at.findIndex((key) => typeof key === "number");
    const path = index === depth - 1 ? at.slice(0, -1) : index < 0 && Array.isArray(value) ? at : undefined;
    const id = JSON.stringify(path);
    if (path && !lists.has(id) && lists.size < 1_000) {
      // A list that is first met at its end is empty.
      lists.set(id, { path: path.map(String), ofObjects: index >= 0 && isObject(value), empty: index < 0 });
    }
    return true;
  };
  for await (const _ of parseJson(file, visit)) if (documents > 1) break;

  const keyed = entries > 1 && firstKeys.size === 1 && !firstKeys.has(undefined);
  return { documents, lists: [...lists.values()], keys, keyed };
}
