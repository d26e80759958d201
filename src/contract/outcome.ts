import type { ErrorCode, Problem } from "./problem.ts";

/** Expected failures are returned; only bugs throw. */
export type Outcome<T> = { ok: true; value: T } | Failure;
export type Failure = { ok: false; problem: Problem };

export const ok = <T>(value: T): Outcome<T> => ({ ok: true, value });

export const fail = (code: ErrorCode, message: string, hint: string): Failure => ({
  ok: false,
  problem: { code, message, hint },
});

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
