// Chooses descriptions from the corpus, and judges what the compiler makes of one. The tests use these too.
import { createHash } from "node:crypto";
import { readdirSync } from "node:fs";
import { CORPUS } from "../scripts/test-parts.mjs";

export const providerOf = (name) => name.split("/")[0];

/** Names for `specPath`. */
export const corpusNames = () =>
  readdirSync(CORPUS, { recursive: true })
    .filter((file) => file.endsWith(".json") && !file.startsWith("_"))
    .map((file) => file.replaceAll("\\", "/").slice(0, -".json".length))
    .sort();

/** One description from each of `size` providers, since three providers wrote half of the corpus. */
export function sampleByProvider(names, size, seed = 1) {
  const lot = (text) => createHash("sha256").update(`${seed} ${text}`).digest("hex");
  const drawn = (texts) => [...new Map(texts.map((text) => [lot(text), text]))].sort().map(([, text]) => text);
  const chosen = new Map(drawn(names).map((name) => [providerOf(name), name]));
  return drawn([...chosen.keys()])
    .slice(0, size)
    .map((provider) => chosen.get(provider));
}

/** What is wrong with a connector in itself, whatever its description meant. */
export function faultsOf({ operations, resources }) {
  const faults = [];
  const check = (holds, fault) => holds || faults.push(fault);
  const byName = new Map(operations.map((operation) => [operation.name, operation]));
  const tables = new Map(resources.map((resource) => [resource.table, resource]));
  const takes = (operation, name) => operation?.parameters.some((parameter) => parameter.name === name);
  const handles = new Set([...byName.keys(), ...tables.keys()]);
  check(handles.size === operations.length + resources.length && !handles.has(""), "two handles have one name");

  for (const { id, path, parameters, body, table } of operations) {
    const names = [...parameters.map(({ name }) => name), ...(body ? ["body"] : [])];
    check(new Set(names).size === names.length, `${id}: two arguments have one name`);
    for (const [, slot] of path.matchAll(/\{([^{}]+)\}/g)) {
      const fills = (parameter) => parameter.in === "path" && (parameter.wireName ?? parameter.name) === slot;
      check(parameters.some(fills), `${id}: nothing fills {${slot}}`);
    }
    check(!table || tables.has(table), `${id}: its table is missing`);
  }

  for (const { table, list, parent, detail, usual } of resources) {
    const operation = byName.get(list);
    check(operation?.effect === "read", `${table}: its list is no read`);
    check(!detail || byName.get(detail.operation)?.effect === "read", `${table}: its detail is no read`);
    check(!parent || (tables.has(parent.table) && (!usual || tables.get(parent.table).usual)), `${table}: no parent`);
    const given = new Set();
    for (let link = parent, depth = 0; link && check(depth < 50, `${table}: its parents loop`) === true; depth++) {
      for (const name of Object.keys(link.params)) given.add(name);
      link = tables.get(link.table)?.parent;
    }
    for (const name of Object.keys(parent?.params ?? {}))
      check(takes(operation, name), `${table}: no argument ${name}`);
    const paged = [operation?.paging?.param, operation?.paging?.size?.param];
    const needs = ({ parameters = [] } = {}) =>
      parameters.filter(({ name, required, fallback }) => required && fallback === undefined && !paged.includes(name));
    for (const { name } of usual ? needs(operation) : []) check(given.has(name), `${table}: nothing gives ${name}`);
    for (const { name } of usual && detail ? needs(byName.get(detail.operation)) : []) {
      check(given.has(name) || Object.hasOwn(detail.params, name), `${table}: nothing gives its detail ${name}`);
    }
  }
  return faults;
}

/** Wider than the compiler's own words, so that what it misses is counted. */
const PAGING_LIKE = /page|paging|cursor|offset|marker|skip|continu|next|^start(at|index|ingafter)?$|^after$/;

/** Counts the operations that read a list, and what is known of them. */
export function tally({ operations }) {
  const lists = operations.filter(({ effect, reply }) => effect === "read" && reply.shape === "list");
  const pageable = lists.filter(({ parameters, body }) =>
    [
      ...parameters.filter((each) => each.in === "query").map(({ name }) => name),
      ...Object.keys(body?.schema.properties ?? {}),
    ].some((name) => PAGING_LIKE.test(name.toLowerCase().replace(/[^a-z]/g, ""))),
  );
  return {
    operations: operations.length,
    lists: lists.length,
    paged: lists.filter(({ paging }) => paging).length,
    keyed: lists.filter(({ reply }) => reply.key).length,
    pageable: pageable.length,
    pageablePaged: pageable.filter(({ paging }) => paging).length,
  };
}
