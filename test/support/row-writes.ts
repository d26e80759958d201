import { expect } from "vitest";

/** Staging and approving through the verbs of a test app. */
export function rowWrites(call) {
  async function stage(handle: string, args: object) {
    const staged = await call("stage", { handle, args });
    expect(staged.error).toBeUndefined();
    return staged.approval;
  }
  const approve = ({ id, digest }) => call("approve", { id, digest });
  return {
    stage,
    approve,
    /** Gives the approval as it ends, whether or not it took effect. */
    write: async (handle: string, args: object) => (await approve(await stage(handle, args))).approval,
    /** Why it cannot be staged. */
    refusal: async (handle: string, args: object) => (await call("stage", { handle, args })).error,
  };
}
