import { isDeepStrictEqual } from "node:util";
import { isRow } from "../../contract/is-row.ts";
import { ok } from "../../contract/outcome.ts";
import type { Args } from "../../contract/read.ts";
import type { PagedTable, RemoteTable } from "../remote/kind.ts";
import type { ApiOperation } from "./connector.ts";
import type { Detail } from "./http/detail.ts";
import { parseExactly } from "./http/json.ts";
import { STATE } from "./press/openapi/widening.ts";

/** Adds to a table what a sync must know, or do, to get all the rows of its list. */
export function wholeList(table: RemoteTable, { parameters, paging, incremental, reply }: ApiOperation): RemoteTable {
  if (table.feed !== "pages") return table;
  const given = parameters.filter(({ name }) => Object.hasOwn(table.args, name));
  const warnings = given
    .filter(
      ({ name, schema }) =>
        STATE.test(name) && isDeepStrictEqual(schema.default, table.args[name]) && !schema.enum && !schema.items?.enum,
    )
    .map(({ name, schema }) => ({
      code: "default_filter",
      message: `${table.name} has only the rows whose ${name} is ${schema.default}, the source's default. Name the other values in the profile: tables.${table.name}.args.`,
    }));
  const field = incremental?.type === "since" && reply.columns.length === 0 ? incremental.field : undefined;
  const known = { ...table, warnings, stamp: typeof field === "string" && /^\w+$/.test(field) ? field : undefined };

  const several = given.filter(
    ({ name, schema }) => schema.type && schema.type !== "array" && Array.isArray(table.args[name]),
  );
  if (several.length === 0) return { ...known, steady: paging?.type === "cursor" || paging?.type === "last_id" };
  const turns = several.reduce<Args[]>(
    (all, { name }) =>
      all.flatMap((args) => (table.args[name] as unknown[]).map((value) => ({ ...args, [name]: value }))),
    [{}],
  );
  // A token for changes holds for one value only.
  return { ...known, incremental: incremental?.type === "since", walk: inTurns(table.walk, turns) };
}

/** `watermark` is that of the first turn, which began earliest. `whole` is a walk that had to drop `since`. */
type Place = { turn: number; resume?: string; watermark?: string; whole?: boolean };

/** One walk made of one for each set of arguments, so that a row which goes from open to closed stays one row. */
function inTurns(walk: PagedTable["walk"], turns: Args[]): PagedTable["walk"] {
  return async function* (request, signal) {
    const saved = request.resume === undefined ? undefined : parseExactly(request.resume);
    let place: Place = isRow(saved) && "turn" in saved ? (saved as Place) : { turn: 0, whole: saved !== undefined };
    let restarted = saved !== undefined && place !== saved;

    while (place.turn < turns.length) {
      const { turn, resume, whole } = place;
      const args = { ...request.args, ...turns[turn] };
      for await (const page of walk({ args, resume, since: whole ? undefined : request.since }, signal)) {
        if (!page.ok) return yield page;
        const { rows, removed, resume: next, watermark } = page.value;
        if (page.value.restarted) {
          [place, restarted] = [{ turn: 0, whole: true }, true];
          if (turn > 0) break;
        }
        place = {
          ...place,
          turn: next === undefined ? turn + 1 : turn,
          resume: next,
          watermark: place.watermark ?? watermark,
        };
        const end = place.turn < turns.length ? { resume: JSON.stringify(place) } : { watermark: place.watermark };
        yield ok({ rows, removed, restarted, ...end });
        restarted = false;
      }
      if (place.turn === turn) return;
    }
  };
}

const MERE_ID = /^value$|(^|_)(id|url|uri|href|self)$|[a-z](Id|ID|Url)$/;

/** Asks only about rows that are mere ids. The operation is a guess, so a row that it does not find is kept. */
export const whenThin = (detail: Detail | undefined): Detail | undefined =>
  detail &&
  (async (row, args, options) => {
    const id = row.id ?? row.value;
    if (id === undefined || !Object.keys(row).every((field) => MERE_ID.test(field))) return ok(row);
    const full = await detail({ ...row, id }, args, options);
    return full.ok ? ok(full.value ?? row) : full;
  });
