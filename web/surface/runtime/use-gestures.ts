import { useCallback, useLayoutEffect, useRef } from "react";
import type { ASTNode } from "#openui/core";
import { useTriggerAction } from "#openui/react";
import { evaluateNow, type Inputs } from "./frame.ts";
import type { Host } from "./host.ts";
import { type Effects, runAction } from "./run-action.ts";
import type { Writes } from "./writes.ts";

type Scene = Pick<Effects, "refresh" | "ask" | "openLink"> & {
  inputs: Inputs;
  /** Absent until the program is finished and stored. */
  writes: Writes | undefined;
};

/** Runs buttons' actions. A step that waited for an approval acts on the scene as it is by then. */
export function useGestures(scene: Scene): Host["run"] {
  const triggerAction = useTriggerAction();
  const now = useRef(scene);
  useLayoutEffect(() => {
    now.current = scene;
  });

  return useCallback(
    (action, label, answers) => {
      const { inputs, writes } = now.current;
      const { program, getState } = inputs;
      if (!writes) return;
      // A write takes the state and rows of the gesture, with its own steps' changes, and nothing that was typed since.
      const state = new Map(Object.keys(program.stateDeclarations).map((name) => [name, getState(name)]));
      const asAtGesture = (node: ASTNode): unknown =>
        evaluateNow(node, {
          ...inputs,
          getState: (name) => state.get(name) ?? null,
          mutations: writes.mutations.get(),
        });

      void runAction(action, label, answers, {
        evaluate: (node) => evaluateNow(node, { ...now.current.inputs, mutations: writes.mutations.get() }),
        changeState(step) {
          void triggerAction(label, undefined, { steps: [step] });
          for (const name of step.type === "set" ? [step.target] : step.targets) state.set(name, getState(name));
        },
        refresh: (name) => now.current.refresh(name),
        ask: (text) => now.current.ask(text),
        openLink: (address) => now.current.openLink(address),
        stage: (batch) => writes.stage(batch.map(asAtGesture)),
        async run(name) {
          const { toolAST, argsAST } = program.mutationStatements.find(({ statementId }) => statementId === name) ?? {};
          return toolAST
            ? writes.run(name, asAtGesture({ k: "Arr", els: [toolAST, argsAST ?? { k: "Null" }] }))
            : false;
        },
      });
    },
    [triggerAction],
  );
}
