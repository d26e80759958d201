import { type Tool, tool } from "ai";
import { z } from "zod";
import { choicesHint } from "../../contract/nearest.ts";
import { fail, type Outcome, ok, toReply } from "../../contract/outcome.ts";
import { Args } from "../../contract/read.ts";
import { toolSchema } from "../../models/tool-schema.ts";
import { type BoundedResult, boundedResult } from "./bounded-result.ts";
import { resolveRequest } from "./resolve-request.ts";
import type { Turn } from "./turn.ts";

const Input = z.object({
  connector: z.string().describe("The source's name."),
  request: z.string().describe("What you want, in a few plain words. The person sees this."),
  handle: z.string().optional(),
  args: Args.optional().describe("The handle's arguments, or {params, limit} for sql."),
  sql: z.string().optional(),
});

async function run(
  turn: Turn,
  { connector, request, handle, args = {}, sql }: z.infer<typeof Input>,
): Promise<Outcome<BoundedResult[]>> {
  const binding = sql ? { handle: "sql", args: { ...args, sql } } : handle && { handle, args };
  if (binding) {
    const result = await turn.gate.read(turn.context, binding);
    return result.ok ? ok([boundedResult(result.value, turn.limits)]) : result;
  }
  const sources = turn.gate.sources(turn.context);
  const source = sources.find(({ slug }) => slug === connector);
  if (source) return resolveRequest(turn, source, request);
  const slugs = sources.map(({ slug }) => slug);
  return fail("not_found", `No source is named "${connector}".`, choicesHint(connector, slugs, "sources"));
}

export function runConnectorCommand(turn: Turn): Tool {
  return tool({
    description:
      "Reads a source and never changes it. Give sql (best for tables; it may join sources) or a handle. With neither, the request is worked out for you, more slowly. You get the first rows, the true total, and the binding to use in a Query.",
    inputSchema: toolSchema(Input),
    strict: false,
    async execute(input) {
      const operations = await run(turn, input);
      if (!operations.ok) return toReply(operations);
      const read = new Set(operations.value.flatMap(({ tables }) => tables));
      const mutations = turn.gate
        .operations(turn.context)
        .filter(({ effect, source, table }) => effect !== "read" && read.has(`${source}.${table}`))
        .map(({ handle, summary }) => ({ handle, summary }));
      return { ok: true, operations: operations.value, ...(mutations.length > 0 && { mutations }) };
    },
  });
}
