import type { Grain, Outline } from "../../../contract/explore.ts";
import { dayOf, shifted, startOf } from "../calendar.ts";
import { MOST_PERIODS } from "../check-outline.ts";
import { capital, spoken } from "../names.ts";
import type { Field } from "../profile/profile.ts";
import { extentOf, type Grouping, groupingOf, groupsQuery, perKey, valueOrZero } from "./breakdown.ts";
import { number, type Totals } from "./parts.ts";
import { type Code, call, code, type Result, text } from "./program.ts";
import { cellOf, direction, type Figure, type Scope } from "./scope.ts";

export type Timing = { field: Field; grain: Grain };

/** SQL for the label of the period that starts on the day `start`. It sorts as the periods do. */
function periodLabel(grain: Grain, start: string): string {
  if (grain === "quarter") return `substr(${start}, 1, 4) || ' Q' || ((substr(${start}, 6, 2) + 2) / 3)`;
  return grain === "year" || grain === "month" ? `substr(${start}, 1, ${grain === "year" ? 4 : 7})` : start;
}

const periodKey = ({ field, grain }: Timing): string => startOf(grain, dayOf(field));

/** Every period is a group, with or without rows, so the quietest month can be one in which nothing happened. */
export const periodsOf = (timing: Timing): Grouping => ({
  name: timing.grain,
  label: periodLabel(timing.grain, "grp"),
  select: (scope, figure) =>
    `WITH RECURSIVE ${calendar(scope, timing)}, found AS (${perKey(scope, figure, periodKey(timing))}) ` +
    `SELECT start AS grp, ${valueOrZero(figure)} AS value, coalesce(n, 0) AS n FROM periods LEFT JOIN found ON grp = start`,
});

const periodTitle = ({ field, grain }: Timing): string =>
  field.clock === "year" ? capital(spoken(field.name)) : `${capital(spoken(field.name))}, by ${grain}`;

/**
 * The CTE `periods`: every period that the table covers and the filters on its time column allow. So a period with
 * no rows is on the chart, and one that the table knows nothing of is not shown as a zero.
 */
function calendar(scope: Scope, { field, grain }: Timing): string {
  const own = scope.filters.filter(({ column, value }) => column === field.name && value !== "");
  const years = own.filter(({ op }) => op === "year").map(({ value }) => Number(value));
  const days = own.filter(({ op }) => op === "=").map((filter) => scope.day(filter));
  const bounds = (strict: string, step: number) =>
    own
      .filter(({ op }) => op[0] === strict)
      .map((filter) =>
        filter.op === strict
          ? shifted(scope.day(filter), step, field.clock === "year" ? "year" : "day")
          : scope.day(filter),
      );
  const tightest = (fn: string, all: string[]) => (all.length > 1 ? `${fn}(${all.join(", ")})` : all[0]);
  const { program } = scope;

  const from = ["first_day", ...bounds(">", 1)];
  const to = ["last_day", ...bounds("<", -1)];
  const allowed = [...years.map((year) => `${year}-01-01`).map((day) => program.param(day)), ...days];
  if (allowed.length > 0) {
    from.push(tightest("min", allowed) ?? "");
    to.push(tightest("max", [...years.map((year) => program.param(`${year}-12-31`)), ...days]) ?? "");
  }
  // Between the years or days that were asked for lie periods that were not.
  const wanted = [
    ...years.map(
      (year) =>
        `${program.param(String(year))} IN (substr(start, 1, 4), substr(date(${shifted("start", 1, grain)}, '-1 day'), 1, 4))`,
    ),
    ...days.map((day) => `start = ${startOf(grain, day)}`),
  ];
  return (
    `span AS MATERIALIZED (SELECT ${tightest("max", from)} AS earliest, ${tightest("min", to)} AS latest ` +
    `FROM (SELECT min(${dayOf(field)}) AS first_day, max(${dayOf(field)}) AS last_day FROM ${scope.table})), ` +
    `steps(start) AS (SELECT ${startOf(grain, "earliest")} FROM span WHERE earliest <= latest ` +
    `UNION ALL SELECT ${shifted("start", 1, grain)} FROM steps, span WHERE ${shifted("start", 1, grain)} <= latest), ` +
    `periods AS (SELECT start FROM steps${wanted.length > 1 ? ` WHERE ${wanted.join(" OR ")}` : ""})`
  );
}

/** The figure for each period, in order. Each row also names the top period. */
export function trendQuery(scope: Scope, figure: Figure, timing: Timing): Result {
  const { label, select } = periodsOf(timing);
  return scope.program.query(
    "trend",
    `SELECT ${label} AS label, value, n, first_value(${label}) OVER best AS top_label, ` +
      `first_value(value) OVER best AS top_value, first_value(tied) OVER best AS top_tied ` +
      `FROM (SELECT *, count(*) OVER (PARTITION BY value) AS tied FROM (${select(scope, figure)})) ` +
      `WINDOW best AS (ORDER BY value ${direction(figure)} NULLS LAST, grp) ORDER BY grp`,
    MOST_PERIODS,
  );
}

/** Bars while there are few periods of something that adds up, and otherwise a line. */
export function trendChart(trend: Result, figure: Figure, timing: Timing, periods: number): Code {
  const series = [call("Series", figure.label, trend.column("value"), figure.format)];
  const [chart, variant] = figure.zeroWhenEmpty && periods <= 40 ? ["BarChart", "grouped"] : ["LineChart", "linear"];
  return call(chart, trend.column("label"), series, variant, periodTitle(timing), figure.axis);
}

/** The days that the rows span, which tells whether the first and last periods are whole, and the rows left off. */
export function trendNote(totals: Totals, { field }: Timing): Code {
  const day = dayOf(field);
  const end = (fn: string) => {
    const value = totals.of(
      `${fn}_day`,
      field.clock === "year" || field.clock === "month"
        ? `substr(${fn}(${day}), 1, ${field.clock === "year" ? 4 : 7})`
        : `${fn}(${day})`,
    );
    return field.clock === "year" ? value : call("@Date", value);
  };
  const undated = totals.of("undated", `count(*) - count(${day})`);
  const leftOff = text(". Not shown: ", number(undated), ` where ${spoken(field.name)} is blank`);
  return text(end("min"), " to ", end("max"), code`(${undated} > 0 ? ${leftOff} : "")`);
}

/** One line for each of the ranked groups. */
export function groupLines(
  scope: Scope,
  figure: Figure,
  field: Field,
  timing: Timing,
  rank: NonNullable<Outline["rank"]>,
): { chart: Code; extent: Code } {
  const grouping = groupingOf(field);
  const groups = groupsQuery(scope, figure, grouping, rank);
  const order = `value ${direction(figure, rank.order)} NULLS LAST, grp NULLS LAST`;
  const lines = scope.program.query(
    "lines",
    `WITH RECURSIVE ${calendar(scope, timing)}, ` +
      `kept AS (SELECT grp FROM (${grouping.select(scope, figure)}) ORDER BY ${order} LIMIT ${rank.n}), ` +
      `found AS (SELECT ${cellOf(field)} AS part, ${periodKey(timing)} AS period, ${figure.sql} AS value, count(*) AS n ` +
      `${scope.from()} GROUP BY 1, 2) ` +
      `SELECT ${grouping.label} AS line, ${periodLabel(timing.grain, "start")} AS label, ${valueOrZero(figure)} AS value ` +
      "FROM periods CROSS JOIN kept LEFT JOIN found ON period = start AND part IS grp ORDER BY start",
    MOST_PERIODS,
  );
  const pointsOf = (label: Code) => call("@Filter", lines.rows, "line", "==", label);
  const series = call(
    "@Each",
    groups.rows,
    "g",
    call("Series", code`g.label`, code`${pointsOf(code`g.label`)}.value`, figure.format),
  );
  const labels = code`${pointsOf(groups.first("label"))}.label`;
  const chart = call("LineChart", labels, series, "linear", periodTitle(timing), figure.axis);
  return { chart, extent: extentOf(groups, grouping, rank) };
}
