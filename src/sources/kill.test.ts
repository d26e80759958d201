import { once } from "node:events";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { testHome } from "../../test/support/home.ts";

const LARGE = `n,text\n${"1,some words to make the row longer\n".repeat(1_000_000)}`;

/** Kills a connect once it has committed staged rows to the mirror of `slug`. */
async function killConnect({ start, home }: ReturnType<typeof testHome>, slug: string, ...args: string[]) {
  const child = start("connect", "--name", slug, ...args);
  const mirror = join(home, "mirrors", `${slug}.db`);
  while (child.exitCode === null && !(existsSync(mirror) && statSync(mirror).size > 1_000_000)) await sleep(5);
  expect(child.kill("SIGKILL")).toBe(true);
  await once(child, "exit");
}

function tablesIn(path: string): unknown[] {
  const db = new Database(path, { readonly: true });
  const names = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
  db.close();
  return names;
}

test("a kill during an import loses no row, and the next read clears what it left", async () => {
  const home = testHome();
  const mirror = join(home.home, "mirrors", "s.db");
  await home.run("connect", home.file("t.csv", "n,text\n7,old\n"), "--name", "s");
  const before = tablesIn(mirror);

  await killConnect(home, "s", home.file("next.csv", LARGE), "--into", "t");
  expect(tablesIn(mirror)).toContainEqual(expect.stringContaining("_snappy_staging"));
  expect(await home.run("sql", "SELECT * FROM s.t")).toMatchObject({ rows: [{ n: 7, text: "old" }], state: "cached" });
  expect(tablesIn(mirror)).toEqual(before);
});

test("a kill during a first import leaves no source, and the next import clears its mirror", async () => {
  const home = testHome();
  await killConnect(home, "first", home.file("large.csv", LARGE));
  expect(await home.run("sources")).toMatchObject({ sources: [] });

  await home.run("connect", home.file("t.csv", "n\n1\n"), "--name", "s");
  expect(readdirSync(join(home.home, "mirrors")).filter((file) => file.startsWith("first."))).toEqual([]);
});
