import type { Paging } from "../../../contract/profile.ts";
import type { Row } from "../../../contract/read.ts";
import { counted } from "../../../mirror/incoming.ts";
import { valueAt } from "../../remote/path.ts";
import { countOf, type Offers, offersIn, plain } from "./envelope.ts";
import { isNothing } from "./json.ts";
import { NEXT_CURSOR } from "./paging-words.ts";

export type Received = { rows: Row[]; at?: string[]; body: unknown; status: number; headers: Headers; url: URL };

/** A page is asked for by its address, or by a value for the plan's argument. The first has neither. */
export type Place = { url?: string; value?: unknown; linked?: boolean };

export type Way =
  | { to: "end" }
  /** `sure` when the reply says that there is more. Otherwise only asking will tell. */
  | { to: "next"; place: Place; sure: boolean }
  | { to: "nowhere"; because: string };

const END: Way = { to: "end" };

/** By relation, the addresses in a Link header. */
export function linksIn(headers: Headers): Map<string, string> {
  const links = (headers.get("link") ?? "").matchAll(/<([^>]*)>((?:[^<"]|"[^"]*")*)/g);
  return new Map(
    [...links].flatMap(([, url = "", rest = ""]) => {
      const [, quoted, bare] = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s,;]+))/i.exec(rest) ?? [];
      // Sentry always links to a next page, and says beside it whether that has rows.
      const relations = /results="false"/.test(rest) ? "last" : (quoted ?? bare ?? "").toLowerCase();
      return relations.split(/\s+/).map((relation): [string, string] => [relation, url]);
    }),
  );
}

/** What the reply says of further pages. The plan's own paths come before the common words. */
export function signalsOf(
  paging: Paging | undefined,
  { body, at, status, headers }: Received,
): Offers & { inBody: boolean } {
  const plan = paging?.type === "none" ? undefined : paging;
  const offers = at ? offersIn(body, at) : {};
  const more = plan?.more === undefined ? undefined : valueAt(body, plan.more);
  const stated = plan?.total === undefined ? undefined : countOf(valueAt(body, plan.total));
  const range = /^(?!bytes).*\/(\d+)$/.exec(headers.get("content-range") ?? "")?.[1];
  const inHeader = countOf(headers.get("x-total-count") ?? range);
  const total = stated ?? inHeader;
  if (status === 206 && !paging && total === undefined) offers.more ??= true;
  for (const [name, value] of headers) offers.cursor ||= value !== "" && NEXT_CURSOR.test(plain(name));
  return {
    ...offers,
    more: isNothing(more) ? offers.more : Boolean(more) && more !== "false",
    // Where there are no pages, a field named `total` is more likely a sum.
    total: total ?? (paging?.type === "none" ? undefined : offers.total),
    inBody: inHeader === undefined,
  };
}

/**
 * Where a walk goes after this page. It ends on a signal, a total or an empty page, and never on a short page. `seen`
 * counts the rows so far, this page's too. It is unknown when a caller chose where to start.
 */
export function wayOn(
  paging: Paging | undefined,
  page: Received,
  signals: ReturnType<typeof signalsOf>,
  from: Place,
  seen: number | undefined,
): Way {
  const { more, total, pages = 0 } = signals;
  const links = linksIn(page.headers);
  const byUrl = (address: string, linked?: boolean): Way =>
    URL.canParse(address, page.url.href)
      ? { to: "next", place: { url: new URL(address, page.url).href, linked }, sure: true }
      : { to: "nowhere", because: "the address of its next page is not a URL" };
  const byValue = (value: unknown, sure: boolean): Way => ({ to: "next", place: { value }, sure });
  const ended = (): Way => {
    if (more) return { to: "nowhere", because: "it says that there is more, but not how to get it" };
    // A walk that did turn pages may miss its total because rows came and went. That is for its consumer to judge.
    if (seen !== page.rows.length) return END;
    const byPages = total === undefined && pages > 1 && seen > 0 && paging?.type !== "none";
    if (!byPages && seen >= (total ?? 0)) return END;
    const count = byPages ? counted(pages, "page") : counted(total ?? 0, "row");
    return { to: "nowhere", because: `it counts ${count}, and offers no way to the rest` };
  };

  const link = links.get("next");
  if (link !== undefined) return byUrl(link, true);
  if (paging?.type === "none" || more === false || from.linked) return ended();

  const named = paging?.type === "next_url" ? valueAt(page.body, paging.at) : undefined;
  if (typeof named === "string" && named !== "") return byUrl(named);
  const cursor = paging?.type === "cursor" && !from.url ? cursorIn(paging, page) : undefined;
  if (!isNothing(cursor) && cursor !== "" && cursor !== false && cursor !== 0) {
    // A feed marks its end by giving back the cursor that it was asked for, with no rows.
    return cursor === from.value && page.rows.length === 0 ? ended() : byValue(cursor, true);
  }
  if (!paging || from.url || paging.type === "link" || paging.type === "next_url" || paging.type === "cursor") {
    if (signals.url) return byUrl(signals.url);
    const unfollowed = signals.cursor && page.rows.length > 0;
    return unfollowed ? { to: "nowhere", because: "it gives a cursor, and no argument is known to take it" } : ended();
  }

  const last = page.rows.at(-1);
  // A field named `total` may count this page alone.
  const doubtful = signals.inBody && total === page.rows.length && pages !== 1;
  const reached = total !== undefined && seen === total && !more && !doubtful;
  if (!last || reached || (!more && (links.has("prev") || links.has("last")))) return ended();
  const sure = more ?? (seen !== undefined && total !== undefined && seen < total);
  if (paging.type === "offset") return byValue(Number(from.value ?? 0) + page.rows.length, sure);
  if (paging.type === "page") return byValue(Number(from.value ?? 0) + 1, sure);
  const id = valueAt(last, paging.field);
  return isNothing(id) ? { to: "nowhere", because: "its last row has no id to continue from" } : byValue(id, sure);
}

function cursorIn({ at, header }: Extract<Paging, { type: "cursor" }>, { body, headers }: Received): unknown {
  const inBody = at === undefined ? undefined : valueAt(body, at);
  return inBody ?? (header ? headers.get(header) : undefined);
}
