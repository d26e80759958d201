import type { Output, Reply, Request, VerbName } from "../src/contract/api.ts";
import type { Problem } from "../src/contract/problem.ts";

const TOKEN_KEY = "snappy.token";

/** The person's token is scoped to this origin, port included, and travels only in a header. */
export const session = {
  token: (): string | null => localStorage.getItem(TOKEN_KEY),
  keep: (token: string): void => localStorage.setItem(TOKEN_KEY, token),
  headers: (): Record<string, string> => ({ authorization: `Bearer ${session.token() ?? ""}` }),
};

export class ApiError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

const UNREACHABLE: Problem = {
  code: "source_error",
  message: "Snappy OS is not running.",
  hint: "Start it again with snappy-os. This page reconnects by itself.",
};

export function problemOf(error: unknown): Problem {
  if (error instanceof ApiError) return error.problem;
  return { code: "internal", message: String(error), hint: "Reload the page." };
}

/** Calls a verb, and throws an `ApiError` when it refuses or the server is away. */
export async function call<N extends VerbName>(verb: N, request: Request<N>, signal?: AbortSignal): Promise<Output<N>> {
  let reply: Reply<N>;
  try {
    const headers = { ...session.headers(), "content-type": "application/json" };
    reply = await (
      await fetch(`/api/${verb}`, { method: "POST", headers, body: JSON.stringify(request), signal })
    ).json();
  } catch (error) {
    throw signal?.aborted ? error : new ApiError(UNREACHABLE);
  }
  if (!reply.ok) throw new ApiError(reply.error);
  return reply;
}
