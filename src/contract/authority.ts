import { z } from "zod";
import { Problem } from "./problem.ts";
import { Interval } from "./profile.ts";

/** Who is acting. `person`, `agent` and `system` are built in; any other name is an outside caller. */
export type Caller = {
  name: string;
  /** Whom the work is done for. Delegated work gets only what both sides are granted. */
  onBehalfOf?: Caller;
};

export const BUILT_IN_CALLERS = ["person", "agent", "system"];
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
  /** Present when it opens this handle alone. */
  handle: z.string().optional(),
  expiresAt: z.string().optional(),
  expired: z.boolean().optional(),
});
export type Grant = z.infer<typeof Grant>;

export const Operability = z.object({
  operable: z.boolean(),
  /** What decides: a grant's id, or the name of a built-in caller. */
  grant: z.string().optional(),
  /** Why not, and the next step. Beside `operable`, what to expect all the same. */
  problem: Problem.optional(),
});
export type Operability = z.infer<typeof Operability>;

/** What one caller can do now with a source, or with one of its handles. */
export const Access = z.object({
  source: z.string(),
  handle: z.string().optional(),
  /** `unusable`: its description, profile or mirror cannot be opened. `unsynced`: a chosen table has never been loaded. */
  readiness: z.enum(["ready", "unsynced", "unusable"]),
  /** `unset`: it comes from a variable that this process lacks. */
  credential: z.enum(["not_needed", "present", "missing", "unset", "expired"]),
  read: Operability,
  stage: Operability,
});
export type Access = z.infer<typeof Access>;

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
  /** How many identical reads it stands for, from `at` to `lastAt`. Its detail is the last one's. */
  count: z.int(),
  lastAt: z.string(),
  /** The thread whose turn it is part of. */
  thread: z.string().optional(),
});
export type Receipt = z.infer<typeof Receipt>;

export const ActivityFilter = z.strictObject({
  limit: z.int().positive().max(1_000).default(50),
  /** Work done for an outside caller is theirs too. */
  caller: z.string().optional(),
  action: z.string().optional(),
  source: z.string().optional(),
  /** `ok`, an error code, or `not_ok` for all of those. */
  outcome: z.string().optional(),
  approval: z.string().optional(),
  id: z.string().optional(),
  since: z
    .union([Interval, z.iso.date(), z.iso.datetime({ offset: true })], "Give a span such as 2h, a day or an ISO time")
    .optional(),
  before: z.int().optional(),
  after: z.int().optional(),
});
export type ActivityFilter = z.infer<typeof ActivityFilter>;

export const ActivityPage = z.object({
  /** Newest first, by `lastAt`. */
  receipts: z.array(Receipt),
  /** Given as `after`, it brings what follows these. A read that was repeated comes again, with a higher count. */
  cursor: z.int(),
  /** Given as `before`, it brings the page before this one. Absent when there is none. */
  older: z.int().optional(),
});
export type ActivityPage = z.infer<typeof ActivityPage>;
