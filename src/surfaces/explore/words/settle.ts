import { isNumeric } from "../profile/roles.ts";
import type { Keyword } from "./lexicon.ts";
import type { Mention } from "./mentions.ts";

export const COMPARISONS = ["=", ">", ">=", "<", "<="] as const;
export const ORDERS = ["top", "bottom", "highest", "lowest", "latest", "earliest"] as const;
const FUNCTIONS = ["sum", "avg", "min", "max", "count", "distinct"] as const;

export const is = (mention: Mention | undefined, ...keywords: Keyword[]): boolean =>
  mention?.kind === "keyword" && keywords.includes(mention.keyword as Keyword);

export const isMeasure = (mention: Mention | undefined): boolean =>
  mention?.kind === "column" && mention.columns[0]?.role === "measure";

/** Lets neighbours decide what a word with several meanings means here. */
export function settle(mentions: Mention[]): void {
  for (const [i, mention] of mentions.entries()) {
    const [before, after] = [mentions[i - 1], mentions[i + 1]];
    const { kind, columns, values } = mention;
    const heads = is(before, "by", "which", ...ORDERS) || (before?.kind === "number" && is(mentions[i - 2], ...ORDERS));
    const adjacent = mention.lead.length === 0;

    if (is(before, "sum", "avg", "min", "max") || is(after, ...COMPARISONS)) {
      columns.sort((a, b) => Number(b.role === "measure") - Number(a.role === "measure"));
    }

    if (kind === "column" && FUNCTIONS.some((fn) => fn === mention.keyword)) {
      // "total quantity" and "count of routes", in a table that has a column called total or count.
      if (after?.kind === "column" || after?.kind === "table" || after?.kind === "value") {
        if (!is(before, "by", ...FUNCTIONS) && after.lead.every((word) => word === "of")) mention.kind = "keyword";
      }
    } else if (kind === "keyword" && mention.keyword === "sum" && columns[0]?.role === "measure") {
      if (is(before, "avg", "min", "max") && !isMeasure(after)) mention.kind = "column";
    } else if (kind === "table" && columns[0]) {
      // "sales" is the table, and also the amounts in it; "cities" is the table, and also its names.
      const counted = is(before, "count", "distinct") || (is(before, "top", "bottom") && !mention.synonym);
      const measured =
        columns[0].role === "measure" && (mention.synonym || columns[0].name.length <= mention.text.length);
      if (measured && !counted && !mentions.some(isMeasure) && mentions.some(asksForFigures)) mention.kind = "column";
      if (is(before, "by") && adjacent && columns[0].role === "category") mention.kind = "column";
    } else if (mention.grain && values[0] && kind !== "column") {
      // "per day" is a grain, and "day shifts" a value.
      mention.kind = heads && adjacent ? "grain" : mention.tokens[0]?.stem === mention.grain ? "value" : "grain";
    } else if (kind === "column" && values[0] && !values[0].part && !heads) {
      // "closed tickets" have that status, and "tickets closed in May" have that date.
      const dated =
        columns[0]?.role === "time" &&
        (after?.period || after?.grain || is(after, "by", "since", "after", "before", "between", "trend"));
      if (!dated && !isMeasure(mention) && values[0].fit > 0.9) mention.kind = "value";
    } else if (kind === "value" && columns[0] && heads && is(before, "by") && adjacent) {
      mention.kind = "column";
    } else if (kind === "value" && is(before, "by") && values[0]?.values.length === values[0]?.field.values.length) {
      // "by team", where every assignee is called "Team …".
      if (values[0]?.part) Object.assign(mention, { kind: "column", columns: [values[0].field] });
    } else if (kind === "period" && mention.number !== undefined) {
      // "over 2000" is an amount, and "after 2000" a year.
      const subject = is(before, ...COMPARISONS, "between") ? mentions[i - 2] : before;
      const column = subject?.kind === "column" ? subject.columns[0] : undefined;
      const counts = column && isNumeric(column) && !column.clock && adjacent && !is(after, "by");
      const ranged = before?.kind === "number" && is(mentions[i - 2], "between");
      const compared = is(before, ">", "<", ">=") && !column?.clock && !subject?.grain;
      if (compared || ranged || (counts && subject === before && column.role !== "measure")) mention.kind = "number";
    } else if (kind === "period" && values[0] && values[0].fit > 1 && mention.tokens.length === 1 && adjacent) {
      if (!is(before, "since", "after", "before", "until", "between")) mention.kind = "value";
    }

    if (mention.kind === "keyword" && values[0] && values[0].fit > 0.9) {
      // "first class" and "priority highest" name a value beside its column.
      const beside = [before, after].some((next) => next?.kind === "column" && next.columns[0] === values[0]?.field);
      if (beside) mention.kind = "value";
    }
  }
}

const asksForFigures = (mention: Mention): boolean =>
  mention.kind === "grain" || is(mention, "by", "sum", "avg", "min", "max", "trend", "versus", ...ORDERS);
