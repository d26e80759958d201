import { isRow } from "../../../contract/is-row.ts";
import type { Row } from "../../../contract/read.ts";
import type { Named } from "./paging-words.ts";
import { isEntity } from "./refusal.ts";

// Names are compared in lower case, without their punctuation.
export const plain = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, "");

/** Objects that say something about the reply, and hold no rows. */
const ASIDE = /^(meta|metadata|responsemetadata|paging|pagination|pageinfo|pages?|links|cursors?|resultinfo|info)$/;
const NEXT =
  /^(odata)?(next(page)?(url|uri|link|href|cursor|token|marker|offset|key)?|nextrecordsurl|continuation(token)?|endcursor)$/;
const MORE = /^(has(more|next)(pages?|results|items)?|more|more(results|available)|istruncated)$/;
const TOTAL = /^(total(count|results|items|entries|records|elements|size|hits|rows)?|odatacount)$/;
const PAGES = /^(totalpages|pages|pagecount|numpages)$/;
const PAGING =
  /^(cursor|offset|startat|perpage|pagesize|maxresults|totalpages|islast|resultsizeestimate|nextsynctoken)$/;
const ABOUT =
  /^(ok|success|kind|etag|object|url|href|self|count|size|limit|start|skip|prev(ious)?|errors?|warnings?|took|requestid|apiversion|included|extensions|odatacontext|typename)$/;

/** Names that envelopes give their lists. An entity may well have `items` or `values` of its own, but hardly `results`. */
const SURE_LIST = /^(data|results?|records|rows|hits|features|docs|nodes|edges|embedded|response)$/;
const LIKELY_LIST = /^(items|values?|entries|content|list|objects|elements|resources|collection)$/;
const DEPTH = 3;

const isPagingName = (name: string): boolean => [NEXT, MORE, TOTAL, PAGING].some((it) => it.test(plain(name)));
const isMetaName = (name: string): boolean => isPagingName(name) || ASIDE.test(plain(name)) || ABOUT.test(plain(name));

/** The fields that are neither about the reply nor about how the request went. */
export const contentNames = (object: Row): string[] =>
  Object.keys(object).filter((name) => !isMetaName(name) && !/^(status|code|message|msg)$/.test(name));

export type Remark = Named & { path: string[]; value: unknown };

/** The fields that may speak of paging: the reply's own, those beside the list, and those in `meta` and its like. */
export function remarks(body: unknown, listAt: string[], above: string[] = []): Remark[] {
  if (!isRow(body) || above.length > DEPTH) return [];
  const fields = Object.entries(body).map(([name, value]): Remark => {
    const path = [...above, name];
    return { path, word: plain(name), inFull: plain(path.join("")), value };
  });
  const inner = Object.keys(body).filter((name) => name === listAt[0] || ASIDE.test(plain(name)));
  return [...fields, ...inner.flatMap((name) => remarks(body[name], listAt.slice(1), [...above, name]))];
}

/** A cursor in base 64 may start with a slash too, but has no query. */
export const isAddress = (word: string, value: unknown): value is string =>
  typeof value === "string" && (/^https?:\/\/|^[/\w.-]*\?/.test(value) || /(url|uri|link)$/.test(word));

/** Whether the reply counts its rows, and the count is 0. */
export const countsNone = (body: unknown, listAt: string[]): boolean =>
  remarks(body, listAt).some(
    ({ word, value }) => (TOTAL.test(word) || /^(result)?(count|size)(estimate)?$/.test(word)) && countOf(value) === 0,
  );

export type Offers = { url?: string; cursor?: boolean; more?: boolean; total?: number; pages?: number };

export const countOf = (value: unknown): number | undefined =>
  (typeof value === "number" || typeof value === "string") && /^\d{1,15}$/.test(String(value))
    ? Number(value)
    : undefined;

/** What a reply says about further pages, in the words that APIs commonly use. */
export function offersIn(body: unknown, listAt: string[]): Offers {
  const offers: Offers = {};
  for (const { word, value } of remarks(body, listAt)) {
    if (typeof value === "boolean") {
      if (MORE.test(word) || (word === "truncated" && value)) offers.more ??= value;
      else if (word === "islast") offers.more ??= !value;
    } else if (TOTAL.test(word)) offers.total ??= countOf(value);
    else if (PAGES.test(word)) offers.pages ??= countOf(value);
    else if (/^links?$/.test(word) && Array.isArray(value)) {
      const link = value.find((it) => isRow(it) && (it.rel ?? it.relation) === "next");
      const url = link?.href ?? link?.url;
      if (typeof url === "string") offers.url ??= url;
    } else if (NEXT.test(word) && value) {
      const next = isRow(value) ? (value.href ?? value.url ?? value.uri ?? value.link) : value;
      if (isAddress(word, next)) offers.url ??= next;
      else offers.cursor = true;
    }
  }
  return offers;
}

/** A bare `total` is as likely to be an order's. */
const speaksOfPaging = (object: Row): boolean =>
  Object.keys(object).some(
    (name) => (name !== "total" && isPagingName(name)) || /^pag(ing|ination|einfo)$/.test(plain(name)),
  );

/** Whether this is plainly the wrapping of a list, although the list itself is left out. */
export function isBareEnvelope(object: Row): boolean {
  const names = Object.keys(object);
  const onlyAgrees = names.length > 0 && names.every((name) => name === "ok" || name === "success");
  return !isEntity(object) && !onlyAgrees && (speaksOfPaging(object) || names.every(isMetaName));
}

/** What is known of the rows. `noun` is the path's word for them. `listed`: a list is expected. */
export type Clues = { fits(item: unknown): boolean; noun: string; listed: boolean };

/** The path to the list that an envelope wraps. An entity's own arrays are never that. */
export function findList(object: Row, clues: Clues, depth = 0): string[] | undefined {
  if (isEntity(object) || depth >= DEPTH) return undefined;
  const names = contentNames(object);
  const lists = names.filter((name) => Array.isArray(object[name]));
  const itemOf = (name: string): unknown => (object[name] as unknown[])[0];
  const isNamed = (name: string): boolean => plain(name) === plain(clues.noun) || SURE_LIST.test(plain(name));
  const wraps = names.length === 1 || speaksOfPaging(object);
  const found =
    lists.find((name) => clues.fits(itemOf(name))) ??
    lists.find(isNamed) ??
    lists.find((name) => LIKELY_LIST.test(plain(name)) && (wraps || clues.listed || names.length === lists.length)) ??
    (wraps && lists.length === 1 ? lists[0] : undefined);
  if (found !== undefined) return [found];

  for (const name of names) {
    const inner = object[name];
    const path = isRow(inner) && (wraps || isNamed(name)) ? findList(inner, clues, depth + 1) : undefined;
    if (path) return [name, ...path];
  }
  return undefined;
}

/** The entity inside `{"data": {…}}` or `{"ok": true, "user": {…}}`, or else the object itself. */
export function unwrapped(object: Row): Row {
  const [name, ...others] = contentNames(object);
  const inner = name === undefined || others.length > 0 ? undefined : object[name];
  return isRow(inner) && (isEntity(inner) || SURE_LIST.test(plain(name ?? ""))) ? inner : object;
}
