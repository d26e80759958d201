import type { JsonSchema } from "../../contract/json-schema.ts";
import { columnsOf, type Operation } from "../handles.ts";
import { type Action, actionOf, isGenericVerb } from "./intent.ts";
import { contentWords, rootOf } from "./words.ts";

/** One operation, as the search sees it. */
export type Entry = {
  /** By word and by root: how much of the operation it stands for, up to 1. */
  terms: Map<string, number>;
  /** A table's name and columns, in which a word may lie run together with another: `orderdate`. */
  spelling: string;
  /** The words that tell it from its neighbours, each with what it costs when a request leaves it out. */
  subject: Map<string, number>;
  action: Action;
  /** The verb that opens its summary. */
  verb: string;
  /** The same for all operations on one table. */
  family: string;
};

const WEIGHT = { subject: 1, title: 0.65, context: 0.55, description: 0.3, field: 0.25 };
const UNSAID = { subject: 0.4, section: 0.22, parent: 0.07 };

/** A connection keeps its operations while it is open, so each is read once. */
const entries = new WeakMap<object, Entry>();

export function entryOf(operation: Operation): Entry {
  const key = operation.action === "call" ? operation.remote : operation;
  const entry = entries.get(key) ?? index(operation);
  entries.set(key, entry);
  return entry;
}

function index(operation: Operation): Entry {
  const remote = operation.action === "call" ? operation.remote : undefined;
  const name = operation.handle.slice(operation.source.length);
  const terms = new Map<string, number>();
  const add = (weight: number, text = "", usualLength = Number.POSITIVE_INFINITY): void => {
    const words = new Set(contentWords(text));
    // As in BM25, a word among many says less than a word among few.
    const share = weight * Math.min(1, Math.sqrt(usualLength / words.size));
    for (const word of words) {
      for (const term of [word, rootOf(word)]) if (share > (terms.get(term) ?? 0)) terms.set(term, share);
    }
  };

  const subject = new Map<string, number>();
  for (const { text, role } of partsOf(operation, name)) {
    add(role === "subject" ? WEIGHT.subject : WEIGHT.context, text);
    for (const word of contentWords(text)) {
      if (word !== operation.source && !isGenericVerb(word)) subject.set(rootOf(word), UNSAID[role]);
    }
  }
  if (remote) add(WEIGHT.title, operation.summary, 6);
  // A question's summary is the very thing that a person would ask.
  if (operation.action === "question") add(WEIGHT.subject, operation.summary, 10);
  add(WEIGHT.context, `${name} ${remote?.tags?.join(" ") ?? ""}`);
  add(WEIGHT.description, "shape" in operation ? operation.shape.about : remote?.description, 20);
  add(WEIGHT.field, remote && argumentWords(remote.input, 2).join(" "), 20);
  const columns = columnsOf(operation)
    .map(({ name }) => name)
    .join(" ");
  add(remote ? WEIGHT.field : WEIGHT.context, columns, 20);
  const [verb = ""] = contentWords(operation.summary);
  const spelling = "shape" in operation ? `${operation.table} ${columns}`.toLowerCase() : "";
  return {
    terms,
    spelling,
    subject,
    action: actionOf(operation),
    verb,
    family: `${operation.source} ${operation.table ?? name}`,
  };
}

/** In `/shops/{id}/settings/hours`, the subject is hours, settings is a section, and shops is only its parent. */
function partsOf(operation: Operation, name: string): { text: string; role: keyof typeof UNSAID }[] {
  const segments = operation.path?.split("?")[0]?.split(/[/:]/).filter(Boolean) ?? [];
  const isFixed = (segment = "") => !segment.startsWith("{") && contentWords(segment).length > 0;
  const last = segments.findLastIndex((segment) => isFixed(segment));
  // Every operation of a GraphQL API has the same path.
  if (last < 0 || segments[last] === "graphql")
    return [{ text: "shape" in operation ? operation.table : name, role: "subject" }];
  return segments.flatMap((text, at) => {
    if (!isFixed(text)) return [];
    return { text, role: at === last ? "subject" : segments[at + 1]?.startsWith("{") ? "parent" : "section" };
  });
}

function argumentWords({ properties = {} }: JsonSchema, depth: number): unknown[] {
  if (depth === 0) return [];
  return Object.entries(properties).flatMap(([name, schema]) => [
    name,
    ...(schema.enum?.slice(0, 8) ?? []),
    ...argumentWords(schema, depth - 1),
  ]);
}
