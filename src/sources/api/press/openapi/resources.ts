import type { Path } from "../../../../contract/profile.ts";
import type { Args } from "../../../../contract/read.ts";
import { nameTable, numbered, snakeCase } from "../../../../mirror/names.ts";
import type { Resource } from "../../connector.ts";
import { textOf } from "./document.ts";
import { deletedMark } from "./incremental.ts";
import { isProcedure, type List, listsOf, sameRows } from "./lists.ts";
import { type Draft, isSlot, routeAbove } from "./operations.ts";
import { fieldFor, linkParents, rename, sameSlot, walkArguments } from "./parents.ts";
import type { Input } from "./request.ts";
import { is } from "./shapes.ts";
import { chooseUsual, rankLists } from "./usual.ts";

const SAYS_THIN = /\b(contains? only|only (contains?|includes?|returns?)|returns? only)\b[^.]{0,30}\bids?\b/i;
const SAYS_ALL = /["'`]all["'`]|(,|\band|\bor|:) all\b(?! \w)/i;
/** Not deleted rows, nor spam: a person who asks about their data does not mean those. */
const WIDENS = /^(all|(include|show|with)(archived|inactive|closed|completed|disabled|hidden|resolved|expired))$/;
const THIN_FIELDS = 5;

/** Finds the tables, and gives every operation its name and its table. */
export function resourcesOf(drafts: Draft[]): Resource[] {
  const found = listsOf(drafts);
  linkParents(found);
  const ranked = rankLists(found, drafts);
  const usual = chooseUsual(ranked, drafts.length);
  const lists = [...usual, ...ranked.filter((list) => !usual.has(list))];

  const tables = nameAll(drafts, lists);
  assignTables(drafts, lists, usual);
  const getters = new Map(
    drafts
      .filter(({ operation, lists }) => operation.method === "GET" && operation.effect === "read" && !lists)
      .map((draft) => [draft.route, draft]),
  );

  return lists.map((list) => {
    const { operation, answer, parent } = list;
    const getter = [...list.itemRoutes].map((route) => getters.get(route)).find(Boolean);
    const isShort = getter !== undefined && isThin(list, getter);
    const addressed = getter && (isShort || !answer.reply.key) ? addressOf(list, getter) : undefined;
    const thin = isShort && addressed && rename(getter, addressed.renames);
    const resource: Resource = {
      table: tables.get(list) as string,
      list: operation.name,
      // What an address names one row by identifies it too.
      key:
        answer.reply.key ??
        ([...(addressed?.params.values() ?? [])].filter(
          (field) => typeof field === "string" && !field.includes("."),
        ) as string[]),
      args: widening(list),
      usual: usual.has(list),
    };
    if (parent)
      resource.parent = { table: tables.get(parent.list) as string, params: Object.fromEntries(parent.params) };
    if (thin) resource.detail = { operation: getter.operation.name, params: Object.fromEntries(addressed.params) };
    if (operation.incremental?.type === "token") resource.deleted = deletedMark(answer.row);
    return resource;
  });
}

/** A table's read handle is its name, so operations and tables draw on the same names. A table's plain name wins. */
function nameAll(drafts: Draft[], lists: List[]): Map<List, string> {
  const wanted = drafts.map(
    ({ node, operation }) => snakeCase(textOf(node.operationId)) || snakeCase(`${operation.method} ${operation.path}`),
  );
  const handles = new Set(wanted);
  const taken = new Set<string>();
  const isSpoken = (name: string): boolean => taken.has(name) || handles.has(name);
  const tables = new Map<List, string>();
  // Every plain name is given out before any longer one, which could be another list's own.
  for (const plain of [true, false]) {
    for (const list of lists.filter((each) => !tables.has(each))) {
      const own = nameTable(list.names, () => false);
      if (plain && taken.has(own)) continue;
      const name = plain ? own : nameTable(list.names, isSpoken);
      taken.add(name);
      tables.set(list, name);
      list.operation.table = name;
    }
  }
  drafts.forEach(({ operation, segments }, at) => {
    const own = wanted[at] ?? "";
    const longer = (): string => {
      const parent = segments.findLast((segment) => !isSlot(segment) && !own.includes(snakeCase(segment)));
      return numbered(snakeCase(`${parent ?? operation.method} ${own}`), isSpoken);
    };
    operation.name = taken.has(own) ? longer() : own;
    taken.add(operation.name);
  });
  return tables;
}

/** An operation belongs to the list at its own address, or to the list of the row that it addresses or acts on. */
function assignTables(drafts: Draft[], lists: List[], usual: Set<List>): void {
  const [byRoute, byItem] = [new Map<string, List>(), new Map<string, List>()];
  for (const list of lists.toReversed()) {
    byRoute.set(list.route, list);
    for (const route of list.itemRoutes) byItem.set(route, list);
  }
  for (const draft of drafts.filter(({ operation }) => !operation.table)) {
    const { operation, segments, route } = draft;
    const above = routeAbove(route);
    const family = isProcedure(draft) ? byRoute.get(`${above}/list`) : undefined;
    const acted =
      operation.method === "POST" && !isSlot(segments.at(-1) ?? "")
        ? (byItem.get(above) ?? byRoute.get(above))
        : undefined;
    const isSame = (list: List | undefined): List | undefined => (list && sameRows(list, draft) ? list : undefined);
    const list =
      operation.effect === "read"
        ? ((operation.method === "GET" && !draft.lists ? byItem.get(route) : undefined) ?? isSame(family))
        : (byItem.get(route) ??
          byRoute.get(route) ??
          family ??
          (operation.reply.columns.length > 0 ? isSame(acted) : acted));
    // Several lists may give the same rows. The one that is mirrored is the one that a change shows in.
    const mirrored =
      list && !usual.has(list) && [...usual].find((each) => sameRows(each, list) && each.nouns[0] === list.nouns[0]);
    operation.table = (mirrored || list)?.operation.table;
  }
}

/** How `getter` is asked for one row of the list: from the row, and from the arguments of the list's walk. */
function addressOf(list: List, getter: Draft): { params: Map<string, Path>; renames: Map<string, string> } | undefined {
  const [params, renames] = [new Map<string, Path>(), new Map<string, string>()];
  const inherited = walkArguments(list);
  const needs = getter.inputs.filter(({ needed }) => needed);
  const last = needs.findLast((need) => need.in === "path");
  const below = getter.route.startsWith(`${list.route}/`);
  for (const need of needs) {
    const theirs = below ? sameSlot(need, getter, list) : need.name;
    if (need !== last && theirs !== undefined && inherited.has(theirs)) {
      if (theirs !== need.name) renames.set(need.name, theirs);
      continue;
    }
    const field = fieldFor(need, list, list.nouns, need === last);
    if (field === undefined) return undefined;
    const clashes = [...renames.values()].includes(need.name);
    if (clashes) renames.set(need.name, `${list.nouns[0]}_${need.name}`);
    params.set(renames.get(need.name) ?? need.name, field);
  }
  return { params, renames };
}

function isThin({ answer, node }: List, getter: Draft): boolean {
  const [listed, full] = [[...answer.row.fields().keys()], getter.answer.row.fields().size];
  if (listed.length === 0) return false;
  if (SAYS_THIN.test(`${answer.list.description} ${textOf(node.description)}`)) return true;
  const onlyIds = listed.every((name) => /(id|url|uri|href|self)$/i.test(name));
  return onlyIds ? full > listed.length : listed.length <= THIN_FIELDS && full >= listed.length * 2 + 2;
}

/** The arguments that make a list give all its rows, where it would otherwise give only the open or active ones. */
function widening({ inputs }: List): Args {
  const wider = inputs.flatMap((input) => {
    const value = input.in === "query" ? widest(input) : undefined;
    return value === undefined || value === input.shape.default ? [] : [[input.name, value]];
  });
  return Object.fromEntries(wider);
}

function widest({ word, shape, description }: Input): unknown {
  if (WIDENS.test(word)) return is(shape, "boolean") ? true : undefined;
  if (!/^(state|status)(filter)?$/.test(word)) return undefined;
  const values = is(shape, "array") ? shape.items().enum : shape.enum;
  const all = values
    ? values.find((value) => /^(all|any)$/i.test(String(value)))
    : SAYS_ALL.test(description)
      ? "all"
      : undefined;
  return all !== undefined && is(shape, "array") ? [all] : all;
}
