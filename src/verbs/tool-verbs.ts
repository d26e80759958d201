import { ok } from "../contract/outcome.ts";
import { OperationSummary } from "../contract/source.ts";
import { columnsOf } from "../sources/handles.ts";
import { rankOperations } from "../sources/handles-search.ts";
import type { Verbs } from "./verb.ts";

const MOST_TOOLS = 20;

export const toolVerbs: Verbs<"tools"> = {
  tools: {
    summary: "Find handles by what you want to read or do",
    object: "source",
    action: "search",
    grant: "read",
    mode: "read",
    receipt: "none",
    command: { usage: "tools <words...>" },
    run: ({ gate }, { words }, context) =>
      ok({
        results: rankOperations(words, gate.operations(context))
          .slice(0, MOST_TOOLS)
          .map((operation) => ({
            ...OperationSummary.parse(operation),
            rows: "shape" in operation ? operation.shape.rows : undefined,
            columns: columnsOf(operation).map(({ name }) => name),
          })),
      }),
  },
};
