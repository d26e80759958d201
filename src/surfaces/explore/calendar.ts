import type { Filter, Grain } from "../../contract/explore.ts";
import { quoteName } from "../../contract/sql-text.ts";
import type { Field } from "./profile/profile.ts";
import { secondsOf } from "./profile/units.ts";

const DAY_MS = 86_400_000;
const DAYS_IN: Record<Grain, number> = { day: 1, week: 7, month: 30.44, quarter: 91.3, year: 365.25 };
const RELATIVE =
  /^(?:today|(\d{1,4}) (day|week|month|quarter|year)s? ago|start of (this|last|next) (week|month|quarter|year))$/;

/** SQL for a time column's day, as `YYYY-MM-DD`. A datetime's day is the one written in it. */
export function dayOf(field: Field): string {
  const column = quoteName(field.name);
  switch (field.clock) {
    case "epoch":
      return `date(${secondsOf(field)}, 'unixepoch')`;
    case "year":
      return `(${column} || '-01-01')`;
    case "month":
      return `(nullif(${column}, '') || '-01')`;
    case "datetime":
      return `substr(${column}, 1, 10)`;
    default:
      return column;
  }
}

/** SQL for the first day of the period that holds `day`. Weeks start on Monday. */
export function startOf(grain: Grain, day: string): string {
  if (grain === "day") return day;
  if (grain === "week") return `date(${day}, '-6 days', 'weekday 1')`;
  if (grain === "quarter") return `date(${day}, 'start of month', -((substr(${day}, 6, 2) - 1) % 3) || ' months')`;
  // Cutting text costs far less than date(), and this runs for every row.
  return grain === "month" ? `(substr(${day}, 1, 7) || '-01')` : `(substr(${day}, 1, 4) || '-01-01')`;
}

/** SQL for the day that lies `n` periods from `day`. */
export function shifted(day: string, n: number, grain: Grain): string {
  const [size, unit] = grain === "week" ? [7, "day"] : grain === "quarter" ? [3, "month"] : [1, grain];
  return `date(${day}, '${n < 0 ? "" : "+"}${n * size} ${unit}s'${unit === "day" ? "" : ", 'floor'"})`;
}

/** SQL for a day such as "30 days ago" or "start of last month". It moves with the clock, also in a saved app. */
export function relativeDay(value: Filter["value"]): string | undefined {
  const [found, n, unit, which, period] = RELATIVE.exec(String(value)) ?? [];
  if (!found) return undefined;
  if (unit) return shifted(":today", -Number(n), unit as Grain);
  if (!period) return ":today";
  const start = startOf(period as Grain, ":today");
  return which === "this" ? start : shifted(start, which === "last" ? -1 : 1, period as Grain);
}

/** `YYYY-MM-DD`. A month or day past the end runs on into the next. */
export const isoDay = (year: number, month: number, day: number): string =>
  new Date(Date.UTC(year, month - 1, day)).toISOString().slice(0, 10);

export const isDay = (text: string): boolean =>
  /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;

export function grainsOf({ clock }: Field): Grain[] {
  if (clock === "year") return ["year"];
  return clock === "month" ? ["month", "quarter", "year"] : ["day", "week", "month", "quarter", "year"];
}

/** About how many periods of a time column pass the filters. */
export function periodCount(field: Field, filters: Filter[], grain: Grain): number {
  if (!field.days) return 0;
  let [first, last] = [Date.parse(field.days.first), Date.parse(field.days.last)];
  const own = filters.filter(({ column, value }) => column === field.name && value !== "");
  for (const { op, value } of own) {
    const [relative, n = 1, unit, , period] = RELATIVE.exec(String(value)) ?? [];
    const daysAgo = Number(n) * DAYS_IN[(unit ?? period ?? "day") as Grain];
    const at = relative ? Date.now() - daysAgo * DAY_MS : Date.parse(String(value));
    if (op === ">" || op === ">=" || op === "=") first = Math.max(first, at);
    if (!relative && (op === "<" || op === "<=" || op === "=")) last = Math.min(last, at);
  }
  const years = own.filter(({ op }) => op === "year").length || Number.POSITIVE_INFINITY;
  return Math.min(Math.max(0, last - first) / DAY_MS, years * DAYS_IN.year) / DAYS_IN[grain] + 1;
}

/** The finest grain that still gives a readable chart. */
export function fittingGrain(field: Field, filters: Filter[]): Grain {
  const most: Record<Grain, number> = { day: 62, week: 27, month: 49, quarter: 29, year: 0 };
  return grainsOf(field).find((grain) => periodCount(field, filters, grain) <= most[grain]) ?? "year";
}
