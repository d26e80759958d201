import { hash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { fail, type Outcome, ok } from "../../../contract/outcome.ts";
import type { Problem } from "../../../contract/problem.ts";
import type { Paging } from "../../../contract/profile.ts";
import type { Args, Row } from "../../../contract/read.ts";
import { counted } from "../../../mirror/incoming.ts";
import type { ApiOperation, Parameter } from "../connector.ts";
import { argumentAt, withArguments } from "./arguments.ts";
import type { ReadOptions } from "./client.ts";
import { plain, remarks } from "./envelope.ts";
import type { Wanted } from "./extract.ts";
import { type Api, type Fetched, fetchPage } from "./fetch-page.ts";
import { isNothing, own } from "./json.ts";
import { learnPaging, unplannedSize } from "./learn-paging.ts";
import { type Place, signalsOf, type Way, wayOn } from "./next-page.ts";
import type { Refusal } from "./refusal.ts";
import { repeats } from "./repeats.ts";

/** All that the next request needs. It is plain JSON. */
export type Position = Place & {
  /** Rows before this page. Unknown when a caller chose where to start. */
  seen?: number;
  /** The pages with rows before this one, and the length of the longest. */
  turned?: number;
  longest?: number;
  foundAt?: string[];
  /** The plan that the first page showed. */
  learnt?: Paging;
  /** The page size to ask for. */
  size?: number;
  /** Digests of the page before and of its first row. */
  last?: [page: string, firstRow: string];
  /** The page before had no number, so page 1 may be the same one again. */
  probing?: boolean;
  /** What the page before showed of this one: that it has rows, or has none by the count, or likely none. */
  expect?: "rows" | "none" | "likely_none";
};

/** Without `next` or `stuck`, it is the last page. `stuck` says why the rows that remain cannot be had. */
export type Step = Fetched & { total?: number; next?: Position; sure?: boolean; stuck?: Problem };

export type Pager = { start: Position; step(from: Position, options: ReadOptions): Promise<Outcome<Step>> };

const MOST_EMPTY_PAGES = 100;
const MODEST_SIZE = 10;
/** Servers cut a page to these without saying so. */
const USUAL_CAPS = [20, 25, 30, 50, 100, 200, 250, 500];

/** Reads an operation page by page. `most` is the largest page that is of use: without it, the server picks the size. */
export function openPager(api: Api, operation: ApiOperation, given: Args, wanted: Wanted, most?: number): Pager {
  const planned = operation.paging;
  const lists = wanted === "list" || operation.reply.shape !== "object";
  const size = planned ? ("size" in planned ? planned.size : undefined) : lists ? unplannedSize(operation) : undefined;
  const givenSize = size && argumentAt(operation, given, size.param);
  const declared = (name: string | undefined): Parameter | undefined =>
    operation.parameters.find((it) => it.name === name);
  const param = paramOf(planned);
  const chosen = param === undefined ? undefined : (argumentAt(operation, given, param) ?? undefined);
  const start: Position = {
    ...(chosen === undefined ? { value: firstValue(operation), seen: 0 } : { value: chosen }),
    size: size && most !== undefined && isNothing(givenSize) ? Math.min(size.value, most) : undefined,
  };
  const isRepeat = repeats();
  let emptyPages = 0;
  let before: Fetched | undefined;

  function get(at: Position, options: ReadOptions): Promise<Outcome<Fetched>> {
    const placing = paramOf(at.learnt ?? planned);
    const args = withArguments(operation, given, {
      ...(size && at.size !== undefined && { [size.param]: at.size }),
      ...(placing !== undefined && at.value !== undefined && { [placing]: at.value }),
    });
    return fetchPage(api, operation, { args, url: at.url, wanted, foundAt: at.foundAt }, options);
  }

  async function step(from: Position, options: ReadOptions): Promise<Outcome<Step>> {
    const fetched = await get(from, options);
    if (fetched.ok) return turn(from, fetched.value, options);
    if (from !== start) return pastTheEnd(from, fetched, options);
    const smaller = smallerThan(from, fetched);
    if (!smaller) return fetched;
    const retried = await get(smaller, options);
    return retried.ok ? turn(smaller, retried.value, options) : retried;
  }

  /** The size was a guess, so a refusal earns one more try: at the limit that it names, or else at the server's own. */
  function smallerThan(from: Position, { status = 500, problem }: Refusal): Position | undefined {
    const { size: asked } = from;
    if (!size || asked === undefined) return undefined;
    const words = problem.message.replace(/^.*?(: |$)/, "");
    const isNamed = plain(words).includes(plain(size.param)) && /^(source_error|bad_arguments)$/.test(problem.code);
    if (![400, 413, 422].includes(status) && !(status < 300 && isNamed)) return undefined;
    const named = Math.max(...(words.match(/\d+/g) ?? []).map(Number).filter((it) => it > 1 && it < asked));
    const { required, fallback } = declared(size.param) ?? {};
    return { ...from, size: named > 0 ? named : required || fallback !== undefined ? MODEST_SIZE : undefined };
  }

  /** Some APIs refuse the page after their last. After a full page, that is believed only if the next is missing too. */
  async function pastTheEnd(from: Position, refusal: Refusal, options: ReadOptions): Promise<Outcome<Step>> {
    const isMissing = ({ status }: Refusal): boolean => status === 404 || status === 416;
    const isPast = isMissing(refusal) || (from.expect === "none" && refusal.problem.code === "bad_arguments");
    if (!before || !isPast || from.expect === "rows") return refusal;
    if (!from.expect) {
      const stride = planned?.type === "page" ? 1 : planned?.type === "offset" ? from.longest : undefined;
      const beyond = stride ? await get({ ...from, value: Number(from.value) + stride }, options) : undefined;
      if (!beyond || beyond.ok || !isMissing(beyond)) return refusal;
    }
    return ok({ ...before, rows: [], absent: !from.expect });
  }

  /** A page with the keys of the one before holds other rows if it differs from that, and not from itself. */
  async function hasOtherRows(from: Position, { rows }: Fetched, options: ReadOptions): Promise<boolean> {
    if (!before || from.probing || isDeepStrictEqual(rows, before.rows)) return false;
    const twice = await get(from, options);
    return twice.ok && isDeepStrictEqual(rows, twice.value.rows);
  }

  async function turn(from: Position, page: Fetched, options: ReadOptions): Promise<Outcome<Step>> {
    const isFirst = !from.last;
    if (!page.at && isFirst) return ok(page);
    const learnt = isFirst ? learnPaging(operation, page) : from.learnt;
    const paging = learnt ?? planned;
    const signals = signalsOf(paging, page);
    const { total, more, pages } = signals;
    const { length } = page.rows;

    const digest = (rows: Row[]): string => digestOf(identities(rows, operation.reply.key));
    const last: Position["last"] = [digest(page.rows), digest(page.rows.slice(0, 1))];
    const again =
      length > 0 && (last[0] === from.last?.[0] ? !(await hasOtherRows(from, page, options)) : isRepeat(last[0]));
    before = page;
    let rows = again ? [] : page.rows;
    // That the unnumbered page is page 1 does not show that there is no page 0.
    const isUnnumbered = paging?.type === "page" && from.value === undefined;
    if (from.probing ? again : isFirst && isUnnumbered && length === 0 && declared(param)?.schema.default === 1) {
      const zero = await get({ ...from, value: 0 }, options);
      const known = new Set(page.rows.map((row) => digest([row])));
      if (zero.ok && !zero.value.rows.some((row) => known.has(digest([row])))) rows = zero.value.rows;
    }
    // Rows may have arrived since, so page 1 can be the unnumbered page without being equal to it.
    const overlaps = from.probing && !again && page.rows.some((row) => digest([row]) === from.last?.[1]);
    const added = overlaps ? 0 : rows.length;
    const seen = from.seen === undefined ? undefined : from.seen + added;
    emptyPages = rows.length > 0 ? 0 : emptyPages + 1;

    const origin = paging?.type === "offset" && from.value === undefined && countsFromOne(declared(param), page);
    let way = wayOn(paging, page, signals, origin ? { value: 1 } : from, seen);
    if (again && !from.probing) {
      // Some servers give their last page for any page past it. A short one is known to be the last.
      const wasLast = from.expect === "none" || length < (from.longest ?? 0);
      const hasAll = (seen !== undefined && seen === total) || (paging?.type === "page" && wasLast);
      way = hasAll && !more ? { to: "end" } : nowhere("it gave the same page again");
    } else if (way.to === "next" && isRepeat(digestOf(way.place))) way = nowhere("it points back to an earlier page");
    else if (way.to === "next" && emptyPages > MOST_EMPTY_PAGES) way = nowhere("it gives only empty pages");
    else if (way.to === "end" && isFirst && size && isBlind(paging) && more === undefined && total !== length) {
      const limits = [from.size, wanted === "list" ? givenSize : undefined, declared(size.param)?.schema.default];
      if (length > 0 && [...limits.map(Number), ...USUAL_CAPS].includes(length))
        way = nowhere("its one page is full, and may not be all");
    }

    // A total that is no more than the first page may count that page alone.
    const counts = total !== undefined && total >= (seen ?? 0) && !(way.to === "next" && total === length);
    const absent = page.absent && (!from.expect || from.expect === "rows");
    const done = { ...page, rows, absent, total: counts ? total : undefined };
    if (way.to === "end") return ok(done);
    if (way.to === "nowhere") return ok({ ...done, stuck: stuck(api, operation, way.because, seen) });

    const { url, value } = way.place;
    const turned = (from.turned ?? 0) + Math.sign(added);
    const longest = Math.max(from.longest ?? 0, length);
    const sure = way.sure || (pages !== undefined && seen !== undefined && turned < pages);
    const isCounted = turned === pages || (seen !== undefined && seen === total);
    const next: Position = {
      ...way.place,
      url: url && api.server?.client.withoutSecrets(new URL(url)).href,
      seen,
      turned,
      longest,
      last,
      learnt,
      size: from.size,
      foundAt: page.at,
      probing: paging?.type === "page" && paging.first === undefined && value === 1,
      expect: sure ? "rows" : isCounted ? "none" : length < longest ? "likely_none" : undefined,
    };
    return ok({ ...done, next, sure });
  }
  return { start, step };
}

const nowhere = (because: string): Way => ({ to: "nowhere", because });
const digestOf = (value: unknown): string => hash("sha1", JSON.stringify(value), "base64url");
const paramOf = (paging: Paging | undefined) => (paging && "param" in paging ? paging.param : undefined);

/** Nothing is known of how a reply would offer its next page, so its silence says little. */
const isBlind = (paging: Paging | undefined): boolean =>
  !paging || (paging.type === "cursor" && paging.at === undefined && !paging.header);

/** Whether the first row is at offset 1, by the description or by the first page's echo of its offset. */
function countsFromOne(offset: Parameter | undefined, { body, at = [] }: Fetched): boolean {
  const echo = remarks(body, at).find(({ word }) => word === plain(offset?.name ?? ""));
  return Number(echo?.value ?? offset?.schema.default) === 1;
}

/** A page that repeats has the same keys, even when a price or a clock in its rows has moved on. */
function identities(rows: Row[], key: string[] = ["id"]): unknown[] {
  return rows.map((row) => {
    const values = key.map((name) => own(row, name));
    return values.length > 0 && !values.includes(undefined) ? values : row;
  });
}

/** The first request names no page, unless the plan says which or the API insists on one. */
function firstValue({ paging, parameters, body }: ApiOperation): number | undefined {
  if (paging?.type !== "page" && paging?.type !== "offset") return undefined;
  if (paging.first !== undefined) return paging.first;
  const parameter = parameters.find(({ name }) => name === paging.param);
  const inBody = body?.schema.required?.some((name) => `body.${name}` === paging.param);
  if (!parameter?.required && parameter?.in !== "path" && !inBody) return undefined;
  return Number(parameter?.schema.default ?? 0);
}

function stuck({ host: { slug } }: Api, { name }: ApiOperation, because: string, seen: number | undefined): Problem {
  const after = seen === undefined ? "" : ` after ${counted(seen, "row")}`;
  const hint = `Say how it pages, as operations.${name}.paging in the profile (snappy-os profile ${slug}), or narrow the list.`;
  return fail("partial", `${slug}_${name} stopped${after}: ${because}.`, hint).problem;
}
