import { expect, test } from "vitest";
import { CYCLE, runFaults } from "./run.mjs";

test("whatever befalls a write, it is sent at most once, as approved, and its receipts agree with the API", async () => {
  const { faults, states } = await runFaults({ seed: 1, writes: CYCLE });
  expect(faults).toEqual([]);
  expect(Object.keys(states)).toEqual(expect.arrayContaining(["expired", "failed", "outcome_unknown", "verified"]));
});
