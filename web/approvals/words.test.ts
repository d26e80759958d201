import fc from "fast-check";
import { expect, test } from "vitest";
import { fieldsOf, parseArgs, withFields } from "./edit-args.ts";
import { askerOf, indentJson, revealed, targetOf, titleOf, whyUnsent } from "./words.ts";

test("indenting JSON changes no token", () => {
  expect(indentJson('{"n":9007199254740993,"n":1.50,"s":"a, {b}:\\" \\u0041","e":[]}')).toBe(
    '{\n  "n": 9007199254740993,\n  "n": 1.50,\n  "s": "a, {b}:\\" \\u0041",\n  "e": []\n}',
  );
  expect(indentJson("a=1, b={2}")).toBe("a=1, b={2}");
  const sameValue = fc.property(fc.json(), (text) => {
    expect(JSON.parse(indentJson(text))).toEqual(JSON.parse(text));
  });
  fc.assert(sameValue, { seed: 1 });
});

test("characters that hide or reorder text are named, and no others", () => {
  expect(revealed("a\u202e\u200bb\u00a0é 漢\n\t\r\u{e0041}")).toEqual([
    "a",
    "U+202E U+200B",
    "b",
    "U+00A0",
    "é 漢\n\t",
    "U+000D U+E0041",
    "",
  ]);
});

test.each([
  [{ before: { id: 9, url: "http://x", number: 2, title: "Bug" } }, "#2 Bug"],
  [{ before: { at: "2026-01-01", iata: "SFO" } }, "SFO"],
  [{ intent: "create", changes: [{ field: "name", after: "New" }] }, "New"],
  [{ args: { key: { a: 1, b: "x" } } }, "a 1, b x"],
])("a target is named as a person would name it: %j", (approval, label) => {
  expect(targetOf({ changes: [], args: {}, ...approval })).toBe(label);
});

test("what a write does and who asked are said plainly", () => {
  expect(titleOf({ summary: "Edit an issue. Only the date is used.", handle: "h" })).toBe("Edit an issue");
  expect(titleOf({ summary: "", handle: "h" })).toBe("h");
  expect(askerOf({ caller: "agent for you" })).toBe("The assistant, for “you”");
});

test("a batch that stopped says why, for that source alone", () => {
  const batch = [{ source: "a", problem: { code: "outcome_unknown" } }, { source: "a" }, { source: "b", drift: [] }];
  expect(whyUnsent(batch[1], batch)).toBe(
    "The rest for a were not sent, because the outcome of an earlier change was unknown.",
  );
  expect(whyUnsent(batch[2], batch)).toContain("no longer as it was shown");
});

test("editing a value leaves the key, the other values and long integers as they were", () => {
  const args = parseArgs('{"key": {"id": 1}, "values": {"id": 2, "note": "a\\r\\nb", "n": 9007199254740993}}');
  const [id, ...rest] = fieldsOf(args, ["id", "note", "n"]);
  expect(withFields(args, [{ ...id, text: "9007199254740995" }, ...rest])).toEqual({
    key: { id: 1 },
    values: { id: "9007199254740995", note: "a\r\nb", n: "9007199254740993" },
  });
  expect(() => withFields(args, [{ ...id, text: "1e999" }])).toThrow("too large");
});
