import type { ErrorCode, LangProblem, Problem } from "../../contract/problem.ts";

const CODES: Partial<Record<ErrorCode, LangProblem["code"]>> = {
  unknown_handle: "unknown_handle",
  // A table that was never imported, or a source that does not answer, is a handle that is not ready.
  source_error: "unknown_handle",
  auth_expired: "unknown_handle",
  no_credential: "unknown_handle",
  rate_limited: "unknown_handle",
  not_granted: "not_granted",
  wrong_lane: "wrong_lane",
};

/** A refusal by the gate, as a problem of the statement that asked. */
export function asLangProblem(statement: string, { code, message, hint }: Problem): LangProblem {
  return { code: CODES[code] ?? "bad_arguments", statement, message, hint };
}

export function distinct<T>(items: T[]): T[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}
