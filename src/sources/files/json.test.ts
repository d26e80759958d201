import { expect, test } from "vitest";
import { refused, succeeded, testSources } from "../test-sources.ts";

test.each([
  ["ids.json", '[{"id":9007199254740992},{"id":9007199254740993}]'],
  ["ids.jsonl", '{"id":9007199254740992}\r\n\r\n{"id":9007199254740993}'],
  ["lines.json", '{"id":9007199254740992}\n{"id":9007199254740993}\n'],
])("ids past 2^53 in %s are two rows, exact", async (name, text) => {
  const table = await testSources().load(name, text);
  expect(table.rows).toEqual([{ id: 9007199254740992n }, { id: 9007199254740993n }]);
});

test("keys that differ only in case keep their columns, whatever order they come in next time", async () => {
  const { load, write, sources, rows } = testSources();
  expect((await load("t.json", '[{"tag":"small","Tag":"big"}]')).rows).toEqual([{ tag: "small", Tag_2: "big" }]);
  write("t.json", '[{"Tag":"BIG","tag":"SMALL"}]');
  await sources.freshen(["s"]);
  expect(rows("t")).toEqual([{ tag: "SMALL", Tag_2: "BIG" }]);
});

test("an envelope gives one row an order, with nested fields as columns and lists as JSON", async () => {
  const table = await testSources().load(
    "export.json",
    `{"version":"1","orders":[
      {"id":1,"customer":null,"items":[]},
      {"id":2,"customer":{"name":"Ann","address":{"zip":"00420"}},"items":[{"sku":9007199254740993}]}]}`,
  );
  expect(table).toMatchObject({ name: "export", types: { items: "json" }, codes: ["envelope"] });
  expect(table.rows).toEqual([
    { id: 1, items: "[]", customer_name: null, customer_address_zip: null },
    { id: 2, items: '[{"sku":9007199254740993}]', customer_name: "Ann", customer_address_zip: "00420" },
  ]);
});

test("each list of records in a document is a table", async () => {
  const text = '{"data":{"users":[{"a":1}],"lineItems":[{"b":2},{"b":3}]},"tags":["x"]}';
  const { tables } = succeeded(await testSources().connect("shop.json", text));
  expect(tables).toMatchObject([
    { name: "line_items", rows: 2 },
    { name: "users", rows: 1 },
  ]);
});

test.each([
  ["one record", '{"a":1,"b":["x"]}', [{ a: 1, b: '["x"]' }]],
  [
    "records by key",
    '{"u1":{"n":1},"u2":{"n":2}}',
    [
      { key: "u1", n: 1 },
      { key: "u2", n: 2 },
    ],
  ],
  ["bare values", "[1,null,3]", [{ value: 1 }, { value: null }, { value: 3 }]],
  ["no records", '{"orders":[]}', []],
  ["strings of digits", '[{"a":"12","b":"","c":true}]', [{ a: "12", b: "", c: 1 }]],
  ["mixed types", '[{"a":1},{"a":"x"},{"a":[2]}]', [{ a: "1" }, { a: "x" }, { a: "[2]" }]],
  ["digits that a float would round", '[{"a":0.1234567890123456789012}]', [{ a: "0.1234567890123456789012" }]],
  ["half an emoji", '[{"a":"cut \\ud83d","b":"\\ud83d\\ude00"}]', [{ a: "cut \\ud83d", b: "😀" }]],
  ["a key named __proto__", '[{"__proto__":{"a":1}}]', [{ __proto___a: 1 }]],
])("a file of %s gives its rows", async (_, text, rows) => {
  expect((await testSources().load("t.json", text)).rows).toEqual(rows);
});

test("a key that first appears far down becomes a column, and an object keyed by data stays whole", async () => {
  const records = Array.from({ length: 9_000 }, (_, n) => JSON.stringify({ n, seen: { [`user${n}`]: true } }));
  const table = await testSources().load("t.jsonl", `${records.join("\n")}\n{"late":"2026-03-01"}\n`);
  expect(table.types).toEqual({ n: "integer", seen: "json", late: "date" });
  expect(table.rows).toHaveLength(9_001);
});

test.each([
  ["t.json", '[\n{"a":1},\n{"a":2,}\n]', "bad_file", "line 3"],
  ["t.json", '[{"a":1},{"a":', "bad_file", "ends in the middle"],
  ["t.json", '[{"a":1}] "cut', "bad_file", "ends in the middle"],
  ["t.jsonl", '{"a":1}\n{"a":NaN}\n', "bad_file", "line 2"],
  ["t.jsonl", '{"a":1}\n{"a":2\n{"a":3}\n', "bad_file", "starts on line 2"],
  ["t.json", "", "bad_file", "empty"],
  ["t.json", "[".repeat(5_000), "too_large", "200 levels"],
])("broken JSON is refused with its place (%#)", async (name, text, code, cause) => {
  const problem = refused(await testSources().connect(name, text));
  expect(problem).toMatchObject({ code, message: expect.stringContaining(cause) });
});
