import { snakeCase } from "../../mirror/names.ts";
import type { Operation } from "../handles.ts";
import { type Entry, entryOf } from "./entry.ts";
import { type Intent, intentOf } from "./intent.ts";
import { type Sense, sensesOf } from "./thesaurus.ts";
import { isContent, rootOf, wordsOf } from "./words.ts";

const MOST_WORDS = 40;
/** What a match counts for, beside that of the very word. */
const SAME_ROOT = 0.8;
const SYNONYM = 0.85;
const INSIDE_A_NAME = 0.25;
/** Keeps a word that only a few operations have from deciding everything. */
const COMMON_ENOUGH = 14;

/**
 * Operations that bear on the request, best first. Words are scored much as in BM25. That score is then weighed by
 * whether the operation does what was asked, how little else it is about, and how central it is to its source.
 */
export function rankOperations(request: string, operations: readonly Operation[]): Operation[] {
  const entries = operations.map(entryOf);
  const slugs = [...new Set(operations.map(({ source }) => source))];
  const sourceNamed = (word: string) => slugs.find((slug) => wordsOf(slug)[0] === word);
  // In "shop close order" the verb follows the source's name, as a model often writes it.
  const [, first = "", rest] = /^\s*(\w+)\W+(.+)/s.exec(request) ?? [];
  const sentence = slugs.includes(first.toLowerCase()) ? `${rest} ${first}` : request;
  const intent = intentOf(sentence, (word) => entries.some(({ action, verb }) => action !== "read" && verb === word));
  // A name that no operation knows is likely a person's.
  const isPerson = (word: string) =>
    intent.names.includes(word) && !sourceNamed(word) && !entries.some(({ terms }) => terms.has(word));
  const words = wordsOf(intent.rest).slice(0, MOST_WORDS);
  const senses = sensesOf(
    words.map((word) => (isPerson(word) ? "someone" : word)),
    intent.opensWithVerb,
  );
  const said = new Set(senses.flatMap(({ word, synonyms }) => [word, ...synonyms].map(rootOf)));
  const named = words.map(sourceNamed);
  const relevances = senses.map((sense) => {
    // A source's name picks the source, and says little of which of its operations is meant.
    const share = sourceNamed(sense.word) ? 0.3 : 1;
    return relevance(sense, entries).map((score) => score * share);
  });
  const spelled = snakeCase(request);
  const families = new Map<string, number>();
  for (const { family } of entries) families.set(family, (families.get(family) ?? 0) + 1);

  return operations
    .flatMap((operation, at) => {
      const entry = entries[at] as Entry;
      if (operation.handle === spelled) return { operation, score: Number.MAX_VALUE };
      const isNamed = named.includes(operation.source);
      const matched = relevances.reduce((sum, scores) => sum + (scores[at] ?? 0), isNamed ? 0.5 : 0);
      if (matched === 0) return [];
      let unsaid = 0;
      for (const [root, cost] of entry.subject) if (!said.has(root)) unsaid += cost;
      // What an API has many operations for is what it is about.
      const central = 1 + 0.1 * Math.log(families.get(entry.family) ?? 1);
      const weight = (isNamed ? 2 : 1) * fitOf(intent, entry) * standingOf(operation, intent) * central;
      return { operation, score: (matched * weight) / (1 + unsaid) };
    })
    .sort((a, b) => b.score - a.score)
    .map(({ operation }) => operation);
}

/** All of the operations, those that bear on the request first. */
export const rankedFirst = (request: string, operations: readonly Operation[]): Operation[] => [
  ...new Set([...rankOperations(request, operations), ...operations]),
];

/** What one word adds to each entry's score. It counts for more the fewer operations are about it. */
function relevance({ word, synonyms }: Sense, entries: Entry[]): number[] {
  const weightsOf = (words: string[]): number[] => {
    const roots = words.map(rootOf);
    return entries.map(({ terms, spelling }) => {
      let best = spelling && words.some((each) => each.length > 3 && spelling.includes(each)) ? INSIDE_A_NAME : 0;
      for (const each of words) best = Math.max(best, terms.get(each) ?? 0);
      for (const each of roots) best = Math.max(best, SAME_ROOT * (terms.get(each) ?? 0));
      return best;
    });
  };
  const rarityOf = (weights: number[]) =>
    Math.log(1 + entries.length / weights.reduce((sum, each) => sum + each, COMMON_ENOUGH));

  const own = weightsOf(isContent(word) ? [word] : []);
  // Squared, since a synonym in passing is next to no evidence.
  const others = weightsOf(synonyms).map((weight) => weight ** 2);
  const ownWorth = rarityOf(own);
  const othersWorth =
    Math.min(ownWorth, rarityOf(others)) * (isContent(word) || word === "who" ? SYNONYM : SYNONYM / 2);
  return own.map((weight, at) => Math.max(weight * ownWorth, (others[at] ?? 0) * othersWorth));
}

/** Whether it does what was asked. A request with no verb is most likely a read. */
function fitOf({ action: wanted }: Intent, { action }: Entry): number {
  if (wanted === undefined) return action === "read" ? 1 : 0.6;
  if ((wanted === "read") !== (action === "read")) return 0.3;
  if (wanted === "write") return action === "delete" ? 0.8 : 1;
  return wanted === action ? 1 : 0.55;
}

/** What is at hand comes before what must be fetched, and that before what needs an id or is on its way out. */
function standingOf(operation: Operation, { wantsOne }: Intent): number {
  if (operation.action === "question") return 1.5;
  if (operation.action !== "call") return operation.shape.asOf === null && !operation.shape.inPlace ? 0.4 : 1.2;
  const { deprecated, many, effect, input } = operation.remote;
  const needs = input.required?.length ?? 0;
  const isDetail = effect === "read" && !many && needs > 0;
  const extent = wantsOne ? (many ? 0.95 : 1) : isDetail ? 0.8 : 1;
  return ((deprecated ? 0.5 : 1) * extent) / (1 + 0.03 * needs);
}
