import type { Incremental } from "../../../../contract/profile.ts";
import type { Resource } from "../../connector.ts";
import { epochOf, scalarsOf } from "./columns.ts";
import type { Signal } from "./reply.ts";
import type { Input } from "./request.ts";
import { is, isScalar, type Shape } from "./shapes.ts";

const CHANGED =
  "(date|time)?(last)?(updated?|modified|modification|changed|edited)(at|on|date|time|datetime|timestamp|ts|utc)?";
const LATER = "(since|after|min|gte?|ge|from|start)";
const UPDATED_FIELD = new RegExp(`^${CHANGED}$`);
const UPDATED_SINCE = new RegExp(`^(filter)?(${CHANGED}${LATER}(date|time)?|${LATER}${CHANGED})$`);
const SAYS_CHANGED = /\b(updated|modified|changed|edited)\b[^.]{0,30}\b(after|since)\b/i;

/** How to ask for only what changed. A filter on when rows were created would miss edits, so it does not count. */
export function incrementalOf(controls: Input[], row: Shape, signals: Signal[]): Incremental | undefined {
  const token = controls.find(({ word }) => /^(sync|delta)token$/.test(word));
  const next = token && signals.find(({ word }) => word === `next${token.word}` || word === token.word);
  if (token && next) return { type: "token", param: token.name, at: next.path };

  const candidates = controls.filter(({ word, shape, description }) => {
    if (!isScalar(shape) || is(shape, "boolean") || shape.enum) return false;
    if (UPDATED_SINCE.test(word) || (word === "since" && shape.format === "date-time" && !description)) return true;
    // A bare `updated` that can also mean "before" takes an operator, without which it means "on that day".
    const mayBe = /^(since|after)$/.test(word) || (UPDATED_FIELD.test(word) && !/\bbefore\b/i.test(description));
    return mayBe && SAYS_CHANGED.test(description);
  });
  // A bound that includes its own moment cannot miss a row that changed in the same second.
  const since =
    candidates.find(({ word }) => /gt?e$/.test(word)) ??
    candidates.find(({ word }) => word !== "since") ??
    candidates[0];
  if (!since) return undefined;
  // Where nothing is said of it or of the rows, a sync uses it only once the rows have shown this field.
  const hoped = since.word === "since" && !since.description && row.fields().size === 0 ? "updated_at" : undefined;
  const field = [...scalarsOf(row.fields())].find(([word]) => UPDATED_FIELD.test(word))?.[1] ?? hoped;
  // A shared `since` says "updated" even of rows that never are, where it goes by a date that their author chose.
  if (!field && row.fields().size > 0 && !UPDATED_SINCE.test(since.word)) return undefined;
  return { type: "since", param: since.name, format: formatOf(since), ...(field && { field }) };
}

function formatOf({ shape, description }: Input): Extract<Incremental, { type: "since" }>["format"] {
  if (shape.format === "date-time") return "datetime";
  if (shape.format === "date" || /yyyy-mm-dd(?!['T ]{1,3}hh)/i.test(description)) return "date";
  const epoch = epochOf({ format: shape.format, description });
  if (!is(shape, "integer") && !is(shape, "number")) return epoch ?? "datetime";
  return epoch ?? (/milli/i.test(description) ? "epoch_ms" : "epoch_seconds");
}

/** How a feed of changes marks a deleted row: with a flag, or with a status that is said to mean that. */
export function deletedMark(row: Shape): Resource["deleted"] {
  const scalars = scalarsOf(row.fields());
  const flag = scalars.get("deleted") ?? scalars.get("isdeleted") ?? scalars.get("removed");
  if (flag) return { field: flag, value: true };
  const field = scalars.get("status") ?? scalars.get("state") ?? "";
  const status = row.fields().get(field);
  const value = status?.enum?.includes("deleted")
    ? "deleted"
    : /"(\w+)"[^"\n.]*\bdeleted\b/.exec(status?.description ?? "")?.[1];
  return value ? { field, value } : undefined;
}
