import type { ApprovalState } from "../../contract/approval.ts";

export type Step =
  "redraft" | "reject" | "expire" | "approve" | "dispatch" | "succeed" | "fail" | "lose" | "verify" | "annotate";

/**
 * Every move that an approval can make. Nothing leads back to `staged`, and only `staged` leads to `executing`, so a
 * write is sent at most once.
 */
const MOVES: Record<ApprovalState, Partial<Record<Step, ApprovalState>>> = {
  staged: { redraft: "staged", reject: "rejected", expire: "expired", approve: "executing" },
  executing: { dispatch: "executing", succeed: "executed", fail: "failed", lose: "outcome_unknown" },
  outcome_unknown: { succeed: "executed", verify: "verified", fail: "failed", annotate: "outcome_unknown" },
  executed: { verify: "verified", annotate: "executed" },
  verified: {},
  failed: {},
  rejected: {},
  expired: {},
};

export const advance = (state: ApprovalState, step: Step): ApprovalState | undefined => MOVES[state][step];
