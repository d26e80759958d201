import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import Database from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { refused, succeeded, testSources } from "../../sources/test-sources.ts";
import { indexPath } from "./index-file.ts";
import { openSearchIndex } from "./search-index.ts";

function testSearch() {
  const home = testSources();
  function open() {
    const index = openSearchIndex(home.workspace);
    onTestFinished(index.close);
    return index;
  }
  const index = open();
  const search = (words: string, limit = 50) => index.search(words, home.sources.list(), limit);
  const snippets = async (words: string) => succeeded(await search(words)).rows.map(({ snippet }) => snippet);
  return { ...home, open, index, search, snippets, path: indexPath(home.workspace.mirrorPath("s")) };
}

const lines = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");

test("a hit names its place and carries the whole row, typed as a read gives it", async () => {
  const app = testSearch();
  await app.connect("people.csv", "id,name,city,active,rowid\n9007199254740993,Ada,Lisbon,true,7\n2,Bo,Oslo,false,8");
  await app.connect("other.csv", "word\nnothing");

  expect(succeeded(await app.search("lisbon"))).toMatchObject({
    rows: [
      {
        source: "s",
        table: "people",
        column: "city",
        snippet: "Lisbon",
        row: { id: "9007199254740993", name: "Ada", city: "Lisbon", active: true, rowid: 7 },
      },
    ],
    total: 1,
    truncated: false,
    tables: [
      { source: "s", table: "other" },
      { source: "s", table: "people" },
    ],
  });
  expect(await app.snippets("9007199254740993")).toEqual(["9007199254740993"]);
});

test("case and accents are folded, every word must match, and only the last may be unfinished", async () => {
  const app = testSearch();
  await app.connect("t.csv", "name,city\nCafé Müller,Łódź\nGroße Straße,ΑΘΉΝΑ\nCafeteria,Oslo");

  expect(await app.snippets("CAFE mul")).toEqual(["Café Müller"]);
  expect(await app.snippets("lodz")).toEqual(["Łódź"]);
  expect(await app.snippets("strasse")).toEqual(["Große Straße"]);
  expect(await app.snippets("αθηνα")).toEqual(["ΑΘΉΝΑ"]);
  expect(await app.snippets("oslo cafe")).toHaveLength(1);
  expect(await app.snippets("cafe oslo")).toEqual([]);
});

test("words are found inside unspaced text, but not across two cells", async () => {
  const app = testSearch();
  await app.connect("t.csv", "a,b\n我住在東京都港区,x\n関東,京都\n서울특별시에서,iPhoneケース");

  expect(await app.snippets("東京")).toEqual(["我住在東京都港区"]);
  expect(await app.snippets("서울")).toEqual(["서울특별시에서"]);
  expect(await app.snippets("ケース")).toEqual(["iPhoneケース"]);
});

test("the values of a JSON column are searched, and its keys are not", async () => {
  const app = testSearch();
  await app.connect("t.json", '[{"id":1,"items":[{"label":"line\\nbr\\u00fbl\\u00e9e"}]}]');

  expect(succeeded(await app.search("brulee")).rows).toMatchObject([
    { column: "items", snippet: "line brûlée", row: { items: [{ label: "line\nbrûlée" }] } },
  ]);
  expect(await app.snippets("label")).toEqual([]);
});

test("what looks like FTS syntax is text", async () => {
  const app = testSearch();
  await app.connect("t.csv", "note\ncats NOT dogs\ncats\ntext: <b>near</b> o'brien");

  expect(await app.snippets("cats NOT dogs")).toEqual(["cats NOT dogs"]);
  expect(await app.snippets("text: (NEAR \"o'brien*")).toEqual(["text: <b>near</b> o'brien"]);
  expect(refused(await app.search('"*" -')).code).toBe("bad_input");
  expect(refused(await app.search("a ".repeat(300))).code).toBe("too_large");
});

test("the best rows come first, with the true total, and a long cell is cut around the match", async () => {
  const app = testSearch();
  await app.connect(
    "t.csv",
    `note\n${lines(5, (i) => `${"lorem ipsum ".repeat(40)}heron ${i} ${"dolor ".repeat(40)}`)}\nheron`,
  );

  const { rows, total, truncated } = succeeded(await app.search("heron", 2));

  expect([rows.length, total, truncated]).toEqual([2, 6, true]);
  expect(rows[0]?.snippet).toBe("heron");
  expect(rows[1]?.snippet).toMatch(/^…(lorem |ipsum )+heron 0( dolor)+…$/);
});

test("an old index is never paired with new rows, even for a caller whose list of sources is old", async () => {
  const app = testSearch();
  await app.connect("t.csv", "name\nalpha\nbeta");
  const before = app.sources.list();
  await app.index.refresh(before);
  await app.connect("t.csv", "name\nbeta\ngamma");

  expect(succeeded(await app.index.search("alpha", before, 10)).rows).toEqual([]);
  expect(succeeded(await app.index.search("beta", before, 10)).rows).toMatchObject([{ row: { name: "beta" } }]);
});

test("only the sources that were given are searched", async () => {
  const app = testSearch();
  await app.connect("a.csv", "name\nheron");
  await app.connect("b.csv", "name\nheron", { name: "secret" });
  await app.index.refresh(app.sources.list());

  const found = succeeded(await app.index.search("heron", [succeeded(app.sources.get("s"))], 10));

  expect([found.total, found.tables]).toEqual([1, [{ source: "s", table: "a" }]]);
});

test("after a build is killed, several searches at once all answer in full from one build", async () => {
  const app = testSearch();
  await app.connect("t.csv", `name\n${lines(150_000, (i) => `heron number${i}`)}`);
  const killed = app.open();
  const building = killed.refresh(app.sources.list());
  await expect.poll(() => existsSync(app.path) && statSync(app.path).size, { interval: 5 }).toBeTruthy();
  await killed.close();
  await building;

  const found = await Promise.all([1, 2, 3].map(() => app.open().search("heron", app.sources.list(), 1)));

  expect(found.map((one) => succeeded(one).total)).toEqual([150_000, 150_000, 150_000]);
  const db = new Database(app.path, { readonly: true });
  expect(db.prepare("SELECT id FROM indexes").pluck().all()).toEqual([1]);
  db.close();
});

test("a source that is disconnected during its build leaves no file behind", async () => {
  const app = testSearch();
  await app.connect("t.csv", `name\n${lines(50_000, (i) => `heron number${i}`)}`);
  const building = app.index.refresh(app.sources.list());
  await expect.poll(() => existsSync(app.path), { interval: 5 }).toBe(true);

  succeeded(await app.sources.disconnect("s"));
  await building;

  expect(readdirSync(dirname(app.path))).toEqual([]);
});

test("an index in a newer format is refused and left alone", async () => {
  const app = testSearch();
  await app.connect("t.csv", "name\nheron");
  const db = new Database(app.path);
  db.pragma("user_version = 99");

  expect(refused(await app.search("heron")).code).toBe("newer_format");
  expect(db.prepare("SELECT * FROM sqlite_schema").all()).toEqual([]);
  db.close();
});
