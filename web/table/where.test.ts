import { expect, test } from "vitest";
import type { Filter } from "../../src/contract/explore.ts";
import { whereOf, withoutClashes } from "./where.ts";

const on = (column: string, op: Filter["op"], value: Filter["value"]): Filter => ({ column, op, value });

test("filters become a read handle's conditions", () => {
  const filters = [
    on("state", "=", "TX"),
    on("state", "=", "CA"),
    on("n", ">", 1),
    on("n", "<=", 9),
    on("due", "year", 2026),
  ];
  expect(withoutClashes(filters)).toEqual(filters);
  expect(whereOf(filters)).toEqual({
    state: ["TX", "CA"],
    n: { gt: 1, lte: 9 },
    due: { gte: "2026-01-01", lt: "2027-01-01" },
  });
});

test("an empty value stands for a blank", () => {
  expect(whereOf([on("owner", "=", ""), on("due", "!=", "")])).toEqual({ owner: null, due: { ne: null } });
});

test("no chip is shown that the read would ignore", () => {
  expect(withoutClashes([on("n", ">", 1), on("n", ">", 5)])).toEqual([on("n", ">", 5)]);
  expect(withoutClashes([on("n", "=", 1), on("n", "<", 5)])).toEqual([on("n", "<", 5)]);
  expect(withoutClashes([on("due", ">=", "2020"), on("due", "year", 2026)])).toEqual([on("due", "year", 2026)]);
});

test("a day covers all of its moments, written out or counted from 1970", () => {
  const filters = ["at", "ms"].flatMap((column) => [
    { column, op: ">=" as const, value: "2026-03-01" },
    { column, op: "<=" as const, value: "2026-03-01" },
  ]);
  const columns = [
    { name: "at", type: "datetime" as const },
    { name: "ms", type: "integer" as const, format: "epoch_ms" },
  ];
  expect(whereOf(filters, columns)).toEqual({
    at: { gte: "2026-03-01", lte: "2026-03-01T24:00" },
    ms: { gte: new Date(2026, 2, 1).getTime(), lte: new Date(2026, 2, 2).getTime() - 1 },
  });
});
