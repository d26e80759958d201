import type { Outline } from "../../../contract/explore.ts";
import { capital } from "../names.ts";
import type { Field } from "../profile/profile.ts";
import { isNumeric } from "../profile/roles.ts";
import { isMinor } from "../profile/units.ts";
import { plural } from "./labels.ts";
import { card, figureColumn, number, section } from "./parts.ts";
import { type Code, call, code, type Result, resultOf, text } from "./program.ts";
import { cellOf, direction, type Figure, type Scope } from "./scope.ts";

/** What is grouped by. */
export type Grouping = {
  name: string;
  /** SQL for the label of the group in the column `grp`. */
  label: string;
  /** SQL for one row a group, with the columns `grp`, `value` and `n`. */
  select(scope: Scope, figure: Figure): string;
  /** The groups have an order of their own, as ratings do. */
  ordered?: boolean;
};
type Rank = NonNullable<Outline["rank"]>;

const BLANK = "(blank)";
const MOST_BARS = 25;
const BANDS = 16;

export const perKey = (scope: Scope, figure: Figure, key: string): string =>
  `SELECT ${key} AS grp, ${figure.sql} AS value, count(*) AS n ${scope.from()} GROUP BY 1`;

/** The figure of a group that was joined in, and may have no rows. */
export const valueOrZero = (figure: Figure): string => (figure.zeroWhenEmpty ? "iif(n IS NULL, 0, value)" : "value");

export function groupingOf(field: Field): Grouping {
  const label = field.type === "boolean" ? "CASE grp WHEN 1 THEN 'Yes' WHEN 0 THEN 'No' END" : "CAST(grp AS TEXT)";
  const ordered = isNumeric(field) && field.values.length <= MOST_BARS;
  return {
    name: field.label,
    select: (scope, figure) => perKey(scope, figure, cellOf(field)),
    label: `coalesce(${label}, '${BLANK}')`,
    ordered,
  };
}

/** Each group's figure, in order. `groups` and `share` are over all groups, whatever `rank` keeps. */
export function groupsQuery(scope: Scope, figure: Figure, grouping: Grouping, rank?: Rank): Result {
  const order = grouping.ordered && !rank ? "" : `value ${direction(figure, rank?.order)} NULLS LAST, `;
  const share = figure.adds ? ", 1.0 * value / sum(value) OVER () AS share" : "";
  return scope.program.query(
    rank ? "ranking" : "groups",
    `SELECT ${grouping.label} AS label, value, n${share}, count(*) OVER () AS groups, count(*) OVER (PARTITION BY value) AS tied ` +
      `FROM (${grouping.select(scope, figure)}) ` +
      `ORDER BY ${order}grp NULLS LAST${rank ? ` LIMIT ${rank.n}` : ""}`,
  );
}

/** "Top 10 of 57 states", or "All 7 states" when the ranking leaves none out. */
export function extentOf(groups: Result, grouping: Grouping, rank: Rank): Code {
  const count = groups.first("groups");
  const some = `${capital(rank.order)} ${rank.n} of `;
  return text(code`(${count} > ${rank.n} ? ${some} : "All ")`, number(count), ` ${plural(grouping.name)}`);
}

export function bars(groups: Result, figure: Figure, grouping: Grouping, upright = false): Code {
  const series = [call("Series", figure.label, groups.column("value"), figure.format)];
  const axes = [capital(grouping.name), figure.axis];
  return call(
    upright ? "BarChart" : "HorizontalBarChart",
    groups.column("label"),
    series,
    "grouped",
    ...(upright ? axes : axes.reverse()),
  );
}

export function groupsTable(scope: Scope, groups: Result, figure: Figure, grouping: Grouping): Code {
  return call("Table", [
    call("Col", capital(grouping.name), groups.column("label"), "string"),
    figureColumn(figure, groups.column("value")),
    figure.adds ? call("Col", "Share", groups.column("share"), "number", "percent") : undefined,
    figure.measure.fn === "count"
      ? undefined
      : call("Col", capital(scope.noun), groups.column("n"), "number", "number"),
  ]);
}

export const needsBands = (field: Field): boolean => field.role === "measure" && field.values.length > MOST_BARS;

/** A histogram. Its first and last bands are open, so an outlier neither stretches it nor drops out. */
export function histogram(scope: Scope, figure: Figure, field: Field): Code[] {
  const sorted = field.values
    .flatMap(({ value, count }) => Array<number>(count).fill(Number(value)))
    .sort((a, b) => a - b);
  const at = (share: number) => sorted[Math.floor(share * (sorted.length - 1))] ?? 0;
  const [low, high] = at(0.99) > at(0.01) ? [at(0.01), at(0.99)] : [at(0), at(1)];
  const rough = Math.max((high - low) / BANDS, field.type === "integer" && !isMinor(field) ? 1 : Number.MIN_VALUE);
  const power = Math.floor(Math.log10(rough));
  const width = [1, 2, 5, 10].map((step) => Number(`${step}e${power}`)).find((step) => step >= rough) ?? rough;
  const [first, last] = [Math.floor(low / width), Math.floor(high / width) + 1];

  const column = cellOf(field);
  const edge = (band: string) => `printf('%,.${Math.max(0, -Math.floor(Math.log10(width)))}f', (${band}) * ${width})`;
  const band = `max(${first}, min(${last}, floor(round(1.0 * ${column} / ${width}, 9))))`;
  const label =
    `CASE WHEN band IS NULL THEN '${BLANK}' WHEN band = ${first} THEN 'under ' || ${edge("band + 1")} ` +
    `WHEN band = ${last} THEN ${edge("band")} || ' and up' ELSE ${edge("band")} || ' to <' || ${edge("band + 1")} END`;
  const groups = scope.program.query(
    "bands",
    `WITH RECURSIVE found AS (${perKey(scope, figure, band)}), ` +
      `steps(band) AS (SELECT ${first} UNION ALL SELECT band + 1 FROM steps WHERE band < ${last}) ` +
      `SELECT ${label} AS label, ${valueOrZero(figure)} AS value, coalesce(n, 0) AS n` +
      `${figure.adds ? ", 1.0 * coalesce(value, 0) / sum(value) OVER () AS share" : ""} ` +
      "FROM (SELECT band FROM steps UNION SELECT grp FROM found) LEFT JOIN found ON grp IS band ORDER BY band NULLS LAST",
  );
  const grouping = groupingOf(field);
  // Blanks are no place on the scale, and could dwarf every band. The table keeps them.
  const onScale = resultOf(scope.program.define("scale", call("@Filter", groups.rows, "label", "!=", BLANK)));
  return [
    scope.program.define(
      "chart",
      card(`By ${grouping.name}`, "Rows that have a value, in bands", bars(onScale, figure, grouping, true)),
    ),
    scope.program.define("figures", section("Figures", undefined, groupsTable(scope, groups, figure, grouping))),
  ];
}
