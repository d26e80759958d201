import type { Column, DataState, OperationSummary } from "../contract/source.ts";
import { columnsOf, type Operation } from "./handles.ts";
import { rankOperations } from "./ranking/rank.ts";
import { describeArguments } from "./remote/arguments.ts";

/** All that is needed to call a handle. */
export type FoundHandle = OperationSummary & {
  /** As one line. A table's handles have theirs in the summary. */
  args?: string;
  columns: Column[];
  /** How a database's own SQL is written, or what it calls a table. */
  about?: string;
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
  firstHandles(rankOperations(words, operations), operations, most);

/** A database's own SQL shares no word with a request, so it follows the first of that database's tables. */
export function firstHandles(
  ranked: readonly Operation[],
  operations: readonly Operation[],
  most: number,
): FoundHandle[] {
  const ownSql = operations.filter((each) => each.action === "call" && each.remote.dialect);
  const first = ranked
    .slice(0, most)
    .flatMap((each) => [each, ...ownSql.filter(({ source }) => source === each.source)]);
  return [...new Set(first)].slice(0, most).map((operation) => describeHandle(operation));
}

export function describeHandle(operation: Operation, argumentCharacters = ARGUMENT_CHARACTERS): FoundHandle {
  const { handle, effect, summary, source, table, method, path } = operation;
  const found = { handle, effect, summary, source, table, method, path, columns: columnsOf(operation) };
  switch (operation.action) {
    case "call": {
      const { input, deprecated, dialect, description } = operation.remote;
      const columns = effect === "read" ? found.columns : [];
      return {
        ...found,
        columns,
        args: describeArguments(input, argumentCharacters),
        about: dialect && description,
        deprecated,
      };
    }
    case "question": {
      const params = Object.entries(operation.question.params ?? {});
      return { ...found, args: `{${params.map(([name, usual]) => `${name} = ${JSON.stringify(usual)}`).join(", ")}}` };
    }
    case "read": {
      const { rows, state, asOf, inPlace, about } = operation.shape;
      if (inPlace) return { ...found, about, synced: false, inPlace, rows };
      return asOf === null
        ? { ...found, synced: false }
        : { ...found, about, synced: true, sqlName: `${source}.${table}`, rows, state, asOf };
    }
    default:
      return found;
  }
}
