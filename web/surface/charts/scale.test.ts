import fc from "fast-check";
import { expect, test } from "vitest";
import { niceScale } from "./scale.ts";

test.each([
  [[3, 97], true, [0, 20, 40, 60, 80, 100]],
  [[-12, 30], true, [-20, -10, 0, 10, 20, 30]],
  [[-8, -3], true, [-8, -6, -4, -2, 0]],
  [[1, 2], true, [0, 1, 2]],
  [[0, 0], true, [0, 1]],
  [[0.11, 0.29], false, [0.1, 0.15, 0.2, 0.25, 0.3]],
])("the axis for %j has round ticks", (values, fromZero, ticks) => {
  expect(niceScale(values, 4, fromZero).ticks).toEqual(ticks);
});

test("an axis holds every value in a few ticks", () => {
  const value = fc.tuple(fc.integer(), fc.integer({ min: -12, max: 9 })).map(([digits, power]) => digits * 10 ** power);
  fc.assert(
    fc.property(fc.array(value, { minLength: 1 }), fc.boolean(), (values, fromZero) => {
      const { ticks, share } = niceScale(values, 5, fromZero);
      expect(ticks.length).toBeLessThanOrEqual(9);
      for (const one of values) expect(Math.abs(share(one) - 0.5)).toBeLessThan(0.501);
    }),
    { seed: 1 },
  );
});
