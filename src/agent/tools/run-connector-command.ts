import { isDeepStrictEqual } from "node:util";
import { type JSONValue, type Tool, tool } from "ai";
import { z } from "zod";
import { choicesHint } from "../../contract/nearest.ts";
import { fail, mapOk, type Outcome, toReply } from "../../contract/outcome.ts";
import { Args, type Binding } from "../../contract/read.ts";
import { toolSchema } from "../../models/tool-schema.ts";
import { type Operation, sourceOfHandle } from "../../sources/handles.ts";
import { describeHandle, type FoundHandle } from "../../sources/handles-search.ts";
import { rankedFirst } from "../../sources/ranking/rank.ts";
import { type BoundedResult, boundedResult } from "./bounded-result.ts";
import { fitting } from "./fitting.ts";
import { guidanceFor } from "./read-guidance.ts";
import { type Resolved, resolveRequest, sharedLimits } from "./resolve-request.ts";
import { leadsFor } from "./tool-search.ts";
import type { Turn } from "./turn.ts";

const Input = z.object({
  connector: z.string().describe("The source's name; for a join, any of them."),
  request: z.string().describe("What you want, in a few plain words. The person sees this."),
  handle: z.string().optional(),
  args: Args.optional().describe("The handle's arguments, or {params, limit} for sql."),
  sql: z.string().optional(),
});

type Input = z.infer<typeof Input>;
type Mutation = Pick<FoundHandle, "handle" | "effect" | "summary" | "args">;
type Seen = BoundedResult & { mutations?: Mutation[] };

/** The binding that a call spells out, if it does. */
function bindingOf({ handle, args = {}, sql }: Input): Binding | undefined {
  return sql ? { handle: "sql", args: { ...args, sql } } : handle ? { handle, args } : undefined;
}

async function run(turn: Turn, input: Input): Promise<Outcome<Resolved>> {
  const binding = bindingOf(input);
  if (binding) return mapOk(await turn.gate.read(turn.context, binding), (result) => ({ results: [result] }));
  const { connector, request } = input;
  const sources = turn.gate.sources(turn.context);
  const source = sources.find(({ slug }) => slug === connector);
  if (source) return resolveRequest(turn, source, request);
  const slugs = sources.map(({ slug }) => slug);
  return fail("not_found", `No source is named "${connector}".`, choicesHint(connector, slugs, "sources"));
}

export function runConnectorCommand(turn: Turn): Tool {
  return tool({
    description: `Reads a source and never changes it. Give sql (best for tables; it may join sources) or a handle. With neither, the request is worked out for you, more slowly, and you get its binding for a Query. You see at most the first ${turn.limits.modelRows} rows, with the true total; a Query gets the rest too. Follow the person's definitions and the formats that come back.`,
    inputSchema: toolSchema(Input),
    strict: false,
    async execute(input) {
      const resolved = await run(turn, input);
      if (!resolved.ok) return toReply(resolved);
      const { results, unfinished } = resolved.value;
      const handles = turn.gate.operations(turn.context);
      const limits = sharedLimits(turn.limits, results.length);
      const operations = results.map((result) => {
        const seen = boundedResult(result, limits, input.request);
        return { ...seen, mutations: mutationsFor(seen, handles, input.request, turn.limits.modelBytes / 4) };
      });
      const tables = operations.flatMap((operation) => operation.tables);
      const words = [input.request, ...operations.map(({ binding }) => binding.args.sql ?? "")].join(" ");
      const guidance = guidanceFor(turn, { words, tables, columns: results.flatMap(({ columns }) => columns) });
      const slugs = results.flatMap(({ binding, sources }) => [
        sourceOfHandle(binding.handle),
        ...sources.map(({ source }) => source),
      ]);
      return { ok: true, operations, unfinished, ...guidance, ...leadsFor(turn, slugs, handles, input.request) };
    },
    // The browser needs every binding. The model needs only those that it did not just write, and no list twice.
    toModelOutput({ input, output }) {
      const operations = (output as { operations?: Seen[] }).operations?.map(({ binding, ...rest }, at, all) => ({
        ...(!isDeepStrictEqual(binding, bindingOf(input)) && { binding }),
        ...rest,
        ...(rest.mutations && isDeepStrictEqual(rest.mutations, all[at - 1]?.mutations) && { mutations: "as above" }),
      }));
      return { type: "json", value: { ...output, operations } as JSONValue };
    },
  });
}

/** The writes of the tables that one operation read, those nearest the request first. */
function mutationsFor(
  { binding, tables }: BoundedResult,
  handles: Operation[],
  request: string,
  room: number,
): Mutation[] | undefined {
  const tableOf = ({ source, table }: Operation) => `${source}.${table}`;
  const read = [...tables, ...handles.filter(({ handle, table }) => table && handle === binding.handle).map(tableOf)];
  const writes = handles.filter((each) => each.effect !== "read" && each.table && read.includes(tableOf(each)));
  const mutations = rankedFirst(request, writes).map((write) => {
    const { handle, effect, summary, args } = describeHandle(write, room / 6);
    return { handle, effect, summary, args };
  });
  return mutations.length > 0 ? fitting(mutations, room) : undefined;
}
