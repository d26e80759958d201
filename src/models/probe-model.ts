import { generateText, tool } from "ai";
import { z } from "zod";
import type { Output } from "../contract/api.ts";
import { type Outcome, ok } from "../contract/outcome.ts";
import { explainModelError, languageModel, missingKey } from "./language-model.ts";
import type { ModelAccess } from "./model-settings.ts";
import { toolSchema } from "./tool-schema.ts";

const WORD = "heron";
const TIMEOUT_MS = 180_000;

/** Checks the two things that a turn needs: that the model calls tools, and that it sees the start of a long prompt. */
export async function probeModel(access: ModelAccess): Promise<Outcome<Output<"settings.test">>> {
  const refused = missingKey(access);
  if (refused) return refused;

  // Ollama's default window of 4,096 tokens drops the start of a prompt without a word. This is about 6,000.
  const filler = access.provider === "openai-compatible" ? "This line only takes up room.\n".repeat(850) : "";
  try {
    const { toolCalls } = await generateText({
      model: languageModel(access),
      prompt: `The password is "${WORD}".\n${filler}Call the Report tool with the password, or with "unknown" if you saw none.`,
      tools: {
        Report: tool({
          description: "Reports the password.",
          inputSchema: toolSchema(z.object({ password: z.string() })),
          strict: false,
        }),
      },
      maxRetries: 0,
      abortSignal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const [call] = toolCalls;
    const warnings = [];
    if (!call)
      warnings.push({
        code: "no_tools",
        message: "The model answered but called no tool. Choose one that supports tool calling.",
      });
    else if (!JSON.stringify(call.input).toLowerCase().includes(WORD)) {
      warnings.push({
        code: "short_context",
        message:
          "The model lost the start of a long prompt. Give it a context of 16,384 tokens or more (for Ollama, set OLLAMA_CONTEXT_LENGTH).",
      });
    }
    return ok({ model: `${access.provider}/${access.model}`, callsTools: call !== undefined, warnings });
  } catch (error) {
    return explainModelError(error, access);
  }
}
