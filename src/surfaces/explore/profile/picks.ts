import type { Outline, OutlineChoices } from "../../../contract/explore.ts";
import { nameWords, wordSet } from "../names.ts";
import type { Field, Profile } from "./profile.ts";
import { isMoney, isNumeric, usualFn } from "./roles.ts";

const STARTS = wordSet("date created opened ordered order start started posted booking transaction timestamp year");
const ASIDES = wordSet("updated modified birth dob due end expiry expire deleted");
const KINDS = wordSet("status category type region state country priority channel department product segment");
const FEW_VALUES = 60;

const has = (field: Field, words: Set<string>): number => Number(nameWords(field.name).some((word) => words.has(word)));

/** The fields with a score above zero, best first. Ties keep the table's order. */
function ranked(fields: Field[], score: (field: Field) => number): Field[] {
  return fields
    .map((field) => ({ field, score: score(field) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ field }) => field);
}

const withRole = (profile: Profile, role: Field["role"]): Field[] =>
  profile.fields.filter((field) => field.role === role);

/** The time columns, starting with the one that says when a row happened. */
export const timesOf = (profile: Profile): Field[] =>
  ranked(
    withRole(profile, "time"),
    (field) => 2 + 2 * field.filled + has(field, STARTS) - 2 * has(field, ASIDES) + Number(field.clock !== "year"),
  );

/** The measures, starting with the one that "how much" would mean. */
export const measuresOf = (profile: Profile): Field[] =>
  ranked(withRole(profile, "measure"), (field) => {
    const total = nameWords(field.name).includes("total");
    return field.filled && field.filled + 2 * Number(isMoney(field)) + Number(usualFn(field) === "sum") + Number(total);
  });

/** The measure that needs no naming: the only one, or the main sum of money. */
export function obviousMeasure(profile: Profile): Field | undefined {
  const [first, second] = measuresOf(profile);
  return first && (!second || isMoney(first)) ? first : undefined;
}

/** What each row is worth: its tally or its amount of money. A sum that most rows add nothing to is neither. */
export const mainSumOf = (profile: Profile): Field | undefined =>
  measuresOf(profile).find((field) => {
    const isTally = /^(count|n|freq|frequency)$/i.test(field.name);
    return isTally || (isMoney(field) && usualFn(field) === "sum" && field.values[0]?.value !== 0);
  });

/** The categories, most telling first: well filled, few enough to read, and not all one value. */
export const breakdownsOf = (profile: Profile): Field[] =>
  ranked(withRole(profile, "category"), (field) => {
    const groups = field.values.length;
    const seen = field.values.reduce((sum, { count }) => sum + count, 0);
    const dominance = (field.values[0]?.count ?? 0) / seen;
    if (groups < 2 || groups === seen || dominance > 0.98) return 0;
    const readable = groups === 2 ? 0.6 : Math.min(1, 1 / Math.log10(groups));
    const inTopTen = field.values.slice(0, 10).reduce((sum, { count }) => sum + count, 0) / seen;
    const coded = isNumeric(field) ? 0.6 : 1;
    return field.filled * coded * Math.min(1, 2 * (1 - dominance)) * (readable + inTopTen + 0.6 * has(field, KINDS));
  });

/** What each chip offers. Its present column in `outline` is always among them. */
export function choicesOf(profile: Profile, outline?: Outline): OutlineChoices {
  const names = (fields: Field[], present?: string) => [
    ...new Set([...fields.map(({ name }) => name), ...(present === undefined ? [] : [present])]),
  ];
  const categories = withRole(profile, "category");
  return {
    measures: names(measuresOf(profile), outline?.measure?.fn === "distinct" ? undefined : outline?.measure?.column),
    groups: names(
      [...breakdownsOf(profile), ...categories, ...withRole(profile, "text"), ...withRole(profile, "id")],
      outline?.groupBy,
    ),
    times: names(timesOf(profile)),
    values: Object.fromEntries(
      categories
        .filter(({ values }) => values.length <= FEW_VALUES)
        .map(({ name, values }) => [name, values.map(({ value }) => String(value))]),
    ),
  };
}
