import type { Column, DataState, OperationSummary } from "../contract/source.ts";
import { columnsOf, type Operation } from "./handles.ts";
import { rankOperations } from "./ranking/rank.ts";
import { describeArguments } from "./remote/arguments.ts";

/** All that is needed to call a handle. */
export type FoundHandle = OperationSummary & {
  /** As one line. A table's handles have theirs in the summary. */
  args?: string;
  columns: Column[];
  deprecated?: boolean;
  /** The rest is of a table's read handle. Only a table that is synced has a name in SQL. */
  synced?: boolean;
  sqlName?: string;
  inPlace?: boolean;
  rows?: number;
  state?: DataState;
  asOf?: string;
};

const ARGUMENT_CHARACTERS = 500;

/** The one search behind ToolSearch and the verb `tools`. */
export const findHandles = (words: string, operations: readonly Operation[], most: number): FoundHandle[] =>
  rankOperations(words, operations)
    .slice(0, most)
    .map((operation) => describeHandle(operation));

export function describeHandle(operation: Operation, argumentCharacters = ARGUMENT_CHARACTERS): FoundHandle {
  const { handle, effect, summary, source, table, method, path } = operation;
  const found = { handle, effect, summary, source, table, method, path, columns: columnsOf(operation) };
  switch (operation.action) {
    case "call": {
      const { input, deprecated } = operation.remote;
      const columns = effect === "read" ? found.columns : [];
      return { ...found, columns, args: describeArguments(input, argumentCharacters), deprecated };
    }
    case "question": {
      const params = Object.entries(operation.question.params ?? {});
      return { ...found, args: `{${params.map(([name, usual]) => `${name} = ${JSON.stringify(usual)}`).join(", ")}}` };
    }
    case "read": {
      const { rows, state, asOf, inPlace } = operation.shape;
      if (inPlace) return { ...found, synced: false, inPlace, rows };
      return asOf === null
        ? { ...found, synced: false }
        : { ...found, synced: true, sqlName: `${source}.${table}`, rows, state, asOf };
    }
    default:
      return found;
  }
}
