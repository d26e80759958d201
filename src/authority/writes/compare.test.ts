import { expect, test } from "vitest";
import { driftBetween, holds } from "./compare.ts";
import { judge } from "./judge.ts";

test.each([
  ["closed", "closed", true],
  ["closed", "Closed", false],
  ["007", "7", false],
  [7, "7.0", true],
  [true, 1, true],
  [0, "", false],
  [0, " ", false],
  [false, null, false],
  [null, "", true],
  [[], null, true],
  [null, "null", false],
  ["a", undefined, undefined],
  ["2026-03-01T01:00+01:00", "2026-03-01 00:00:00", true],
  ["2026-03-01", "2026-03-01T23:59:59Z", false],
  [["a", "b"], ["b", "a"], true],
  [["a", "a"], ["a", "b"], false],
  [["a"], ["a", "b"], false],
  [[], ["a"], false],
  [[3], [{ id: 3, name: "bug" }], undefined],
  [3, { id: 3 }, undefined],
  [{ city: "Oslo" }, { city: "Oslo", zip: "0150" }, true],
  [{ city: "Oslo", zip: "1" }, { city: "Oslo", zip: "2" }, false],
  [{ constructor: "x" }, { other: 1 }, undefined],
])("%j, held as %j: %s", (sent, held, verdict) => {
  expect(holds(sent, held)).toBe(verdict);
});

const [one, edited, two] = [{ id: 1, open: 5 }, { id: 1, open: 6 }, { id: 2 }];

test.each([
  ["a changed value", "http", {}, { a: 1, b: 1 }, { a: 2, b: 1 }, ["a"]],
  ["keys in another order", "sql", {}, { a: { x: 1, y: 2 } }, { a: { y: 2, x: 1 } }, []],
  ["a null that is left out", "http", {}, { a: null }, {}, []],
  ["a number that JSON cannot hold", "sql", {}, { a: null, b: 0 }, { a: Number.POSITIVE_INFINITY, b: -0 }, []],
  ["a change in what an API's row refers to", "http", {}, { a: one, b: [one] }, { a: edited, b: [edited] }, []],
  ["a reference to another thing", "http", {}, { a: one, b: [one] }, { a: two, b: [one, two] }, ["a", "b"]],
  ["a change inside what the write sets", "http", { a: {} }, { a: one, b: one }, { a: edited, b: edited }, ["a"]],
  ["a change inside a JSON column", "sql", {}, { a: one, b: [one] }, { a: edited, b: [edited] }, ["a", "b"]],
  ["a row that has appeared", "http", {}, null, { constructor: 1 }, ["constructor"]],
])("drift, given %s", (_, type, values, before, now, fields) => {
  expect(driftBetween({ payload: { type }, values }, before, now).map(({ field }) => field)).toEqual(fields);
});

const replied = (before, reply = undefined) => ({ before, reply, proof: "reply_only" });
const lost = (before) => ({ before, proof: "none" });

test.each([
  ["a value that moved", "update", { a: 2 }, lost({ a: 1 }), { a: 2 }, "confirmed"],
  ["the old value", "update", { a: 2 }, replied({ a: 1 }, { a: 2 }), { a: 1 }, "not_yet"],
  ["a value that the source altered", "update", { a: 100 }, replied({ a: 1 }, { a: 50 }), { a: 50 }, "unconfirmable"],
  ["no change, beside a reply", "update", { a: 1 }, replied({ a: 1 }), { a: 1 }, "confirmed"],
  ["no change, and no reply", "update", { a: 1 }, lost({ a: 1 }), { a: 1 }, "unconfirmable"],
  [
    "no change, and the person's word",
    "update",
    { a: 1 },
    { before: { a: 1 }, proof: "by_hand" },
    { a: 1 },
    "unconfirmable",
  ],
  ["no reply, and no earlier read", "update", { a: 2 }, lost(undefined), { a: 2 }, "unconfirmable"],
  ["only the field that did not change", "update", { a: 1, pin: "x" }, replied({ a: 1 }), { a: 1 }, "unconfirmable"],
  ["one of two changed fields", "update", { a: 2, pin: "x" }, replied({ a: 1 }), { a: 2 }, "confirmed"],
  ["a list in its old order", "update", { a: [2, 1] }, replied({ a: [1, 2] }), { a: [1, 2] }, "not_yet"],
  ["a list in its new order", "update", { a: [2, 1] }, replied({ a: [1, 2] }), { a: [2, 1] }, "confirmed"],
  ["a key that was to go", "update", { a: { x: 1 } }, replied({ a: { x: 1, y: 2 } }), { a: { x: 1, y: 2 } }, "not_yet"],
  ["a new row", "create", { a: 1 }, replied(undefined), { a: 1 }, "confirmed"],
  ["no new row", "create", { a: 1 }, replied(undefined), null, "not_yet"],
  ["no way to find the row", "create", { a: 1 }, lost(undefined), undefined, "unconfirmable"],
  ["a row that has gone", "delete", {}, lost({ a: 1 }), null, "confirmed"],
  ["a row that is still there", "delete", {}, replied({ a: 1 }), { a: 1 }, "not_yet"],
  ["no row, where none was seen", "delete", {}, lost(undefined), null, "unconfirmable"],
  ["an action's target", "other", { a: 2 }, replied({ a: 1 }), { a: 2 }, "unconfirmable"],
])("a read that shows %s", (_, intent, values, known, row, result) => {
  expect(judge({ intent, values, payload: { type: "http" } }, known, row).result).toBe(result);
});
