import { hash } from "node:crypto";
import { fail, type Outcome, ok } from "../../../contract/outcome.ts";
import type { Problem } from "../../../contract/problem.ts";
import type { Args, Row } from "../../../contract/read.ts";
import { counted } from "../../../mirror/incoming.ts";
import type { ApiOperation } from "../connector.ts";
import { argumentAt, withArguments } from "./arguments.ts";
import type { ReadOptions } from "./client.ts";
import type { Wanted } from "./extract.ts";
import { type Api, type Fetched, fetchPage } from "./fetch-page.ts";
import { isNothing, own } from "./json.ts";
import { type Place, signalsOf, type Way, wayOn } from "./next-page.ts";
import { repeats } from "./repeats.ts";

/** All that the next request needs. It is plain JSON. */
export type Position = Place & {
  /** Rows before this page. Unknown when a caller chose where to start. */
  seen?: number;
  foundAt?: string[];
  /** Digests of the page before and of its first row. */
  last?: [page: string, firstRow: string];
  /** The page before had no number, so page 1 may be the same one again. */
  probing?: boolean;
};

/** Without `next` or `stuck`, it is the last page. `stuck` says why the rows that remain cannot be had. */
export type Step = Fetched & { total?: number; next?: Position; sure?: boolean; stuck?: Problem };

export type Pager = { start: Position; step(from: Position, options: ReadOptions): Promise<Outcome<Step>> };

const MOST_EMPTY_PAGES = 100;

/** Reads an operation page by page. `most` is the largest page that is of use: without it, the server picks the size. */
export function openPager(api: Api, operation: ApiOperation, given: Args, wanted: Wanted, most?: number): Pager {
  const { paging } = operation;
  const size = paging?.type === "none" ? undefined : paging?.size;
  const param = paging && "param" in paging ? paging.param : undefined;
  const sized = size && most !== undefined && isNothing(argumentAt(operation, given, size.param));
  const args = sized ? withArguments(operation, given, { [size.param]: Math.min(size.value, most) }) : given;
  const chosen = param === undefined ? undefined : (argumentAt(operation, given, param) ?? undefined);
  const start: Position = chosen === undefined ? { value: firstValue(operation), seen: 0 } : { value: chosen };
  const isRepeat = repeats();
  let emptyPages = 0;

  async function step(from: Position, options: ReadOptions): Promise<Outcome<Step>> {
    const placed = param === undefined || from.value === undefined ? {} : { [param]: from.value };
    const ask = { args: withArguments(operation, args, placed), url: from.url, wanted, foundAt: from.foundAt };
    const fetched = await fetchPage(api, operation, ask, options);
    if (!fetched.ok) return fetched;
    const page = fetched.value;
    if (!page.at && from === start) return ok(page);

    const digest = (rows: Row[]): string => digestOf(identities(rows, operation.reply.key));
    const last: Position["last"] = [digest(page.rows), digest(page.rows.slice(0, 1))];
    const again = page.rows.length > 0 && (last[0] === from.last?.[0] || isRepeat(last[0]));
    const rows = again ? [] : page.rows;
    // Rows may have arrived since, so page 1 can be the unnumbered page without being equal to it.
    const overlaps = from.probing && page.rows.some((row) => digest([row]) === from.last?.[1]);
    const seen = from.seen === undefined ? undefined : from.seen + (overlaps ? 0 : rows.length);

    const signals = signalsOf(paging, page);
    const { total } = signals;
    emptyPages = rows.length > 0 ? 0 : emptyPages + 1;

    let way = wayOn(paging, page, signals, from, seen);
    if (again && !from.probing) {
      const hasAll = seen !== undefined && seen === total && !signals.more;
      way = hasAll ? { to: "end" } : nowhere("it gave the same page again");
    } else if (way.to === "next" && isRepeat(digestOf(way.place))) way = nowhere("it points back to an earlier page");
    else if (way.to === "next" && emptyPages > MOST_EMPTY_PAGES) way = nowhere("it gives only empty pages");

    const done = { ...page, rows, total: total !== undefined && total >= (seen ?? 0) ? total : undefined };
    if (way.to === "end") return ok(done);
    if (way.to === "nowhere") return ok({ ...done, stuck: stuck(api, operation, way.because, seen) });
    const { url, value } = way.place;
    const probing = paging?.type === "page" && paging.first === undefined && value === 1;
    const place = { ...way.place, url: url && api.server?.client.withoutSecrets(new URL(url)).href };
    const next = { ...place, seen, last, probing, foundAt: page.at };
    return ok({ ...done, next, sure: way.sure });
  }
  return { start, step };
}

const nowhere = (because: string): Way => ({ to: "nowhere", because });
const digestOf = (value: unknown): string => hash("sha1", JSON.stringify(value), "base64url");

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
  if (paging.type === "page" && paging.first !== undefined) return paging.first;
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
