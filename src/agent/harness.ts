import { setTimeout as sleep } from "node:timers/promises";
import {
  convertToModelMessages,
  type ModelMessage,
  type StepResult,
  type SystemModelMessage,
  stepCountIs,
  streamText,
  type ToolSet,
  type UIMessageChunk,
} from "ai";
import { type Failure, fail, messageOf } from "../contract/outcome.ts";
import type { Message } from "../contract/thread.ts";
import { explainModelError, languageModel, missingKey } from "../models/language-model.ts";
import type { ModelAccess } from "../models/model-settings.ts";
import { promptHead, promptTail, type Situation } from "./prompt.ts";
import { residentTools } from "./tools/resident-tools.ts";
import type { Turn } from "./tools/turn.ts";
import { turnFacts } from "./verdict.ts";

export type TurnRequest = Omit<Turn, "model" | "reads"> & {
  access: ModelAccess;
  situation: Situation;
  /** The thread so far, ending with the person's ask. */
  messages: Message[];
  /** A browser will report whether the screen painted. */
  paints: boolean;
  emit(chunk: UIMessageChunk): void;
};

/** About 15,000 tokens. Older turns are left out whole. */
const HISTORY_CHARACTERS = 60_000;

const PAINT_WAIT_MS = 8_000;

const paintReport = (fault: string): string =>
  `[From the host, not the person] The last screen did not paint, so the person has not seen it. The browser reported: ${JSON.stringify(fault)}. Mend it with ComposeUI, or say what is wrong.`;

/** The one loop that every ask enters. Gives why it fell short, if it did. */
export async function runHarness({
  access,
  situation,
  messages,
  paints,
  emit,
  ...parts
}: TurnRequest): Promise<Failure | undefined> {
  let failure = missingKey(access);
  if (failure) return failure;

  const reads: Turn["reads"] = [];
  const read: Turn["gate"]["read"] = async (...request) => {
    const result = await parts.gate.read(...request);
    if (result.ok) reads.push(result.value);
    return result;
  };
  const turn: Turn = { ...parts, reads, gate: { ...parts.gate, read }, model: languageModel(access) };
  const { limits, context } = turn;
  const tools = residentTools(turn);
  const facts = () => turnFacts(turn.ledger.ofRequest(context.requestId));
  const earlierFault = messages.at(-2)?.metadata?.account?.paintFault;

  async function isDone(step: StepResult<ToolSet> | undefined): Promise<boolean> {
    const composed = step?.toolResults.some(({ toolName, output }) => toolName === "ComposeUI" && output.ok);
    for (
      let waited = 0;
      composed && paints && waited < PAINT_WAIT_MS && facts().shown === "emitted" && !context.signal.aborted;
      waited += 100
    )
      await sleep(100);
    const { shown, failures, asked } = facts();
    if (!shown || shown === "paint_failed") return asked || failures >= limits.turnRefusals;
    // A screen that came without a word gets one more step, for the answer in prose.
    return !composed || step?.text.trim() !== "";
  }

  const result = streamText({
    model: turn.model,
    system: systemPrompt(access, situation),
    messages: await recentHistory(messages, tools),
    tools,
    // Nothing of a turn is kept at the provider; reasoning travels back in the history.
    providerOptions: { openai: { store: false } },
    abortSignal: context.signal,
    stopWhen: [stepCountIs(limits.turnSteps), ({ steps }) => isDone(steps.at(-1))],
    prepareStep({ messages: soFar, stepNumber }) {
      const fault = stepNumber === 0 ? earlierFault : facts().paintFault;
      return fault ? { messages: [...soFar, { role: "user", content: paintReport(fault) }] } : undefined;
    },
    onError: ({ error }) => {
      failure ??= explainModelError(error, access);
    },
  });

  try {
    for await (const chunk of result.toUIMessageStream({ sendStart: false, sendFinish: false, onError: messageOf })) {
      if (chunk.type !== "error" && chunk.type !== "abort") emit(chunk);
    }
  } catch (error) {
    failure ??= explainModelError(error, access);
  }

  const { shown, refusals, asked } = facts();
  if (shown || asked || context.signal.aborted) return undefined;
  if (failure) return failure;
  const last = (await result.steps).at(-1);
  if (refusals >= limits.turnRefusals) {
    return fail(
      "refused_surface",
      `The model's screen was refused ${refusals} times.`,
      "Ask again in other words, or choose a stronger model.",
    );
  }
  if (last?.finishReason === "length") {
    return fail(
      "model_error",
      "The model ran out of room before it finished.",
      "Ask for less at once, or give the model a larger context.",
    );
  }
  if (last?.toolCalls.length) {
    return fail(
      "model_error",
      `The turn reached the limit of ${limits.turnSteps} steps.`,
      "Ask for less at once, or raise the limit in Settings.",
    );
  }
  return last?.text.trim()
    ? undefined
    : fail("model_error", "The model gave an empty reply.", "Ask again, or test the model in Settings.");
}

function systemPrompt({ provider }: ModelAccess, situation: Situation): string | SystemModelMessage[] {
  const [head, tail] = [promptHead(), promptTail(situation)];
  // Anthropic caches up to a marked message. Others cache any prefix, and some local models take one system message only.
  if (provider !== "anthropic") return `${head}\n\n${tail}`;
  return [
    { role: "system", content: head, providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } } },
    { role: "system", content: tail },
  ];
}

async function recentHistory(messages: Message[], tools: ToolSet): Promise<ModelMessage[]> {
  const history = await convertToModelMessages(messages, { tools, ignoreIncompleteToolCalls: true });
  let size = 0;
  let start = history.length - 1;
  for (let i = history.length - 1, asks = 0; i >= 0; i--) {
    size += JSON.stringify(history[i]).length;
    // The turn before this one always stays, since a follow-up means nothing without it.
    if (history[i]?.role === "user" && (++asks <= 2 || size <= HISTORY_CHARACTERS)) start = i;
  }
  return history.slice(start).filter(({ content }) => content.length > 0);
}
