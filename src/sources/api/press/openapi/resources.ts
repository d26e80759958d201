import type { Resource } from "../../connector.ts";
import { textOf } from "./document.ts";
import { deletedMark } from "./incremental.ts";
import { isProcedure, type List, listsOf, sameRows } from "./lists.ts";
import { nameAll } from "./names.ts";
import { type Draft, routeAbove } from "./operations.ts";
import { linkParents } from "./parents.ts";
import { argumentsFrom } from "./row-arguments.ts";
import { isScalar } from "./shapes.ts";
import { chooseUsual, rankLists } from "./usual.ts";
import { widening } from "./widening.ts";

const SAYS_THIN = /\b(contains? only|only (contains?|includes?|returns?)|returns? only)\b[^.]{0,30}\bids?\b/i;
const THIN_FIELDS = 5;

/** Finds the tables, and gives every operation its name and its table. */
export function resourcesOf(drafts: Draft[]): Resource[] {
  const all = listsOf(drafts);
  const found = all.filter(({ unsure }) => !unsure);
  linkParents(found);
  const ranked = rankLists(found, drafts);
  const usual = chooseUsual(ranked, drafts.length);
  const lists = [...usual, ...ranked.filter((list) => !usual.has(list))];
  const unsure = all.filter((list) => list.unsure);

  const tables = nameAll(drafts, lists, unsure);
  const tableOf = (list: List): string => tables.get(list) as string;
  const listOf = owners(lists, usual);
  for (const draft of drafts) {
    const list = draft.operation.table === undefined && listOf(draft);
    if (list) draft.operation.table = tableOf(list);
  }
  const getters = new Map(drafts.filter(readsOne).map((draft) => [draft.route, draft]));

  return [...lists, ...unsure].map((list) => {
    const { operation, answer, parent } = list;
    // With no schema, the rows must show what they are. A sync finds out if `id` does not tell them apart.
    const unknown = answer.reply.shape === "unknown";
    const resource: Resource = {
      table: tableOf(list),
      list: operation.name,
      key: answer.reply.key ?? (unknown ? ["id"] : []),
      args: widening(list.inputs),
      usual: usual.has(list),
    };
    if (parent) resource.parent = { table: tableOf(parent.list), params: Object.fromEntries(parent.params) };
    if (resource.parent && parent?.otherwise) resource.parent.otherwise = Object.fromEntries(parent.otherwise);
    if (operation.incremental?.type === "token") resource.deleted = deletedMark(answer.row);

    const getter = [...list.itemRoutes].map((route) => getters.get(route)).find(Boolean);
    const thin = getter && isThin(list, getter);
    if (!getter || (!thin && answer.reply.key)) return resource;
    const needs = getter.inputs.filter(({ needed }) => needed);
    const params = argumentsFrom(list, getter, needs, needs.filter((need) => need.in === "path").slice(-1), list.nouns);
    if (params && (thin || unknown)) {
      resource.detail = { operation: getter.operation.name, params: Object.fromEntries(params) };
      if (unknown) resource.detail.ifThin = true;
    }
    // The fields by which one row is fetched identify it.
    const fields = [...(params?.values() ?? [])].filter((field) => typeof field === "string");
    if (!answer.reply.key && !unknown && !fields.some((field) => field.includes("."))) resource.key = fields;
    return resource;
  });
}

const readsOne = ({ operation, lists }: Draft): boolean =>
  operation.method === "GET" && operation.effect === "read" && !lists;

/** An operation belongs to the list at its own address, or to the list of the row that it addresses or acts on. */
function owners(lists: List[], usual: Set<List>): (draft: Draft) => List | undefined {
  const [byRoute, byItem] = [new Map<string, List>(), new Map<string, List>()];
  // Several lists may give the same rows. A change shows in the one that is mirrored, if that takes them all in.
  const mirrored = (list: List): List =>
    [...usual].find(
      (each) =>
        sameRows(each, list) &&
        each.nouns[0] === list.nouns[0] &&
        each.needs.every(({ name }) => list.needs.some((need) => need.name === name)),
    ) ?? list;
  for (const list of lists.toReversed()) {
    byRoute.set(list.route, usual.has(list) ? list : mirrored(list));
    for (const route of list.itemRoutes) byItem.set(route, list);
  }

  return (draft) => {
    const { operation, route } = draft;
    const above = routeAbove(route);
    const family = isProcedure(draft) ? byRoute.get(`${above}/list`) : undefined;
    const ifSame = (list: List | undefined): List | undefined => (list && sameRows(list, draft) ? list : undefined);
    if (operation.effect === "read") return readsOne(draft) ? (byItem.get(route) ?? ifSame(family)) : undefined;
    const own = byItem.get(route) ?? byRoute.get(route) ?? family;
    if (own || operation.method !== "POST" || route.endsWith("{}")) return own;
    const acted = byItem.get(above) ?? byRoute.get(above);
    return operation.reply.columns.length > 0 ? ifSame(acted) : acted;
  };
}

/** Whether the list gives little more than ids. A schema that the two share hides that, but its words may not. */
function isThin({ answer, node }: List, getter: Draft): boolean {
  const [listed, full] = [answer.row.fields(), getter.answer.row.fields().size];
  if (listed.size === 0) return answer.row.types.length > 0 && isScalar(answer.row) && full > 1;
  if (SAYS_THIN.test(answer.list.description) || SAYS_THIN.test(textOf(node.description))) return true;
  if (listed.size > THIN_FIELDS) return false;
  const onlyIds = [...listed.keys()].every((name) => /(id|url|uri|href|self)$/i.test(name));
  return full > (onlyIds ? listed.size : listed.size * 2 + 1);
}
