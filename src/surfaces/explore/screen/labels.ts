import type { Filter, Measure, Outline } from "../../../contract/explore.ts";
import { createFormats } from "../../../lang/formats.ts";
import { capital, nameWords, spoken } from "../names.ts";
import type { Field, Profile } from "../profile/profile.ts";
import { isNumeric } from "../profile/roles.ts";
import { unitOf } from "../profile/units.ts";

const formats = createFormats({ locale: "en-US" });

const SIGNS = { "=": "is", "!=": "is not", ">": "over", ">=": "at least", "<": "under", "<=": "at most" };
const TIMES = { "=": "is", "!=": "is not", ">": "after", ">=": "from", "<": "before", "<=": "up to" };

/** The plural of a label, where a rule can be trusted to make it. */
export function plural(label: string): string {
  const [, head = label.replace(/ (name|id)$/i, ""), rest = ""] = /^(.+?)( of .+)$/.exec(label) ?? [];
  if (!/[a-z]{2}$/.test(head) || /(ed|\b(at|by|to|in|from))$/.test(head)) return `${label} values`;
  if (/(ss|us|x|ch|sh)$/.test(head)) return `${head}es${rest}`;
  return head.endsWith("s") ? head + rest : `${head.replace(/([^aeiou])y$/, "$1ie")}s${rest}`;
}

export function measureLabel(fn: Measure["fn"], field: Field | undefined, rows: string): string {
  if (fn === "count" || !field) return rows;
  const name = field.label;
  if (fn === "distinct") return `different ${plural(name)}`;
  if (fn === "sum")
    return nameWords(field.name).includes("total") ? name.replace(/^(.+) total$/, "total $1") : `total ${name}`;
  if (fn === "avg") return `average ${name}`;
  return `${field.clock ? (fn === "max" ? "latest" : "earliest") : fn === "max" ? "highest" : "lowest"} ${name}`;
}

/** The filters in words, with those on one column and comparison together: "state is TX or CA". */
export function filtersLabel(filters: Filter[], profile: Profile): string {
  const said: string[] = [];
  for (const [i, { column, op, value }] of filters.entries()) {
    const field = profile.fields.find(({ name }) => name === column) as Field;
    const previous = filters[i - 1]?.column === column ? filters[i - 1] : undefined;
    const text = valueLabel(value, field, op);
    const verb = op === "year" ? "in" : op === "contains" ? op : (field.clock ? TIMES : SIGNS)[op];
    if (!previous) said.push(`${field.label} ${/^(is|contains)/.test(verb) ? verb : `is ${verb}`} ${text}`);
    else said.push(`${said.pop()} ${previous.op === op ? "or" : field.clock ? verb : `and ${verb}`} ${text}`);
  }
  return said.join(" and ");
}

function valueLabel(value: Filter["value"], field: Field, op: Filter["op"]): string {
  if (value === "") return "blank";
  if (op === "contains") return `“${value}”`;
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (field.clock) return typeof value === "string" ? formats.date(value) : String(value);
  const isRound = Number(Number(value).toFixed(2)) === value;
  return isNumeric(field) && field.role === "measure" && isRound ? formats.as(value, unitOf(field)) : String(value);
}

/** What the screen answers, without its filters. */
export function headline({ measure, groupBy, time, rank }: Outline, profile: Profile): string {
  const rows = spoken(profile.table.name);
  if (!measure) return capital(rows);
  const field = profile.fields.find(({ name }) => name === measure.column);
  const figure = measure.fn === "count" ? `number of ${rows}` : measureLabel(measure.fn, field, rows);
  const groups = profile.fields.find(({ name }) => name === groupBy)?.label;
  if (!rank) {
    const by = [groups, time?.grain].filter(Boolean).join(" and ");
    return capital(by ? `${measure.fn === "count" ? rows : figure} by ${by}` : figure);
  }
  const places = `${rank.order} ${rank.n}`;
  const ranked = groups ?? time?.grain;
  if (!ranked) return capital(`${places} ${rows} by ${field?.label}`);
  return capital(
    `${places} ${rank.n === 1 ? ranked : plural(ranked)} by ${figure}${groups && time ? `, by ${time.grain}` : ""}`,
  );
}
