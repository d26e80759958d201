import type { Paging, Path } from "../../../../contract/profile.ts";
import { CURSOR, cursorAmong, isCursorHeader, LAST_ID } from "../../http/paging-words.ts";
import type { Answer, Signal } from "./reply.ts";
import type { Input } from "./request.ts";
import { is, remembered } from "./shapes.ts";
import { bare, byName } from "./words.ts";

const SIZE =
  /^(perpage|page(size|limit|len|length)|limit|max(results?|items|records|count|pagesize|entries|rows)|(items|results|records|hits)perpage|top|take|first|size|count|rows|max|num|length)$/;
const NEXT_URL = /next(page|records|results)?(link|url|uri|href)$|(links?|paging|pagination|pages|urls)next(page)?$/;
const OFFSET =
  /^((page|start|result)?offset|skip(records|count)?|pagestart|start(at|index|row|position|record)|firstresult)$/;
const PAGE = /^(page(number|num|no|nr|index)?|currentpage|pg?)$/;
const MORE =
  /(^|[a-z])(hasmore|hasnext)(pages?|results|items)?$|^(more|moreresults|istruncated|moreitemsincollection)$/;
const TOTAL = /^(odatacount|total(count|results|records|items|size|entries|elements|hits|rows)?|numfound)$/;

const USUAL_SIZE = 100;
const LARGEST_SIZE = 1_000;

/** Whether an argument with this bare name looks as if it chooses a page. */
export const choosesPage = byName((word) => [CURSOR, LAST_ID, OFFSET, PAGE].some((name) => name.test(word)));
export const setsPageSize = (word: string): boolean => SIZE.test(word);

/**
 * How to walk a list, or nothing when the description does not say. `cursors` are the places where the API's other
 * lists give the next value of each cursor argument, for a list whose own schema leaves that out.
 */
export function pagingOf(
  method: string,
  controls: Input[],
  answer: Answer,
  signals: Signal[],
  cursors: ReadonlyMap<string, Path>,
): Paging | undefined {
  const control = (name: RegExp): Input | undefined => controls.find(({ word }) => name.test(word));
  // As in `searchCriteria[currentPage]`.
  const nested = (pattern: RegExp): Input | undefined =>
    control(pattern) ?? controls.find(({ name }) => pattern.test(tailOf(name)));
  const signal = (name: RegExp): Signal | undefined => signals.find(({ inFull }) => name.test(inFull));
  const texts = signals.filter(({ shape }) => shape.types.length === 0 || is(shape, "string"));
  const next = texts.find(({ word }) => /^next(page)?$/.test(word));
  const nextIsUrl =
    next && (/^ur[il]/.test(next.shape.format ?? "") || /\b(ur[il]|link)\b/i.test(next.shape.description));

  const sizer =
    controls.find(({ word }) => /page|limit|max./.test(word) && SIZE.test(word)) ??
    control(SIZE) ??
    nested(/^(pagesize|perpage|limit)$/);
  const size = sizer && !is(sizer.shape, "boolean") ? { param: sizer.name, value: sizeOf(sizer) } : undefined;
  const total = signals.find(
    ({ word, shape }) =>
      !/\b(this|current) page\b/i.test(shape.description) &&
      (TOTAL.test(word) || (word === "count" && next?.path === "next")) &&
      (is(shape, "integer") || is(shape, "number")),
  );
  const more = signals.find(({ word, shape }) => MORE.test(word) && is(shape, "boolean"));
  const base = { ...(size && { size }), ...(more && { more: more.path }), ...(total && { total: total.path }) };

  const position = nested(OFFSET) ?? (size && controls.find(isBareOffset));
  const page = nested(PAGE);
  const cursor =
    controls.find(({ word, shape }) => CURSOR.test(word) && !isTime(shape.format) && !is(shape, "boolean")) ??
    [position, page].find(isToken);
  if (cursor) {
    const isLink = (it: Signal): boolean =>
      it === next && !!(nextIsUrl || (signal(NEXT_URL) && it.word !== cursor.word));
    const at = cursorAmong(signals, cursor.word, (it) => texts.includes(it) && !isLink(it));
    if (at) return { type: "cursor", param: cursor.name, at: at.path, ...base };
    const header = answer.headers.find((name) => isCursorHeader(bare(name), cursor.word));
    if (header) return { type: "cursor", param: cursor.name, header, ...base };
  }

  const url =
    texts.find(({ inFull }) => NEXT_URL.test(inFull)) ?? (nextIsUrl || !(position ?? page) ? next : undefined);
  if (url && method === "GET") return { type: "next_url", at: url.path, ...base };
  if (answer.headers.some((name) => bare(name) === "link") || /link header/i.test(cursor?.description ?? "")) {
    return { type: "link", ...base };
  }
  if (position && position !== cursor) {
    return { type: "offset", param: position.name, ...(position.shape.minimum === 1 && { first: 1 }), ...base };
  }
  if (page && page !== cursor) return { type: "page", param: page.name, ...firstPage(page), ...base };

  const after = control(LAST_ID) ?? controls.find(isAfterId);
  const [field] = answer.reply.key ?? [];
  if (after && field) return { type: "last_id", param: after.name, field, ...base };
  if (!cursor || (cursor.word === "after" && !/cursor|pag/i.test(cursor.description))) return undefined;
  const at = cursors.get(cursor.name);
  return { type: "cursor", param: cursor.name, ...(at && { at }), ...base };
}

const tailOf = byName((name) => bare(/[.[]([^.[]+)$/.exec(name)?.[1] ?? ""));
const isTime = (format = ""): boolean => /date|time/.test(format);
const isAfterId = ({ word, description }: Input): boolean =>
  /^(after|since)$/.test(word) && /\bID\b/i.test(description);

const isBareOffset = ({ word, shape, description }: Input): boolean =>
  /^(start|from)$/.test(word) &&
  (is(shape, "integer") || /offset|index/i.test(description)) &&
  !/date|time|epoch|year|\bID\b/i.test(description);

/** Some APIs call an opaque token `offset` or `page`. */
const isToken = (input: Input | undefined): boolean =>
  input !== undefined && is(input.shape, "string") && /\b(token|cursor|opaque)\b/i.test(input.description);

const SAYS_MOST =
  /(?:\bmax(?:imum)?\b(?: allowed)?(?: (?:value|page size|limit))?(?: for this field)?(?: is| of|:| =)?|between \d+ and|from \d+ to|(?:larger|greater|more) than|up to|at most|cannot exceed)\s*`?(\d[\d,]*)/i;

const sizeOf = remembered(({ shape, description }: Input): number => {
  const offered = shape.enum?.map(Number).filter(Number.isInteger) ?? [];
  if (offered.some((size) => size > 0)) return Math.max(...offered);
  const said = Number(SAYS_MOST.exec(description)?.[1]?.replaceAll(",", ""));
  const most = [shape.maximum, said].find((size) => size !== undefined && size >= 1);
  return Math.floor(Math.min(most ?? Math.max(Number(shape.default) || 0, USUAL_SIZE), LARGEST_SIZE));
});

function firstPage({ shape, description }: Input): { first?: number } {
  const said = /\b(0|1|zero|one)[- ](?:based|indexed)|\bstart(?:s|ing) (?:at|from|with) (0|1|zero|one)\b/i.exec(
    description,
  );
  // A default of 0 may only mean "not given", so page 0 is left for the walk to find out.
  const isOne = said ? /1|one/i.test(said[0]) : shape.minimum !== 0 && Number(shape.default ?? shape.minimum) === 1;
  return isOne ? { first: 1 } : said ? { first: 0 } : {};
}
