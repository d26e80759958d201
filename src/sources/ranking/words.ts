import { stemmer } from "stemmer";

/** The words of a text or a name, in lower case and in the singular. */
export const stems = (text: string): string[] =>
  text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word) => word.length > 1)
    .map((word) => word.replace(/ies$/, "y").replace(/(?<=..[^s])s$/, ""));

const FILLER = new Set(
  stems(`about after again all already also am an and any anyone anything anywhere api are aren as at be been before being
    but by can could did didn do does doesn don each else ever every everything for from had has hasn have haven he her him
    his how if in into is isn it its just ll off many me mine much my myself need never no not now of on one or our ours please
    re she should so some someone something specified still such than that the their them then there these they this those
    to too up us ve want was we were what when where whether which who whom whose why will with would yet you your`),
);

const SPELLED_OUT = new Map(
  Object.entries({
    repo: "repository",
    org: "organization",
    organisation: "organization",
    config: "configuration",
    doc: "document",
    stat: "statistic",
    people: "person",
  }),
);

/** `stems`, with one spelling for each word. */
export const wordsOf = (text: string): string[] => stems(text).map((word) => SPELLED_OUT.get(word) ?? word);

export const isContent = (word: string): boolean => !FILLER.has(word) && !/^v\d+$/.test(word);

/** Those of a text's words that say what it is about. */
export const contentWords = (text: string): string[] => wordsOf(text).filter(isContent);

/** The stemmer relates neither these, nor "contributor" to "contribute". */
const IRREGULAR = new Map(Object.entries({ paid: "pay", sent: "send" }));
const MOST_ROOTS = 50_000;
const roots = new Map<string, string>();

/** What "cancel", "cancelled" and "cancellation" share. So do "custom" and "customer", so it is weaker evidence. */
export function rootOf(word: string): string {
  if (roots.size > MOST_ROOTS) roots.clear();
  const root = roots.get(word) ?? `${stemmer(IRREGULAR.get(word) ?? word.replace(/(?<=....t)or$/, "e"))}~`;
  roots.set(word, root);
  return root;
}
