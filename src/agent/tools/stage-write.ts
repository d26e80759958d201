import { type Tool, tool } from "ai";
import pLimit from "p-limit";
import { z } from "zod";
import { toReply } from "../../contract/outcome.ts";
import { Args } from "../../contract/read.ts";
import { toolSchema } from "../../models/tool-schema.ts";
import { fitting } from "./fitting.ts";
import type { Turn } from "./turn.ts";

const CHANGE_BYTES = 1_000;

/** A deferred tool. It is all that the agent can do to a source, whatever it has been told by a row. */
export function stageWrite({ approvals, context }: Turn): Tool {
  // The calls of one step run at once, and the tray sends in the order of staging.
  const inOrder = pLimit(1);
  return tool({
    description:
      "Stages one write for the person to approve. It sends nothing, so never say that the change is made. Stage only what the person asked for. Several are sent in the order of staging.",
    inputSchema: toolSchema(z.object({ handle: z.string(), args: Args })),
    strict: false,
    async execute({ handle, args }) {
      const staged = await inOrder(() => approvals.stage(context, { handle, args }));
      if (!staged.ok) return toReply(staged);
      const { id, state, risk, changes } = staged.value;
      const note =
        state === "staged"
          ? "Nothing has been sent. The person is shown it, to approve or drop."
          : "This very write was approved before, and its outcome is not settled, so it was not staged again.";
      return { ok: true, approval: { id, state, risk }, note, untrustedChanges: fitting(changes, CHANGE_BYTES) };
    },
  });
}
