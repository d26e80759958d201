import type { Outline } from "../../../contract/explore.ts";
import { capital } from "../names.ts";
import { measuresOf } from "../profile/picks.ts";
import type { Field, Profile } from "../profile/profile.ts";
import { number, section } from "./parts.ts";
import { type Code, call, code, text } from "./program.ts";
import { codeOf, type Figure, isWholeMoney, KEPT_CURRENCY, type Scope } from "./scope.ts";

/** The amount that a screen is about, when each row has a currency of its own. */
export function amountOf({ measure, groupBy }: Outline, profile: Profile): Field | undefined {
  const amounts = measuresOf(profile).filter(({ currencyIn }) => currencyIn !== undefined);
  if (!measure) return amounts[0];
  const measured = measure.fn === "count" || measure.fn === "distinct" ? undefined : measure.column;
  return amounts.find(({ name }) => name === measured) ?? amounts.find(({ name }) => name === groupBy);
}

/** The column by which a screen keeps to one currency. An overview of several counts rows instead. */
export function currencyToKeep(outline: Outline, profile: Profile): Field | undefined {
  const name = amountOf(outline, profile)?.currencyIn;
  const currency = profile.fields.find((field) => field.name === name);
  if (!currency || outline.groupBy === name) return undefined;
  const named = outline.filters.filter(({ column, op }) => column === name && op === "=").length === 1;
  return outline.measure || named || (currency.values.length === 1 && currency.filled === 1) ? currency : undefined;
}

/** The figure in each currency. Where the screen keeps to one, this shows only when that leaves some out. */
export function byCurrency(scope: Scope, figure: Figure, amount: Field): Code {
  const { program } = scope;
  const currency = scope.field(amount.currencyIn as string);
  const each = program.query(
    "currencies",
    `SELECT coalesce(${codeOf(currency)}, '(blank)') AS currency, ${figure.sql} AS value, count(*) AS n, ` +
      `count(*) OVER () AS groups ${scope.fromAnyCurrency()} GROUP BY ${codeOf(currency)} ` +
      `ORDER BY count(*) DESC, ${codeOf(currency)} NULLS LAST`,
  );
  const shown = isWholeMoney(amount) ? call("@Money", code`c.value`, code`c.currency`) : number(code`c.value`);
  const table = call("Table", [
    call("Col", capital(currency.label), each.column("currency"), "string"),
    call("Col", figure.label, call("@Each", each.rows, "c", shown), "number"),
    call("Col", capital(scope.noun), each.column("n"), "number", "number"),
  ]);
  const title = `By ${currency.label}`;
  if (!scope.currency) return program.define("each", section(title, "Each in its own currency", table));

  const rest = text(
    "They do not add up, so the figures below this table cover only the commonest, ",
    KEPT_CURRENCY,
    `. Filter by ${currency.label} to see another.`,
  );
  const notice = call("Callout", "warning", "These rows are in several currencies", rest);
  const several = program.define("each", call("Stack", [notice, table], "column", "s"));
  return code`${each.first("groups")} > 1 ? ${several} : null`;
}
