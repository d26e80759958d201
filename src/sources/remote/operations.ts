import type { CallOperation, QuestionOperation } from "../handles.ts";
import type { Opened } from "./connections.ts";

export type OwnOperation = CallOperation | QuestionOperation;

const known = new WeakMap<Opened, OwnOperation[]>();

/** A remote source's handles, beside those of its tables. They are the same objects while the connection lasts. */
export function ownOperations(source: string, opened: Opened): OwnOperation[] {
  const kept = known.get(opened);
  if (kept) return kept;
  const calls = opened.connection.operations.map((remote): CallOperation => {
    const { name, effect, summary, table, method, path } = remote;
    return { handle: `${source}_${name}`, effect, summary, source, table, method, path, action: "call", remote };
  });
  const taken = new Set([...opened.connection.operations, ...opened.connection.tables].map(({ name }) => name));
  const questions = Object.entries(opened.profile.questions ?? {})
    .filter(([name]) => !taken.has(name))
    .map(([name, question]): QuestionOperation => {
      const { summary } = question;
      return { handle: `${source}_${name}`, effect: "read", summary, source, action: "question", question };
    });
  const all = [...questions, ...calls];
  known.set(opened, all);
  return all;
}
