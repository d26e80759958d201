import type { ReadResult } from "../../contract/read.ts";
import { describe, type Origin } from "../../lang/trace/shape.ts";
import { listsOf, type Screen } from "./screen.ts";

const NAMES = {
  total: "a count",
  Count: "a count",
  Sum: "a sum",
  Avg: "an average",
  Min: "a minimum",
  Max: "a greatest or least value",
};

/** Refuses a figure about all of a query's rows when the query gives only some, in any state that was tried. */
export function checkAggregates({ shown, reportOn }: Screen, runs: readonly ReadonlyMap<string, ReadResult>[]): void {
  function fault({ query, via }: Origin): [string, string] | undefined {
    if (!via || via === "Sort") return undefined;
    for (const { truncated, limited, rows, total } of runs.flatMap((results) => results.get(query) ?? [])) {
      if (limited && (via === "Count" || via === "total")) {
        return [
          `It shows a count of ${query}, which stops at its own LIMIT.`,
          "Count in a second Query, with count(*) and no LIMIT. To name a top N, write the N.",
        ];
      }
      if (truncated && via !== "total") {
        return [
          `It shows ${NAMES[via]} over ${query}, which gives ${rows.length} of ${total ?? "many more"} rows.`,
          `Compute it in SQL.${via === "Count" ? ` ${query}.total counts all that the query matched, and the host itself says how many of them are shown.` : ""}`,
        ];
      }
    }
    return undefined;
  }

  for (const { value, element } of shown) {
    // A yes or no, such as whether there are rows, is withheld by the browser when it cannot be known.
    for (const found of value.type === "boolean" ? [] : value.origins.map(fault))
      if (found) reportOn(element)("truncated_aggregate", ...found);
  }
}

/** Refuses a number that a reader would take for something else: cents for dollars, or a time for a quantity. */
export function checkUnits({ shown, reportOn }: Screen): void {
  for (const { value, element, role, label, before } of shown) {
    const { unit, misscaled, written = [] } = value;
    const refuse = (why: string, hint: string) =>
      reportOn(element)("bad_arguments", `${describe(value)} ${why}.`, hint);
    if (role === "style") continue;
    const words = `${label} ${written.join(" ")}`;
    if (misscaled) refuse("is wrongly scaled", misscaled);
    else if (unit?.kind === "epoch" && !/epoch|unix/i.test(words))
      refuse("is a time, counted from 1970", "Show it with the date or ago format.");
    else if (
      unit?.kind === "money" &&
      unit.minor &&
      (/[$€£] ?$/.test(before) || !/cents?\b|pence|minor/i.test(words))
    ) {
      refuse(
        "is in minor units, such as cents, and would be read as whole ones",
        "Convert it in SQL with major(amount, currency), or divide by 100.0 when the currency is unknown.",
      );
    }
  }
}

/** Refuses words that were meant to be filled in, and lists that are paired up in different orders. */
export function checkAssembly({ shown, canvases, trace, reportOn }: Screen, results: readonly ReadResult[]): void {
  // A column's name, or a value that is filtered by, may really hold braces.
  const fromData = JSON.stringify(results.map(({ binding, columns }) => [binding, columns]));
  const texts = [
    ...shown.flatMap(({ element, value }) =>
      value.origins.length > 0 && value.fixed ? [] : (value.written ?? []).map((text) => ({ element, text })),
    ),
    ...canvases.flatMap(({ element, markup }) => markup.lines.map((text) => ({ element, text }))),
  ];
  for (const { element, text } of texts) {
    const [hole] = /(?:\$\{|\{\{) ?[$a-z_][\w$]*(?:[.[][^{}]{1,60})? ?\}\}?/i.exec(String(text)) ?? [];
    if (hole && !fromData.includes(hole))
      reportOn(element)(
        "parse",
        `${hole} would be shown as it is.`,
        'Join text with +, as in "Top: " + q.rows[0].name. Only the template of Html has {{…}}.',
      );
  }
  for (const element of trace.elements) {
    const lists = listsOf(element).flatMap((traced) =>
      traced.length === 1 && traced[0]?.kind === "list" && traced[0].origins.length > 0 ? traced[0] : [],
    );
    const [first] = lists;
    if (
      lists.some(
        ({ origins, sortedBy }) => origins[0]?.query === first?.origins[0]?.query && sortedBy !== first?.sortedBy,
      )
    ) {
      reportOn(element)(
        "bad_arguments",
        `The lists of ${element.name} are in different orders, so their rows would not match.`,
        "Sort once, in SQL or in a statement of its own, and take every list from that.",
      );
    }
  }
}
