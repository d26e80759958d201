import { type ToolSet, tool } from "ai";
import { z } from "zod";
import { COMPONENTS } from "../../lang/components.ts";
import { toolSchema } from "../../models/tool-schema.ts";
import { componentLines } from "../prompt.ts";
import { composeUI } from "./compose-ui.ts";
import { runConnectorCommand } from "./run-connector-command.ts";
import { toolSearch } from "./tool-search.ts";
import type { Turn } from "./turn.ts";

/** The five tools that are always in the prompt. None is strict: OpenAI's strict mode refuses optional properties. */
export function residentTools(turn: Turn): ToolSet {
  return {
    AskUserQuestion: tool({
      description: "Asks the person one question, and ends your turn. Their answer is the next message.",
      inputSchema: toolSchema(z.object({ question: z.string(), options: z.array(z.string()).optional() })),
      strict: false,
      execute({ question }) {
        const { caller, requestId } = turn.context;
        turn.ledger.record({ caller, requestId, action: "question", object: question.slice(0, 200), outcome: "ok" });
        return { ok: true };
      },
    }),

    ToolSearch: toolSearch(turn, () => turn.gate.operations(turn.context)),

    ListComponents: tool({
      description: "Gives the signatures of Lang components: the named ones, or all.",
      inputSchema: toolSchema(z.object({ names: z.array(z.string()).optional() })),
      strict: false,
      execute({ names = [] }) {
        const all = Object.keys(COMPONENTS);
        const unknown = names.filter((name) => !all.includes(name));
        const asked = componentLines(names.length > 0 && unknown.length === 0 ? names : all);
        // A signature is of little use without those of the parts that it takes.
        const parts = all.filter((name) => asked.some((line) => new RegExp(`: ${name}\\b`).test(line)));
        return {
          ok: true,
          components: [...new Set([...asked, ...componentLines(parts)])],
          types:
            "Rules is {required, email, url, numeric, min, max, minLength, maxLength, pattern}. A $binding takes a $variable.",
          ...(unknown.length > 0 && { unknown }),
        };
      },
    }),

    RunConnectorCommand: runConnectorCommand(turn),
    ComposeUI: composeUI(turn),
  };
}
