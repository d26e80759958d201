import { isDeepStrictEqual } from "node:util";
import { type JSONValue, type Tool, tool } from "ai";
import { z } from "zod";
import { choicesHint } from "../../contract/nearest.ts";
import { fail, mapOk, type Outcome, toReply } from "../../contract/outcome.ts";
import { Args, type Binding, type ReadResult } from "../../contract/read.ts";
import { toolSchema } from "../../models/tool-schema.ts";
import { type BoundedResult, boundedResult } from "./bounded-result.ts";
import { guidanceFor } from "./read-guidance.ts";
import { resolveRequest } from "./resolve-request.ts";
import type { Turn } from "./turn.ts";

const Input = z.object({
  connector: z.string().describe("The source's name; for a join, any of them."),
  request: z.string().describe("What you want, in a few plain words. The person sees this."),
  handle: z.string().optional(),
  args: Args.optional().describe("The handle's arguments, or {params, limit} for sql."),
  sql: z.string().optional(),
});

type Input = z.infer<typeof Input>;

/** The binding that a call spells out, if it does. */
function bindingOf({ handle, args = {}, sql }: Input): Binding | undefined {
  return sql ? { handle: "sql", args: { ...args, sql } } : handle ? { handle, args } : undefined;
}

async function run(turn: Turn, input: Input): Promise<Outcome<ReadResult[]>> {
  const binding = bindingOf(input);
  if (binding) return mapOk(await turn.gate.read(turn.context, binding), (result) => [result]);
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
      const results = await run(turn, input);
      if (!results.ok) return toReply(results);
      const operations = results.value.map((result) => boundedResult(result, turn.limits));
      const tables = operations.flatMap((operation) => operation.tables);
      const words = [input.request, ...operations.map(({ binding }) => binding.args.sql ?? "")].join(" ");
      const guidance = guidanceFor(turn, { words, tables, columns: results.value.flatMap(({ columns }) => columns) });
      const mutations = turn.gate
        .operations(turn.context)
        .filter(({ effect, source, table }) => effect !== "read" && tables.includes(`${source}.${table}`))
        .map(({ handle, summary }) => ({ handle, summary }));
      return { ok: true, operations, ...guidance, ...(mutations.length > 0 && { mutations }) };
    },
    // The browser needs every binding. The model needs only those that it did not just write.
    toModelOutput({ input, output }) {
      const operations = (output as { operations?: BoundedResult[] }).operations?.map(({ binding, ...rest }) =>
        isDeepStrictEqual(binding, bindingOf(input)) ? rest : { binding, ...rest },
      );
      return { type: "json", value: { ...output, operations } as JSONValue };
    },
  });
}
