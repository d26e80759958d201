import { quoteName } from "../../../contract/sql-text.ts";
import { capital } from "../names.ts";
import type { Field } from "../profile/profile.ts";
import { isNumeric } from "../profile/roles.ts";
import { measureUnitOf } from "../profile/units.ts";
import { type Arg, type Code, call, code, resultNamed, text } from "./program.ts";
import { cellOf, codeOf, type Figure, formatOf, type Scope } from "./scope.ts";

const MOST_COLUMNS = 24;

export const number = (value: Code): Code => call("@Number", value);

export const card = (title: Arg, subtitle: Arg, ...body: Arg[]): Code =>
  call("Card", [call("CardHeader", title, subtitle), ...body]);

/** A table has its own border, so it stands under a heading and not inside a card. */
export const section = (title: Arg, subtitle: Arg, table: Code): Code =>
  call("Stack", [call("CardHeader", title, subtitle), table], "column", "s");

export const row = (children: Arg[]): Code => call("Stack", children, "row", "m", "stretch", "start", true);

export const figureColumn = (figure: Figure, data: Code): Code =>
  call("Col", figure.label, data, "number", figure.format);

/** A value as it reads inside text. */
export function formatted(value: Code, format: Figure["format"]): Code {
  if (format === "percent" || format === "date") return call(`@${capital(format)}`, value);
  return format === "plain" ? value : format === "number" ? number(value) : call("@Money", value, format);
}

/** The first row of a ranking, with its figure, and how many others have the same one. */
export function leaderMetric(title: string, label: Code, value: Code, tied: Code, figure: Figure): Code {
  const others = code`(${tied} > 1 ? ${text(", tied with ", number(code`${tied} - 1`), " more")} : "")`;
  return call("Metric", title, label, "plain", text(`${figure.label}: `, formatted(value, figure.format), others));
}

/** One query of single figures over the rows in scope. Parts of the screen add what they need before it is written. */
export class Totals {
  private readonly columns = new Map<string, string>();

  constructor(private readonly scope: Scope) {
    if (scope.currency) this.of("currency", `coalesce(max(${codeOf(scope.currency)}), 'no currency')`);
  }

  of(name: string, sql: string): Code {
    let alias = [...this.columns].find(([, known]) => known === sql)?.[0] ?? name;
    for (let n = 2; (this.columns.get(alias) ?? sql) !== sql; n++) alias = `${name}${n}`;
    this.columns.set(alias, sql);
    return resultNamed("totals").first(alias);
  }

  get rows(): Code {
    return this.of("n", "count(*)");
  }

  write(): void {
    const columns = [...this.columns].map(([alias, sql]) => `${sql} AS ${alias}`);
    this.scope.program.query("totals", `SELECT ${columns.join(", ")} ${this.scope.from()}`);
  }
}

/** The first `limit` rows themselves, in the order that `by` gives. */
export function rowsSection(
  scope: Scope,
  totals: Totals,
  limit: number,
  by?: { field: Field; order: string; first: string; onlyFilled?: boolean },
): Code {
  const { fields } = scope.profile;
  const asked = new Set([by?.field, ...scope.filters.map(({ column }) => scope.field(column))]);
  for (const { currencyIn } of fields) if (currencyIn !== undefined) asked.add(scope.field(currencyIn));
  const kept = new Set([...new Set([...fields.filter((field) => asked.has(field)), ...fields])].slice(0, MOST_COLUMNS));
  const shown = fields.filter((field) => kept.has(field));
  // What the rows are ranked by stands near their names, not past the edge of the screen.
  if (by?.onlyFilled) shown.splice(1, 0, ...shown.splice(shown.indexOf(by.field), 1));

  // Qualified, because in ORDER BY an alias would hide a column of the same name.
  const key = by && `${scope.table}.${quoteName(by.field.name)}`;
  const cells = shown.map(
    (field, i) => `${field.type === "text" ? quoteName(field.name) : cellOf(field)} AS c${i + 1}`,
  );
  const from = by?.onlyFilled ? scope.from(`${cellOf(by.field)} IS NOT NULL`) : scope.from();
  const sql = `SELECT ${cells.join(", ")} ${from}${by ? ` ORDER BY ${key} ${by.order}` : ""} LIMIT ${limit}`;
  const data = scope.program.query("records", sql);

  const columns = shown.map((field, i) =>
    call(
      "Col",
      capital(field.label) + (measureUnitOf(field) ? ` (${measureUnitOf(field)})` : ""),
      data.column(`c${i + 1}`),
      isNumeric(field) && field.clock !== "epoch" ? "number" : "string",
      formatOf(field),
    ),
  );
  const all = by?.onlyFilled ? totals.of("filled", `count(${cellOf(by.field)})`) : totals.rows;
  const some = text(`The ${by?.first ?? "first"} ${limit} of `, number(all));
  const extent = code`(${all} > ${limit} ? ${some} : ${text("All ", number(all))})`;
  const narrowed = shown.length < fields.length ? ", with some of the columns. Sources has them all." : undefined;
  return scope.program.define("listing", section("Rows", text(extent, narrowed), call("Table", columns)));
}
