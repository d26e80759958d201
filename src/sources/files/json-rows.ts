import type { Batch, Cell, Field } from "../../mirror/incoming.ts";
import { ExactNumber, isObject, type Json, type JsonObject, stringify } from "./json-stream.ts";

/** A key of the records, with its column once it has had a value of its own. */
type Node = { path: string[]; children: Map<string, Node>; at?: number; whole?: boolean };

const FLAT_DEPTH = 4;
/** An object with more keys than this is a lookup table, whose keys are data. It stays whole, as JSON. */
const FLAT_KEYS = 100;
const SAMPLE_RECORDS = 500;

/** Turns records into rows. `{"customer":{"name":…}}` becomes the column `customer_name`, and a list stays JSON. */
export async function* recordBatches(
  pieces: AsyncIterable<{ records: Json[]; fraction: number }>,
): AsyncGenerator<Batch> {
  const root = nodeAt([]);
  const fields: Field[] = [];
  const nodes: Node[] = [];

  function put(node: Node, value: Json, row: Cell[]): void {
    if (isObject(value) && !node.whole) {
      for (const key in value) put(childOf(node, key), value[key] ?? null, row);
      if (node.children.size > 0 || node === root) return;
    }
    if (value === null && (node.children.size > 0 || node === root) && !node.whole) return;
    if (node.at === undefined) {
      node.at = nodes.push(node) - 1;
      fields.push({ key: JSON.stringify(node.path), label: node === root ? "value" : node.path.join("_") });
    }
    row[node.at] = cellOf(value);
  }

  function batchOf(records: readonly Json[], fraction: number): Batch {
    const rows = records.map((record) => {
      const row: Cell[] = [];
      put(root, record, row);
      return row;
    });
    // A key that was null until it held an object needs no column of its own.
    return { fields: fields.map((it, at) => ({ ...it, optional: Boolean(nodes[at]?.children.size) })), rows, fraction };
  }

  let sample: Json[] | undefined = [];
  let waited = 0;
  for await (const { records, fraction } of pieces) {
    if (!sample) {
      if (records.length > 0) yield batchOf(records, fraction);
      continue;
    }
    sample = sample.concat(records);
    if (sample.length < SAMPLE_RECORDS && (sample.length === 0 || ++waited < 50)) continue;
    learn(root, sample);
    yield batchOf(sample, fraction);
    sample = undefined;
  }
  if (!sample) return;
  learn(root, sample);
  yield batchOf(sample, 1);
}

const nodeAt = (path: string[]): Node => ({ path, children: new Map(), whole: path.length >= FLAT_DEPTH });

function childOf(node: Node, key: string): Node {
  const child = node.children.get(key) ?? nodeAt([...node.path, key]);
  node.children.set(key, child);
  return child;
}

/** Marks the objects among the first records that are to stay whole. */
function learn(node: Node, values: readonly Json[]): void {
  const byKey = new Map<string, Json[]>();
  for (const [key, value] of values.filter<JsonObject>(isObject).flatMap(Object.entries<Json>)) {
    if (!byKey.get(key)?.push(value)) byKey.set(key, [value]);
  }
  if (node.path.length > 0 && byKey.size > FLAT_KEYS) node.whole = true;
  if (!node.whole) for (const [key, inner] of byKey) learn(childOf(node, key), inner);
}

function cellOf(value: Json): Cell {
  // Half of a surrogate pair has no UTF-8 form, so it stays as JSON spelled it.
  if (typeof value === "string") return value.replace(/\p{Cs}/gu, (half) => JSON.stringify(half).slice(1, -1));
  if (value instanceof ExactNumber) return /^-?\d{1,30}$/.test(value.digits) ? BigInt(value.digits) : value.digits;
  return typeof value === "object" && value !== null ? { json: stringify(value) } : value;
}
