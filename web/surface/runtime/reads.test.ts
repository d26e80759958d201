import { afterEach, expect, test, vi } from "vitest";
import type { ReadResult } from "../../../src/contract/read.ts";
import { ApiError } from "../../api.ts";
import { keyOf, Reads } from "./reads.ts";

const A = { handle: "sql", args: { state: "A" } };
const B = { handle: "sql", args: { state: "B" } };

/** Reads whose replies the test gives, in any order. */
function open() {
  const asked: { answer: (n: number) => Promise<void>; refuse: () => Promise<void> }[] = [];
  const turn = () => vi.advanceTimersByTimeAsync(0).then(() => undefined);
  vi.useFakeTimers();
  const reads = new Reads(
    () =>
      new Promise((resolve, reject) => {
        asked.push({
          answer(n) {
            resolve({ rows: [{ n }], sources: [{ source: "shop" }] } as unknown as ReadResult);
            return turn();
          },
          refuse() {
            reject(new ApiError({ code: "source_error", message: "Away.", hint: "" }));
            return turn();
          },
        });
      }),
  );
  const shown = (binding: typeof A) => {
    const state = reads.states().get(keyOf(binding));
    return state?.status === "ready" ? state.result.rows[0]?.n : (state?.status ?? "loading");
  };
  return { reads, asked, shown };
}

afterEach(() => vi.useRealTimers());

test("going from A to B and back while both are in flight settles on the last answer", async () => {
  const { reads, asked, shown } = open();
  for (const binding of [A, B, A]) reads.want([binding]);
  await asked[2].answer(3);
  await asked[1].answer(2);
  await asked[0].answer(1);
  expect(shown(A)).toBe(3);
  expect(reads.states().size).toBe(1);
});

test("a return to earlier arguments reads again", async () => {
  const { reads, asked, shown } = open();
  reads.want([A]);
  await asked[0].answer(1);
  reads.want([B]);
  reads.want([A]);
  expect(shown(A)).toBe("loading");
  expect(asked).toHaveLength(3);
});

test("changes during a read cause one more read, and other sources' changes cause none", async () => {
  const { reads, asked, shown } = open();
  reads.want([A, A]);
  reads.sourcesChanged(["shop"]);
  reads.sourcesChanged(["shop"]);
  await asked[0].answer(1);
  await asked[1].answer(2);
  reads.sourcesChanged(["other"]);
  expect(shown(A)).toBe(2);
  expect(asked).toHaveLength(2);
});

test("a failed refresh takes the old rows away, and is tried again until it is unwanted", async () => {
  const { reads, asked, shown } = open();
  reads.want([A]);
  await asked[0].answer(1);
  reads.refresh();
  await asked[1].refuse();
  expect(shown(A)).toBe("failed");

  await vi.runOnlyPendingTimersAsync();
  await asked[2].refuse();
  reads.want([]);
  await vi.runOnlyPendingTimersAsync();
  expect(asked).toHaveLength(3);
});
