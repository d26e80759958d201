import { type GraphQLNamedType, getNamedType, isCompositeType, isLeafType } from "graphql";
import type { Paging } from "../../../../contract/profile.ts";
import { snakeCase } from "../../../../mirror/names.ts";
import { compositeOf, type Field, isLeaf, isList, plainFields } from "./selection.ts";

/** How a field gives many rows. Paths start at the field's own value. */
export type Listing = {
  row: GraphQLNamedType;
  rowsAt: string[];
  itemAt?: string;
  /** What is selected beside the rows, for paging. */
  beside: string[];
  paging: Paging;
};

const PAGE_SIZE = 100;

const named = <T extends { name: string }>(items: readonly T[], pattern: RegExp): T | undefined =>
  items.find(({ name }) => pattern.test(snakeCase(name)));

export const sizeArgument = (field: Field) => named(field.args, /^(first|limit|take|per_page|page_size)$/);

/** A list, a Relay connection, or an envelope round one list. `at` leads to the field's value in the reply. */
export function listingOf(field: Field, at: string[]): Listing | undefined {
  const type = getNamedType(field.type);
  if (isList(field.type)) return { row: type, rowsAt: [], beside: [], paging: pagingOf(field, {}) };
  if (!isCompositeType(type)) return undefined;

  const inner = plainFields(type);
  const lists = inner.filter((member) => isList(member.type) && !isLeaf(member));
  const edges = named(lists, /^edges$/);
  const node = edges && named(plainFields(compositeOf(edges)), /^node$/);
  const only = lists.length === 1 && /^(items|results|data|records|rows|entries)$/.test(lists[0]?.name ?? "");
  const rows = named(lists, /^nodes$/) ?? (node && edges) ?? (only && !named(inner, /^id$/) ? lists[0] : undefined);
  if (!rows) return undefined;

  const info = named(inner, /^(page_info|info|meta|pagination)$/);
  const infoFields = info && !isLeafType(getNamedType(info.type)) ? plainFields(compositeOf(info)) : [];
  const beside: string[] = [];
  const find = (pattern: RegExp): string[] | undefined => {
    const own = named(inner.filter(isLeaf), pattern);
    const nested = named(infoFields.filter(isLeaf), pattern);
    const way = own ? [own.name] : info && nested && [info.name, nested.name];
    if (way) beside.push(way.length === 1 ? `${way[0]}` : `${way[0]} { ${way[1]} }`);
    return way && [...at, ...way];
  };
  const paging = pagingOf(field, {
    cursor: find(/^(end_cursor|next_cursor|next_token|next_page_token|cursor)$/),
    more: find(/^(has_next_page|has_more|has_next)$/),
    total: find(/^(total_count|total)$/),
  });
  const viaEdges = rows === edges && node;
  return {
    row: getNamedType((viaEdges || rows).type),
    rowsAt: [rows.name],
    itemAt: viaEdges ? "node" : undefined,
    beside,
    paging,
  };
}

function pagingOf(field: Field, { cursor, more, total }: Partial<Record<string, string[]>>): Paging {
  const sizeParam = sizeArgument(field)?.name;
  const common = { size: sizeParam ? { param: sizeParam, value: PAGE_SIZE } : undefined, more, total };
  const after = named(field.args, /^(after|cursor|next_token|page_token)$/);
  if (after && cursor) return { type: "cursor", param: after.name, at: cursor, ...common };
  const offset = named(field.args, /^(offset|skip|start)$/);
  if (offset && getNamedType(offset.type).name === "Int") return { type: "offset", param: offset.name, ...common };
  const page = named(field.args, /^page$/);
  if (page && getNamedType(page.type).name === "Int") return { type: "page", param: page.name, ...common };
  return { type: "none" };
}
