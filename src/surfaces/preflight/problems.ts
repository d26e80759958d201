import type { ErrorCode, LangProblem, Problem } from "../../contract/problem.ts";

const SAME_CODE: ErrorCode[] = ["unknown_handle", "not_granted", "wrong_lane"];

/** A refusal by the gate, as a problem of the statement that asked. */
export function asLangProblem(statement: string, { code, message, hint }: Problem): LangProblem {
  return { code: SAME_CODE.includes(code) ? (code as LangProblem["code"]) : "bad_arguments", statement, message, hint };
}

export function distinct<T>(items: T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
