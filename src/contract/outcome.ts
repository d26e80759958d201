import type { ErrorCode, Problem } from "./problem.ts";

/** Expected failures are returned; only bugs throw. */
export type Outcome<T> = { ok: true; value: T } | Failure;
export type Failure = {
  ok: false;
  problem: Problem;
  /** What was done all the same. A reply carries it beside the error. */
  partial?: object;
};

export const ok = <T>(value: T): Outcome<T> => ({ ok: true, value });

export const fail = (code: ErrorCode, message: string, hint: string): Failure => ({
  ok: false,
  problem: { code, message, hint },
});

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** An outcome as every door sends it. */
export const toReply = <T extends object>(outcome: Outcome<T>): ({ ok: true } & T) | { ok: false; error: Problem } =>
  outcome.ok ? { ok: true, ...outcome.value } : { ok: false, error: outcome.problem, ...outcome.partial };

export const mapOk = <T, U>(outcome: Outcome<T>, change: (value: T) => U): Outcome<U> =>
  outcome.ok ? ok(change(outcome.value)) : outcome;
