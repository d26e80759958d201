import { isRow } from "../../../contract/is-row.ts";
import { type Failure, fail, type Outcome, ok } from "../../../contract/outcome.ts";
import type { Row } from "../../../contract/read.ts";
import { stepsOf, valueAt } from "../../remote/path.ts";
import type { ApiOperation } from "../connector.ts";
import { type Clues, contentNames, countsNone, findList, isBareEnvelope, unwrapped } from "./envelope.ts";
import { isNothing, own } from "./json.ts";
import { isEntity } from "./refusal.ts";

/** `at` is where the list was. It is missing when the reply was one thing. `absent`: there was no list, nor a count of 0. */
export type Extracted = { rows: Row[]; at?: string[]; absent?: boolean };

/** `list` for a table's walk and `one` for a row's detail. With `either`, the description or else the reply decides. */
export type Wanted = "list" | "one" | "either";

export type Extraction = { slug: string; operation: ApiOperation; wanted: Wanted; foundAt?: string[] };

/** The rows of a decoded reply. It follows the description where that holds, and never mistakes a stranger for no rows. */
export function extractRows(extraction: Extraction, status: number, body: unknown): Outcome<Extracted> {
  const { operation, wanted, foundAt } = extraction;
  const { shape, rowsAt, itemAt } = operation.reply;
  const steps = foundAt ?? [...stepsOf(rowsAt ?? [])];
  const listed = wanted !== "one" && (!!foundAt || shape === "list" || (wanted === "list" && shape !== "object"));
  const list = (at: string[]): Outcome<Extracted> => {
    const items = valueAt(body, at) as unknown[] | null | undefined;
    if (!items) return ok({ rows: [], at, absent: !countsNone(body, at) });
    const inner = itemAt ? items.map((item) => itemIn(item, itemAt)) : items;
    return ok({ rows: inner.filter((item) => !isNothing(item)).map(rowOf), at });
  };

  if (body === undefined) return listed && status !== 204 ? stranger(extraction, body) : ok({ rows: [] });
  const found = valueAt(body, steps);
  if (Array.isArray(found) || (listed && found === null)) return list(steps);
  if (Array.isArray(body)) return list([]);
  if (found === null) return ok({ rows: [] });
  if (!isRow(body)) return listed ? stranger(extraction, body) : ok({ rows: [rowOf(body)] });

  const clues = cluesOf(operation, listed);
  if (!listed && found !== undefined && (!isRow(found) || (shape === "object" && !clues.misfits(found)))) {
    return ok({ rows: [rowOf(found)] });
  }
  const at = wanted === "one" ? undefined : findList(body, clues);
  // Beside a list that was left out may stand another, as a calendar's reminders do beside its events.
  const omitted = listed && found === undefined && steps.length > 0 && isOmitted(body, steps);
  const isOther = at && omitted && contentNames(body).length > 1 && !clues.fits(valueAt(body, [...at, "0"]));
  if (at && !isOther) return list(at);
  if (omitted) return list(steps);
  if (operation.graphql && found === undefined) return nothingThere(extraction, body, steps);

  const one = isRow(found) && steps.length > 0 ? found : unwrapped(body);
  if (!listed) return ok({ rows: Object.keys(one).length > 0 ? [one] : [] });
  if (steps.length === 0 && shape !== "list" && isBareEnvelope(body))
    return ok({ rows: [], absent: !countsNone(body, []) });
  // Some lists give the thing itself when there is only one.
  return clues.fits(one) || (isEntity(one) && !clues.misfits(one)) ? ok({ rows: [one] }) : stranger(extraction, body);
}

const rowOf = (value: unknown): Row => (isRow(value) ? value : { value });

function itemIn(item: unknown, itemAt: NonNullable<ApiOperation["reply"]["itemAt"]>): unknown {
  const inner = valueAt(item, itemAt);
  return inner === undefined ? item : inner;
}

function cluesOf(
  { reply: { columns, key = [] }, path }: ApiOperation,
  listed: boolean,
): Clues & { misfits(item: Row): boolean } {
  const declared = (item: Row): number => columns.filter(({ name }) => Object.hasOwn(item, name)).length;
  return {
    listed,
    noun: /([^/]*?)(\.\w+)?\/?(\?.*)?$/.exec(path)?.[1] ?? "",
    fits: (item) =>
      isRow(item) &&
      key.every((name) => !isNothing(own(item, name))) &&
      declared(item) * 2 > Math.min(columns.length, Object.keys(item).length),
    misfits: (item) => columns.length > 0 && declared(item) === 0,
  };
}

/** Whether the path ends early in an envelope that simply has no list. */
function isOmitted(body: Row, steps: string[]): boolean {
  const holder = valueAt(body, steps.slice(0, -1));
  if (isRow(holder)) return isBareEnvelope(holder);
  // HAL leaves out `_embedded` along with its list.
  return holder === undefined && steps.length === 2 && Object.keys(body).length > 0 && isBareEnvelope(body);
}

/** GraphQL answers null for a thing that does not exist, and so for everything under it. */
function nothingThere(extraction: Extraction, body: Row, steps: string[]): Failure {
  const missing = steps.find((_, at) => at > 0 && valueAt(body, steps.slice(0, at + 1)) === null);
  if (missing === undefined) return stranger(extraction, body);
  const hint = "Check the names and ids in the arguments, and that this account may see it.";
  return fail("not_found", `${extraction.slug} has no such ${missing}.`, hint);
}

function stranger({ slug, operation: { name } }: Extraction, body: unknown): Failure {
  const fields = isRow(body) ? Object.keys(body).slice(0, 8).join(", ") || "no fields" : undefined;
  const got = fields ? `an object with ${fields}` : body === undefined ? "nothing" : "a bare value";
  const hint = `If the rows are in there, say where: operations.${name}.rowsAt in the profile (snappy-os profile ${slug}).`;
  return fail("source_error", `${slug} answered ${name} with ${got}, where rows were expected.`, hint);
}
