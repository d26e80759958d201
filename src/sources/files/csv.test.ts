import fc from "fast-check";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { refused, testSources } from "../test-sources.ts";

const PLAIN = [
  { sku: "a", qty: 1, day: "2026-03-01" },
  { sku: "b, c", qty: 2, day: "2026-03-02" },
];

test.each([
  ["a byte-order mark", '\ufeffsku,qty,day\na,1,2026-03-01\n"b, c",2,2026-03-02\n'],
  ["a title and an empty line", 'Stock report\n\nsku,qty,day\na,1,2026-03-01\n"b, c",2,2026-03-02\n'],
  ["a title padded with separators", 'Stock,,\n,,\nsku,qty,day\na,1,2026-03-01\n"b, c",2,2026-03-02\n,,\n'],
  ["export details", '# By: me, today\nAccount,12\n\nsku,qty,day\na,1,2026-03-01\n"b, c",2,2026-03-02\n'],
  ["a row of groups", 'Item,,When\nsku,qty,day\na,1,2026-03-01\n"b, c",2,2026-03-02\n'],
  ["Windows and Unix line ends", 'sku,qty,day\r\na,1,"2026-03-01"\r\n"b, c",2,2026-03-02\n'],
  ["old Mac line ends", 'sku,qty,day\ra,1,2026-03-01\r"b, c",2,2026-03-02'],
  ["tabs", "sku\tqty\tday\na\t1\t2026-03-01\nb, c\t2\t2026-03-02\n"],
  ["Excel's separator line", "sep=|\nsku|qty|day\na|1|2026-03-01\nb, c|2|2026-03-02\n"],
  ["a space after each separator", 'sku, qty, day\na, 1, 2026-03-01\n"b, c", 2, "2026-03-02"\n'],
  ["a space after most separators", 'sku, qty, day\na, 1, 2026-03-01\n"b, c","2", 2026-03-02\n'],
  ["a row of units", 'sku,qty,day\n,kg,\na,1,2026-03-01\n"b, c",2,2026-03-02\n'],
  ["trailing separators and empty rows", 'sku,qty,day,\na,1,2026-03-01,\n\n  \n"b, c",2,2026-03-02,\n\n'],
  ["a row of totals", 'sku,qty,day\na,1,2026-03-01\n"b, c",2,2026-03-02\nTotal,3,\n'],
])("a file with %s gives the same table as a plain one", async (_, text) => {
  expect((await testSources().load("stock.csv", text)).rows).toEqual(PLAIN);
});

test("a last row named Total that is not the sum stays", async () => {
  const table = await testSources().load("oil.csv", "firm,wells\nShell,10\nBP,7\nTotal,9\n");
  expect(table.rows).toHaveLength(3);
  expect(table.codes).toEqual(["totals_kept"]);
});

test.each([
  ["an empty corner", ",city\nann,Oslo\nbo,Rome\n", ["column_1", "city"], 2],
  ["years for names", "Population\n\ncountry,2025,2026\nPeru,1,2\n", ["country", "2025", "2026"], 1],
  ["no header", "1,2.5\n3,4.5\n", ["column_1", "column_2"], 2],
  ["one column", "note\nplain\nthis; that\nmore\n", ["note"], 3],
  ["repeated and reserved names", "order,id,ID,id_2\n1,2,3,4\n", ["order", "id", "ID_3", "id_2"], 1],
  [
    "repeated names in groups",
    ",Q1,,Q2,\nshop,in,out,in,out\na,1,2,3,4\n",
    ["shop", "Q1 in", "Q1 out", "Q2 in", "Q2 out"],
    1,
  ],
  ["names that look like SQL", '"a"" TEXT); --",__proto__\nx,y\n', ['a" TEXT); --', "__proto__"], 1],
  ["no rows", "a,b\n", ["a", "b"], 0],
])("a file with %s keeps every column and row", async (_, text, names, rows) => {
  const table = await testSources().load("t.csv", text);
  expect(table.columns.map(({ name }) => name)).toEqual(names);
  expect(table.rows).toHaveLength(rows);
});

test("semicolons with decimal commas give two columns and the right amount", async () => {
  const table = await testSources().load("ventas.csv", "Año;Importe\n2026;1.042,50\n");
  expect(table.rows).toEqual([{ Año: 2026, Importe: 1042.5 }]);
});

test.each([
  ["windows-1252", Buffer.from("name\nJos\xe9 \x80\n", "latin1")],
  ["utf-16le", Buffer.from("\ufeffname\nJosé €\n", "utf16le")],
  ["utf-16be", Buffer.from("\ufeffname\nJosé €\n", "utf16le").swap16()],
])("%s is refused by name, and read right once it is given", async (encoding, bytes) => {
  const { connect, load } = testSources();
  const problem = refused(await connect("people.csv", bytes));
  expect(problem.code).toBe("bad_encoding");
  expect(problem.hint).toContain(`--encoding ${encoding}`);
  expect((await load("people.csv", bytes, { encoding })).rows).toEqual([{ name: "José €" }]);
});

test.each([
  ["an unclosed quote", 'a,b\n1,2\n3,"x\n4,5\n', "bad_file", "row 3"],
  ["a stray quote", 'a,b\n1,"6" nail"\n', "bad_file", "row 2"],
  ["a row that is too wide", "a,b\n1,2\n3,4\n5,6,7\n", "bad_file", "row 4 has 3 values"],
  ["a name that slipped", "name,age\nAnn,3\nLee,Bo,old\nCy,4\n", "bad_file", "row 3 has 3 values"],
  ["nothing in it", " \n\n", "bad_file", "empty"],
  ["a web page in it", "<!DOCTYPE html><p>Sign in", "bad_file", "web page"],
  ["a bad byte far down", Buffer.from(`a\n${"x\n".repeat(90_000)}\xe9\n`, "latin1"), "bad_encoding", "UTF-8"],
  ["too many columns", `${Array.from({ length: 1901 }, (_, n) => `c${n}`)}\n`, "too_large", "1,900 columns"],
])("a file with %s is refused with the cause", async (_, content, code, cause) => {
  const { connect, sources } = testSources();
  expect(refused(await connect("t.csv", content))).toMatchObject({ code, message: expect.stringContaining(cause) });
  expect(sources.list()).toEqual([]);
});

test("a short row is filled with nulls and reported", async () => {
  const table = await testSources().load("t.csv", "a,b\n1,2\n3\n");
  expect(table.rows).toEqual([
    { a: 1, b: 2 },
    { a: 3, b: null },
  ]);
  expect(table.warnings[0]?.message).toContain("row 3");
});

test("any text survives, wherever the chunks of the file are cut", async () => {
  const piece = fc.constantFrom('"', ",", "\n", "\r\n", ";", " ", "é", "😀", "x", "\t", "\\");
  const text = fc.array(piece, { maxLength: 12 }).map((pieces) => `t${pieces.join("")}`);
  const rows = fc.sample(fc.record({ a: text, b: text }), { seed: 7, numRuns: 30_000 });
  expect((await testSources().load("t.csv", Papa.unparse(rows))).rows).toEqual(rows);
});

test.each([
  ["names what it sums", "Total sales,1560\n"],
  ["has no label", ",1560\n"],
  ["has notes under it", "Total,1560\n\nMade on 1 May by the tills\nConfidential\n"],
])("a row of totals that %s is left out, and said to be", async (_, end) => {
  const table = await testSources().load("a.csv", `Region,Sales\nNorth,1200\nSouth,300\nWest,50\nEast,10\n${end}`);
  expect(table.rows.map(({ Sales }) => Sales)).toEqual([1200, 300, 50, 10]);
  expect(table.codes).toContain("totals_row");
});

test("a last row that only looks like a total is data, and subtotals are kept with a warning", async () => {
  const shops = await testSources().load("a.csv", "Shop,Sales\nAldi,12\nLidl,3\nTotal Wine,9\n");
  expect([shops.rows.length, shops.codes]).toEqual([3, []]);
  const gaps = await testSources().load("a.csv", "Shop,Sales\nAldi,1\n,1\nLidl,1\n,3\n");
  expect([gaps.rows.length, gaps.codes]).toEqual([4, []]);
  const pivot = await testSources().load("a.csv", "Shop,Sales\nNorth,1\nNorth,2\nNorth Total,3\nSouth,4\n");
  expect([pivot.rows.length, pivot.codes]).toEqual([4, ["subtotal_rows"]]);
});

test("a file caught in the middle of a row keeps the last good rows, and a short note at its end is no cut", async () => {
  const { load, write, sources, tables, rows } = testSources();
  await load("a.csv", "id,n,c\n1,200,a\n2,300,b");
  write("a.csv", "id,n,c\n1,200,a\n2,3");
  await sources.freshen(["s"]);
  expect(tables()).toMatchObject([
    { state: "stale", problem: { message: expect.stringContaining("middle of row 3") } },
  ]);
  expect(rows("a").map(({ n }) => n)).toEqual([200, 300]);

  expect((await testSources().load("a.csv", "id,n,c\n1,200,a\n2,3\n")).codes).toEqual(["short_rows"]);
  expect((await testSources().load("a.csv", "id,n,c\nx,200,a\nMade by the tills")).codes).toEqual(["short_rows"]);
});
