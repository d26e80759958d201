import { z } from "zod";

/** Who is acting. `person`, `agent` and `system` are built in; any other name is an outside caller. */
export type Caller = {
  name: string;
  /** Whom the work is done for. Delegated work gets only what both sides are granted. */
  onBehalfOf?: Caller;
};

export const PERSON: Caller = { name: "person" };
export const SYSTEM: Caller = { name: "system" };
export const agentFor = (caller: Caller): Caller => ({ name: "agent", onBehalfOf: caller });

export const GrantMode = z.enum(["read", "stage"]);
export type GrantMode = z.infer<typeof GrantMode>;

export const Grant = z.object({
  id: z.string(),
  caller: z.string(),
  source: z.string(),
  mode: GrantMode,
  at: z.string(),
});
export type Grant = z.infer<typeof Grant>;

/** A row of the activity ledger. */
export const Receipt = z.object({
  id: z.string(),
  at: z.string(),
  caller: z.string(),
  action: z.string(),
  object: z.string(),
  /** `ok`, or an error code. */
  outcome: z.string(),
  /** What allowed it: a grant's id, or the name of a built-in caller. */
  grant: z.string().nullable(),
  requestId: z.string().nullable(),
  detail: z.record(z.string(), z.unknown()),
});
export type Receipt = z.infer<typeof Receipt>;
