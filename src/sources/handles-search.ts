import { columnsOf, type Operation } from "./handles.ts";

export const stems = (text: string): string[] =>
  text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word) => word.length > 1)
    .map((word) => word.replace(/ies$/, "y").replace(/(?<=..[^s])s$/, ""));

const VERBS = {
  read: "list show find get rows",
  insert: "add create insert new",
  update: "change edit update set",
  delete: "delete remove",
  call: "",
  question: "",
};

/** Operations that share words with the request, best first. A word counts for more the fewer operations have it. */
export function rankOperations(words: string, operations: readonly Operation[]): Operation[] {
  const documents = operations.map((operation) => ({
    operation,
    score: 0,
    fields: [
      { weight: 3, terms: stems(operation.table ?? operation.handle) },
      { weight: 2, terms: stems(operation.source) },
      {
        weight: 1,
        terms: stems(
          columnsOf(operation)
            .map(({ name }) => name)
            .join(" "),
        ),
      },
      { weight: 1, terms: stems(VERBS[operation.action]) },
    ],
  }));

  for (const word of new Set(stems(words))) {
    const likeness = (term: string): number => (term === word ? 1 : word.length > 3 && term.includes(word) ? 0.6 : 0);
    const hits = documents
      .map((document) => ({
        document,
        weight: Math.max(...document.fields.map(({ weight, terms }) => weight * Math.max(0, ...terms.map(likeness)))),
      }))
      .filter(({ weight }) => weight > 0);
    for (const { document, weight } of hits) document.score += weight * Math.log(1 + documents.length / hits.length);
  }
  return documents
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ operation }) => operation);
}
