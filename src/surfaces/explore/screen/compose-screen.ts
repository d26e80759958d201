import type { Outline } from "../../../contract/explore.ts";
import { fittingGrain, periodCount } from "../calendar.ts";
import { lineCount } from "../check-outline.ts";
import { capital } from "../names.ts";
import { breakdownsOf, mainSumOf, measuresOf, timesOf } from "../profile/picks.ts";
import type { Field, Profile } from "../profile/profile.ts";
import { usualFn } from "../profile/roles.ts";
import {
  bars,
  extentOf,
  type Grouping,
  groupingOf,
  groupsQuery,
  groupsTable,
  histogram,
  needsBands,
} from "./breakdown.ts";
import { amountOf, byCurrency, currencyToKeep } from "./currencies.ts";
import { filtersLabel, headline, plural } from "./labels.ts";
import { card, figureColumn, leaderMetric, number, row, rowsSection, section, Totals } from "./parts.ts";
import { type Code, call, code, text } from "./program.ts";
import { cellOf, codeOf, direction, type Figure, Scope } from "./scope.ts";
import { groupLines, periodsOf, type Timing, trendChart, trendNote, trendQuery } from "./trend.ts";

/** The headline figures, and the cards below them. */
type Screen = { metrics: (Code | undefined)[]; cards: (Code | undefined)[] };
type Rank = Outline["rank"];

const ROWS = 100;
const BARS = 12;
const OVERVIEW_BARS = 7;

/** Writes a checked outline as ordinary Lang. Every figure in it is computed by SQL when the screen is shown. */
export function composeScreen(outline: Outline, profile: Profile): { title: string; lang: string } {
  const scope = new Scope(profile, outline.filters, currencyToKeep(outline, profile));
  const totals = new Totals(scope);
  const figure = outline.measure && scope.figure(outline.measure);
  const { metrics, cards } = figure ? answer(scope, totals, figure, outline) : overview(scope, totals);
  const amount = amountOf(outline, profile);
  const measured = figure?.field === amount && figure?.measure.fn !== "distinct" ? figure : undefined;
  const currencies =
    amount && byCurrency(scope, measured ?? scope.figure({ fn: usualFn(amount), column: amount.name }), amount);
  const top = scope.currency ? [currencies, row(metrics)] : [row(metrics), currencies];

  const heading = headline(outline, profile);
  const filters = filtersLabel(outline.filters, profile);
  const place = `${profile.source}.${profile.table.name}`;
  const { program } = scope;
  const nothing = call(
    "Callout",
    "neutral",
    filters ? "No rows match" : "No rows yet",
    filters ? "Remove or loosen a filter." : `${place} is empty.`,
  );
  const body = program.define("body", call("Stack", [...top, ...cards], "column", "l"));
  const root = call(
    "Stack",
    [
      call("CardHeader", heading, filters ? `From ${place}, where ${filters}` : `From ${place}`),
      code`${totals.rows} > 0 ? ${body} : ${nothing}`,
    ],
    "column",
    "l",
  );
  totals.write();
  return { title: filters ? `${heading} where ${filters}` : heading, lang: program.finish(root) };
}

function answer(scope: Scope, totals: Totals, figure: Figure, { groupBy, time, rank }: Outline): Screen {
  const field = groupBy === undefined ? undefined : scope.field(groupBy);
  const timing = time && { field: scope.field(time.column), grain: time.grain };
  if (field && !isComparable(scope, figure)) {
    // Grouped by its own currency, an amount has no total and no leader.
    const chart = timing && linesCard(scope, totals, figure, field, timing, rank);
    return { metrics: [countMetric(scope, totals)], cards: [chart] };
  }
  const metrics = [figureMetric(scope, totals, figure), figure.field && countMetric(scope, totals)];
  let detail: Screen;
  if (field && timing) detail = groupsOverTime(scope, totals, figure, field, timing, rank);
  else if (field && needsBands(field) && !rank) {
    const average = figureMetric(scope, totals, scope.figure({ fn: "avg", column: field.name }));
    detail = { metrics: [average], cards: histogram(scope, figure, field) };
  } else if (field) detail = breakdown(scope, figure, groupingOf(field), rank);
  else if (timing && rank) detail = breakdown(scope, figure, periodsOf(timing), rank, trendNote(totals, timing));
  else if (timing) detail = overTime(scope, totals, figure, timing);
  else detail = behindFigure(scope, totals, figure, rank);
  return { metrics: [...metrics, ...detail.metrics], cards: detail.cards };
}

/** All of its rows are in one unit. */
function isComparable(scope: Scope, { field, measure }: Figure): boolean {
  const counts = measure.fn === "count" || measure.fn === "distinct";
  return counts || field?.currencyIn === undefined || field.currencyIn === scope.currency?.name;
}

function figureMetric(scope: Scope, totals: Totals, figure: Figure): Code {
  const { measure, field } = figure;
  if (!field) return countMetric(scope, totals);
  const value = totals.of("value", figure.sql);
  const blanks = totals.of("blanks", `count(*) - count(${cellOf(field)})`);
  let note = code`${blanks} > 0 ? ${text("Leaves out ", number(blanks), " with no value")} : ""`;
  const isPart = scope.filters.length > 0 && measure.fn === "sum" && figure.adds && field.currencyIn === undefined;
  if (isPart && !field.values.some(({ value }) => Number(value) < 0)) {
    const share = totals.of("share", `1.0 * ${figure.sql} / (SELECT ${figure.sql} FROM ${scope.table})`);
    note = text(call("@Percent", share), " of the whole table's");
  }
  return call("Metric", figure.label, value, figure.format, note);
}

function countMetric(scope: Scope, totals: Totals): Code {
  if (scope.filters.length === 0) return call("Metric", capital(scope.noun), totals.rows, "number");
  const all = `(SELECT count(*) FROM ${scope.table})`;
  const share = call("@Percent", totals.of("share", `1.0 * count(*) / ${all}`));
  return call(
    "Metric",
    capital(scope.noun),
    totals.rows,
    "number",
    text(share, " of all ", number(totals.of("everything", all))),
  );
}

/** A figure for each group: a chart of the leaders, and a table.  */
function breakdown(scope: Scope, figure: Figure, grouping: Grouping, rank: Rank, note?: Code): Screen {
  const { program } = scope;
  const groups = groupsQuery(scope, figure, grouping, rank);
  const table = groupsTable(scope, groups, figure, grouping);
  const all = text("All ", number(groups.first("groups")), ` ${plural(grouping.name)}`);
  const title = `By ${grouping.name}`;
  if (figure.field?.clock && figure.measure.fn !== "distinct") {
    return {
      metrics: [],
      cards: [program.define("figures", section(title, rank ? extentOf(groups, grouping, rank) : all, table))],
    };
  }
  if (grouping.ordered && !rank) {
    return {
      metrics: [],
      cards: [program.define("chart", card(title, all, bars(groups, figure, grouping, true), table))],
    };
  }

  const charted = rank && rank.n <= 2 * BARS ? rank : { order: rank?.order ?? "top", n: BARS };
  const leaders = charted === rank ? groups : groupsQuery(scope, figure, grouping, charted);
  const leader = `${rank?.order === "bottom" ? "Bottom" : "Top"} ${grouping.name}`;
  const chart = program.define(
    "chart",
    card(title, text(extentOf(leaders, grouping, charted), note && ". ", note), bars(leaders, figure, grouping)),
  );
  const listed = rank ? extentOf(groups, grouping, rank) : undefined;
  return {
    metrics: [leaderMetric(leader, leaders.first("label"), leaders.first("value"), leaders.first("tied"), figure)],
    cards: [chart, program.define("figures", section("Figures", listed, table))],
  };
}

function overTime(scope: Scope, totals: Totals, figure: Figure, timing: Timing): Screen {
  const trend = trendQuery(scope, figure, timing);
  const table = call("Table", [
    call("Col", capital(timing.grain), trend.column("label"), "string", "date"),
    figureColumn(figure, trend.column("value")),
    figure.field && call("Col", capital(scope.noun), trend.column("n"), "number", "number"),
  ]);
  const chart = trendChart(trend, figure, timing, periodCount(timing.field, scope.filters, timing.grain));
  const top = call("@Date", trend.first("top_label"));
  return {
    metrics: [leaderMetric(`Top ${timing.grain}`, top, trend.first("top_value"), trend.first("top_tied"), figure)],
    cards: [
      scope.program.define("chart", card(`By ${timing.grain}`, trendNote(totals, timing), chart)),
      scope.program.define("figures", section("Figures", undefined, table)),
    ],
  };
}

function linesCard(scope: Scope, totals: Totals, figure: Figure, field: Field, timing: Timing, rank: Rank): Code {
  const drawn = { order: rank?.order ?? "top", n: lineCount(rank) };
  const { chart, extent } = groupLines(scope, figure, field, timing, drawn);
  return scope.program.define(
    "chart",
    card(`By ${timing.grain}`, text(extent, ". ", trendNote(totals, timing)), chart),
  );
}

function groupsOverTime(
  scope: Scope,
  totals: Totals,
  figure: Figure,
  field: Field,
  timing: Timing,
  rank: Rank,
): Screen {
  const grouping = groupingOf(field);
  const chart = linesCard(scope, totals, figure, field, timing, rank);
  const groups = groupsQuery(scope, figure, grouping, rank);
  return {
    metrics: [],
    cards: [
      chart,
      scope.program.define(
        "figures",
        section(`By ${grouping.name}`, "Over the whole time", groupsTable(scope, groups, figure, grouping)),
      ),
    ],
  };
}

/** One figure, with the rows that make it. */
function behindFigure(scope: Scope, totals: Totals, figure: Figure, rank: Rank): Screen {
  const { field, measure } = figure;
  if (!field) return { metrics: [], cards: [latestRows(scope, totals)] };
  if (measure.fn === "distinct") {
    const counted = scope.figure({ fn: "count" });
    return { metrics: [], cards: breakdown(scope, counted, groupingOf(field), undefined).cards };
  }
  const order = rank?.order ?? (measure.fn === "min" ? "bottom" : "top");
  const [high, low] = field.clock ? ["latest", "earliest"] : ["largest", "smallest"];
  const by = { field, order: direction(figure, order), first: order === "top" ? high : low, onlyFilled: true };
  return { metrics: [], cards: [rowsSection(scope, totals, rank?.n ?? ROWS, by)] };
}

function latestRows(scope: Scope, totals: Totals): Code {
  const [field] = timesOf(scope.profile);
  return rowsSection(scope, totals, ROWS, field && { field, order: "DESC", first: "latest" });
}

/** What the profile says is worth seeing: headline figures, a trend, the most telling breakdowns, and the rows. */
function overview(scope: Scope, totals: Totals): Screen {
  const { profile, program, filters } = scope;
  const isPinned = (name: string) => filters.filter(({ column, op }) => column === name && op === "=").length === 1;
  const measures = measuresOf(profile).filter(({ currencyIn }) =>
    [undefined, scope.currency?.name].includes(currencyIn),
  );
  const holdsCurrency = (name: string) => profile.fields.some(({ currencyIn }) => currencyIn === name);
  const count = scope.figure({ fn: "count" });
  const figures = [
    measures.find((field) => usualFn(field) === "sum"),
    measures.find((field) => usualFn(field) === "avg"),
  ].flatMap((field) => (field ? scope.figure({ fn: usualFn(field), column: field.name }) : []));
  const summed = mainSumOf(profile);
  const sum = summed && scope.figure({ fn: "sum", column: summed.name });
  const main = sum?.adds ? sum : count;

  const time = timesOf(profile).find(({ days, name }) => days && days.first < days.last && !isPinned(name));
  const timing = time && { field: time, grain: fittingGrain(time, filters) };
  const trend =
    timing &&
    trendChart(trendQuery(scope, main, timing), main, timing, periodCount(timing.field, filters, timing.grain));

  const fields = breakdownsOf(profile).filter(({ name }) => !isPinned(name) && !holdsCurrency(name));
  const rank = { order: "top", n: OVERVIEW_BARS } as const;
  // Charts with as many bars stand side by side.
  const barCount = ({ values }: Field) => Math.min(values.length, OVERVIEW_BARS);
  const chosen = fields.slice(0, fields.length >= 4 ? 4 : 2).sort((a, b) => barCount(b) - barCount(a));
  const breakdowns = chosen.map((field) => {
    const grouping = groupingOf(field);
    const groups = groupsQuery(scope, main, grouping, rank);
    return program.define(
      "breakdown",
      card(`By ${grouping.name}`, extentOf(groups, grouping, rank), bars(groups, main, grouping)),
    );
  });
  const varied = fields.find(({ values }) => values.length > OVERVIEW_BARS);
  const currency = scope.currency ? undefined : profile.fields.find(({ name }) => holdsCurrency(name));
  if (varied) figures.push(scope.figure({ fn: "distinct", column: varied.name }));
  if (currency)
    figures.push({
      ...scope.figure({ fn: "distinct", column: currency.name }),
      sql: `count(DISTINCT ${codeOf(currency)})`,
    });

  return {
    metrics: [count, ...figures.slice(0, 2)].map((figure) => figureMetric(scope, totals, figure)),
    cards: [
      timing && program.define("chart", card(`${main.label} by ${timing.grain}`, trendNote(totals, timing), trend)),
      ...[breakdowns.slice(0, 2), breakdowns.slice(2)].map((pair) => (pair.length > 0 ? row(pair) : undefined)),
      latestRows(scope, totals),
    ],
  };
}
