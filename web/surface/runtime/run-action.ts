import type { ActionStep, ASTNode } from "#openui/core";
import { isWithheld } from "../../../src/lang/withheld.ts";

export type Effects = {
  evaluate: (node: ASTNode) => unknown;
  /** Hands a step to OpenUI, which owns the state. */
  changeState: (step: ActionStep) => void;
  refresh: (query: string) => void;
  ask: (text: string) => void;
  openLink: (address: string) => void;
  refuseWrite: () => void;
};

/** Runs a button's steps in order. A button with no action sends its label to the assistant, as in OpenUI. */
export function runAction(action: unknown, label: string, answers: string[], effects: Effects): void {
  const plan = (action ?? { type: "continue_conversation" }) as { steps?: ActionStep[] };
  const steps = plan.steps ?? [plan as ActionStep];

  for (const step of steps) {
    if (step.type === "continue_conversation") {
      effects.ask([step.message || label, step.context, ...answers].filter(Boolean).join("\n"));
    } else if (step.type === "open_url") effects.openLink(step.url);
    else if (step.type === "reset") effects.changeState(step);
    else if (step.type === "set") {
      const value = effects.evaluate(step.valueAST);
      if (isWithheld(value)) return;
      effects.changeState({ ...step, valueAST: literal(value) });
    } else if (step.type === "run" && step.refType === "query") effects.refresh(step.statementId);
    else {
      // The steps after a write take it for done: they clear the form, or say "Saved".
      effects.refuseWrite();
      return;
    }
  }
}

function literal(value: unknown): ASTNode {
  if (typeof value === "string") return { k: "Str", v: value };
  if (typeof value === "number") return { k: "Num", v: value };
  if (typeof value === "boolean") return { k: "Bool", v: value };
  if (typeof value !== "object" || value === null) return { k: "Null" };
  if (Array.isArray(value)) return { k: "Arr", els: value.map(literal) };
  return { k: "Obj", entries: Object.entries(value).map(([key, item]) => [key, literal(item)]) };
}
