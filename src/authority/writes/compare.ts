import { isDeepStrictEqual } from "node:util";
import type { FieldChange } from "../../contract/approval.ts";
import type { Row } from "../../contract/read.ts";
import type { Write } from "../../sources/write.ts";

const isRow = (value: unknown): value is Row => typeof value === "object" && value !== null && !Array.isArray(value);
const own = (row: Row | null | undefined, field: string): unknown =>
  row && Object.hasOwn(row, field) ? row[field] : undefined;
const MOMENT = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/;

/** A time that names no zone is taken as UTC on both sides. */
const momentOf = (text: string): number =>
  Date.parse(text.length > 10 && !/Z|[+-]\d\d:?\d\d$/.test(text) ? `${text}Z` : text);

function sameScalar(sent: unknown, held: unknown): boolean {
  const [a, b] = [String(sent ?? ""), String(held ?? "")];
  if (a === b) return true;
  if (MOMENT.test(a) && MOMENT.test(b)) return momentOf(a) === momentOf(b);
  // "007" and "7" are different texts, but a number or a truth value may come back in either spelling.
  const eitherIsTyped = [sent, held].some((value) => typeof value === "number" || typeof value === "boolean");
  return eitherIsTyped && a !== "" && b !== "" && Number(sent) === Number(held);
}

/** Whether a source holds the value that was sent. Undefined when it holds it in another form, as labels for their ids. */
export function holds(sent: unknown, held: unknown): boolean | undefined {
  if (held === undefined) return undefined;
  const all = (verdicts: (boolean | undefined)[]) =>
    verdicts.includes(false) ? false : verdicts.includes(true) || undefined;
  if (Array.isArray(sent) && Array.isArray(held)) {
    if (sent.length !== held.length) return false;
    const inAnyOrder = sent.map(
      (item) => held.some((other) => holds(item, other)) || all(held.map((other) => holds(item, other))),
    );
    return sent.length === 0 || all(inAnyOrder);
  }
  if (isRow(sent) && isRow(held))
    return all(Object.entries(sent).map(([field, value]) => holds(value, own(held, field))));
  if (sent === null || held === null)
    return [sent, held].every(
      (value) =>
        value === null ||
        (Object.keys(Object(value)).length === 0 && typeof value !== "number" && typeof value !== "boolean"),
    );
  return typeof sent === "object" || typeof held === "object" ? undefined : sameScalar(sent, held);
}

/** The fields of an `other` write are its own, even where its target has some of the same names. */
export const changesOf = ({ intent, values }: Write, before: Row | null | undefined): FieldChange[] =>
  Object.entries(values).map(([field, after]) => ({
    field,
    before: intent === "other" ? undefined : own(before, field),
    after,
  }));

/** Another thing that a row only refers to, such as an issue's milestone, is the same while its id is. */
function identity(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(identity);
  return isRow(value) && value.id !== undefined ? value.id : value;
}

/** The fields in which two reads of one target differ. */
export function driftBetween(before: Row | null, now: Row | null): FieldChange[] {
  return Object.keys({ ...before, ...now })
    .map((field) => ({ field, before: own(before, field) ?? null, after: own(now, field) ?? null }))
    .filter(({ before, after }) => !isDeepStrictEqual(identity(before), identity(after)));
}
