import type { z } from "zod";
import { fail, type Outcome, ok } from "./outcome.ts";
import type { ErrorCode } from "./problem.ts";

/** Checks input against its schema, and says in one line what is wrong and where. */
export function validate<S extends z.ZodType>(
  schema: S,
  input: unknown,
  code: ErrorCode,
  hint: string,
): Outcome<z.output<S>> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return ok(parsed.data);
  const faults = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length ? `${path.join(".")}: ${message}` : message));
  return fail(code, `${faults.join("; ")}.`, hint);
}
