import { createHash } from "node:crypto";
import type { FieldChange } from "../../contract/approval.ts";
import { isRow } from "../../contract/is-row.ts";
import type { Row } from "../../contract/read.ts";
import type { Write } from "../../sources/write.ts";

/** Undefined when two values cannot be compared. */
type Verdict = boolean | undefined;

const MOMENT = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/;

const isEmpty = (value: unknown): boolean =>
  value === null || value === "" || (typeof value === "object" && Object.keys(value).length === 0);
export const own = (row: Row | null | undefined, field: string): unknown =>
  row && Object.hasOwn(row, field) ? row[field] : undefined;

const sorted = (_: string, value: unknown): unknown =>
  isRow(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** Alike for values that differ only in the order of their keys. */
export const digestOf = (...values: unknown[]): string =>
  createHash("sha256").update(JSON.stringify(values, sorted)).digest("hex").slice(0, 32);

/** Equal as JSON, since one of the two has usually been stored. */
export const same = (a: unknown, b: unknown): boolean => JSON.stringify(a, sorted) === JSON.stringify(b, sorted);

/** Whether a source holds the value that was sent. Undefined when it holds it in another form, as labels for their ids. */
export function holds(sent: unknown, held: unknown): Verdict {
  if (held === undefined) return undefined;
  if (sent === null || held === null) return isEmpty(sent) && isEmpty(held);
  if (isEmpty(sent) && isEmpty(held)) return true;
  if (Array.isArray(sent) && Array.isArray(held)) return sent.length === held.length && holdsItems(sent, held);
  if (isRow(sent) && isRow(held))
    return together(Object.entries(sent).map(([field, value]) => holds(value, own(held, field))));
  return typeof sent === "object" || typeof held === "object" ? undefined : sameScalar(sent, held);
}

const together = (verdicts: Verdict[]): Verdict =>
  verdicts.includes(false) ? false : verdicts.includes(true) || undefined;

/** In any order, each held item standing for one that was sent. */
function holdsItems(sent: unknown[], held: unknown[]): Verdict {
  const left = [...held];
  return together(
    sent.map((item) => {
      const at = left.findIndex((other) => holds(item, other));
      if (at < 0) return left.some((other) => holds(item, other) === undefined) ? undefined : false;
      left.splice(at, 1);
      return true;
    }),
  );
}

function sameScalar(sent: unknown, held: unknown): boolean {
  const [a, b] = [String(sent), String(held)];
  if (a === b) return true;
  if (MOMENT.test(a) && MOMENT.test(b)) return momentOf(a) === momentOf(b);
  // Two whole numbers beyond 2^53 can differ and yet be one float.
  if ([a, b].some((text) => /^-?\d{17,}$/.test(text))) return false;
  // "007" and "7" are different texts, but a number or a truth value may come back in either spelling.
  const bothText = typeof sent === "string" && typeof held === "string";
  return !bothText && a.trim() !== "" && b.trim() !== "" && Number(sent) === Number(held);
}

/** A time that names no zone is taken as UTC on both sides. */
const momentOf = (text: string): number =>
  Date.parse(text.length > 10 && !/Z|[+-]\d\d:?\d\d$/.test(text) ? `${text}Z` : text);

/** The fields of an `other` write are its own, even where its target has some of the same names. */
export const changesOf = ({ intent, values }: Write, before: Row | null | undefined): FieldChange[] =>
  Object.entries(values).map(([field, after]) => ({
    field,
    before: intent === "other" ? undefined : own(before, field),
    after,
  }));

function identity(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(identity);
  return isRow(value) && value.id !== undefined ? value.id : value;
}

/**
 * The fields in which two reads of a write's target differ. A thing that an API's row only refers to, such as an
 * issue's milestone, is the same while its id is. What a database's row holds, or the write would replace, counts whole.
 */
export function driftBetween(
  write: Pick<Write, "payload" | "values">,
  before: Row | null,
  now: Row | null,
): FieldChange[] {
  const isWhole = (field: string): boolean => write.payload.type === "sql" || Object.hasOwn(write.values, field);
  return Object.keys({ ...before, ...now })
    .map((field) => ({ field, before: own(before, field) ?? null, after: own(now, field) ?? null }))
    .filter(({ field, before, after }) =>
      isWhole(field) ? !same(before, after) : !same(identity(before), identity(after)),
    );
}
