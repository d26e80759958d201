import { expect, test } from "vitest";
import { withDates } from "./moving-dates.ts";

test("dates move with the day, at any depth, and other braces stay", () => {
  const args = {
    from: "{today-1d}T00:00:00Z",
    range: { to: ["{today}", "{today+1d:epoch_seconds}"] },
    q: "{todays}",
    n: 5,
  };
  expect(withDates(args, new Date("2024-03-01T23:59:00Z"))).toEqual({
    from: "2024-02-29T00:00:00Z",
    range: { to: ["2024-03-01", "1709337600"] },
    q: "{todays}",
    n: 5,
  });
});
