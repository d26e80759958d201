import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { refused, succeeded, testSources } from "../test-sources.ts";

const RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const STYLE = { date: 1, moment: 2, percent: 3, euro: 4, zip: 5, duration: 6, days: 7 };

const relations = (targets: [type: string, target: string][]): string =>
  `<Relationships>${targets.map(([type, target], at) => `<Relationship Id="r${at}" Type="${RELATIONS}/${type}" Target="${target}"/>`).join("")}</Relationships>`;
const text = (value: string): string => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
const number = (value: number, style = 0): string => `<c s="${style}"><v>${value}</v></c>`;
const shared = (index: number): string => `<c t="s"><v>${index}</v></c>`;
const row = (...cells: string[]): string => `<row>${cells.join("")}</row>`;

function workbook(sheets: Record<string, string>, { strings = "", from1904 = false } = {}): Uint8Array {
  const names = Object.keys(sheets);
  const codes = ["yyyy\\-mm\\-dd hh:mm", "#,##0.00 [$€-407]", "00000", "[h]:mm", "0 &quot;days&quot;"];
  const parts = {
    "_rels/.rels": relations([["officeDocument", "xl/workbook.xml"]]),
    "xl/_rels/workbook.xml.rels": relations([
      ...names.map((_, at): [string, string] => ["worksheet", `/xl/sheet${at}.xml`]),
      ["styles", "styles.xml"],
      ["sharedStrings", "strings.xml"],
    ]),
    "xl/workbook.xml": `<x:workbook><x:workbookPr date1904="${from1904}"/>${names.map((name, at) => `<x:sheet name="${name}" r:id="r${at}"/>`).join("")}</x:workbook>`,
    "xl/styles.xml": `<styleSheet><numFmts>${codes.map((code, at) => `<numFmt numFmtId="${164 + at}" formatCode="${code}"/>`).join("")}</numFmts>
      <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
      <cellXfs>${[0, 14, 164, 10, 165, 166, 167, 168].map((id) => `<xf numFmtId="${id}"/>`).join("")}</cellXfs></styleSheet>`,
    "xl/strings.xml": `<sst>${strings}</sst>`,
    ...Object.fromEntries(names.map((name, at) => [`xl/sheet${at}.xml`, `<sheetData>${sheets[name]}</sheetData>`])),
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([path, xml]) => [path, strToU8(xml)])), { level: 1 });
}

test("cells come out as the workbook shows them", async () => {
  const cells = {
    date: number(46082, STYLE.date),
    moment: number(46082.5625, STYLE.moment),
    percent: number(0.125, STYLE.percent),
    euro: number(9.5, STYLE.euro),
    zip: number(420, STYLE.zip),
    duration: number(1.0625, STYLE.duration),
    days: number(3, STYLE.days),
    formula: "<c><f>1+2</f><v>3</v></c>",
    paid: '<c t="b"><v>1</v></c>',
    rich: shared(0),
  };
  const strings = "<si><r><t>R&amp;</t></r><r><t>D_x000A_</t></r><rPh><t>reading</t></rPh></si>";
  const sheet = row(...Object.keys(cells).map(text)) + row(...Object.values(cells));
  const table = await testSources().load("Q1 Sales.xlsx", workbook({ Sheet1: sheet }, { strings }));

  expect(table.name).toBe("q1_sales");
  expect(table.rows).toEqual([
    {
      date: "2026-03-01",
      moment: "2026-03-01T13:30:00",
      percent: 0.125,
      euro: 9.5,
      zip: "00420",
      duration: "25:30:00",
      days: 3,
      formula: 3,
      paid: 1,
      rich: "R&D\n",
    },
  ]);
  expect(table.columns.flatMap(({ format }) => format ?? [])).toEqual(["percent", "EUR"]);
});

test("a workbook that counts from 1904 gives the same day", async () => {
  const book = workbook({ A: row(text("due")) + row(number(44620, STYLE.date)) }, { from1904: true });
  expect((await testSources().load("t.xlsx", book)).rows).toEqual([{ due: "2026-03-01" }]);
});

test("each sheet with cells is a table, wherever on the sheet it stands", async () => {
  const offset = `<row r="3"><c r="B3" t="str"><v>n</v></c><c r="D3" t="str"><v>m</v></c></row>
    <row r="900"><c r="B900"><v>1</v></c><c r="D900"><v>2</v></c><c r="XFD900" s="1"/></row>`;
  const { connect, rows } = testSources();
  const book = workbook({ "Open Orders": offset, Blank: "", Staff: row(text("name"), text("role")) });
  expect(succeeded(await connect("t.xlsx", book)).tables).toMatchObject([{ name: "open_orders" }, { name: "staff" }]);
  expect(rows("open_orders")).toEqual([{ n: 1, m: 2 }]);
});

test("a sheet of notes leaves the file's name to the table beside it", async () => {
  const book = workbook({ Notes: row(text("Exported today")), Sheet1: row(text("a"), text("b")) });
  const { tables } = succeeded(await testSources().connect("orders.xlsx", book));
  expect(tables.map(({ name }) => name)).toEqual(["notes", "orders"]);
});

test("errors and formulas without a result are reported, and the column stays numeric", async () => {
  const sheet =
    row(text("k"), text("n")) +
    row(text("a"), number(1)) +
    row(text("b"), '<c t="e"><v>#DIV/0!</v></c>') +
    row(text("c"), "<c><f>A1</f></c>");
  const table = await testSources().load("t.xlsx", workbook({ A: sheet }));
  expect(table).toMatchObject({ rows: [{ n: 1 }, { n: null }, { n: null }], codes: ["uncalculated", "no_value"] });
});

test("an only sheet that is renamed stays the same table, and a removed sheet goes stale", async () => {
  const { connect, write, sources, tables } = testSources();
  const sheet = (n: number) => row(text("n")) + row(number(n));
  succeeded(await connect("one.xlsx", workbook({ "Week 1": sheet(1) })));
  succeeded(await connect("two.xlsx", workbook({ A: sheet(1), B: sheet(2) })));
  write("one.xlsx", workbook({ "Week 2": sheet(2) + row(number(3)) }));
  write("two.xlsx", workbook({ A: sheet(1) }));
  await sources.freshen(["s"]);
  expect(tables()).toMatchObject([
    { name: "a", state: "cached" },
    { name: "b", state: "stale", rows: 1 },
    { name: "one", state: "cached", rows: 2 },
  ]);
});

test("text that is too much to hold in memory still reaches its cells", async () => {
  const strings = Array.from({ length: 200 }, (_, n) => `<si><t>${"x".repeat(100_000)}${n}</t></si>`).join("");
  const sheet = row(text("t")) + row(shared(0)) + row(shared(199));
  const { rows } = await testSources().load("t.xlsx", workbook({ A: sheet }, { strings }));
  expect(rows.map(({ t }) => String(t).slice(100_000))).toEqual(["0", "199"]);
});

test.each([
  ["cut short", workbook({ A: row(text("a")) }).subarray(0, 300)],
  ["not a zip file", strToU8("a,b\n1,2\n")],
  ["another zip file", zipSync({ "a.txt": strToU8("a") })],
  ["broken inside", workbook({ A: "<row><c>" })],
])("a workbook that is %s is refused", async (_, bytes) => {
  const problem = refused(await testSources().connect("t.xlsx", bytes));
  expect(problem).toMatchObject({ code: "bad_file", message: expect.stringContaining("not a whole XLSX workbook") });
});
