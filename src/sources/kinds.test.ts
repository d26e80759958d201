import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, test } from "vitest";
import { SOURCE_KINDS } from "./kinds.ts";
import { refused, succeeded, testSources } from "./test-sources.ts";

/** For each kind, a file that holds the table `items` with the column `n`. */
const FIXTURES: Record<string, { file: string; content(values: number[]): Uint8Array }> = {
  files: { file: "items.csv", content: (values) => Buffer.from(["n", ...values].join("\n")) },
  sqlite: {
    file: "items.db",
    content: (values) =>
      new Database(":memory:")
        .exec(`CREATE TABLE items AS SELECT value AS n FROM json_each('[${values}]')`)
        .serialize(),
  },
};
const BROKEN = '"never closed';

describe.each(SOURCE_KINDS.map(({ name }) => name))("a source of kind %s", (kind) => {
  const { file, content } = FIXTURES[kind];

  async function connected() {
    const home = testSources();
    const source = succeeded(await home.connect(file, content([1, 2])));
    return { ...home, source, path: join(home.folder, file) };
  }

  test("is imported at once, and announced", async () => {
    const { source, rows, path, workspace, clock } = await connected();
    expect(source).toMatchObject({ slug: "s", kind, state: "cached", location: path, writable: false });
    expect(source.tables).toMatchObject([{ name: "items", rows: 2, complete: true, asOf: clock.now.toISOString() }]);
    expect(source.progress).toBeUndefined();
    expect(rows("items")).toEqual([{ n: 1 }, { n: 2 }]);
    expect(workspace.changes.since(0).changes).toEqual([
      { topic: "progress", key: "s" },
      { topic: "sources", key: "s" },
    ]);
  });

  test("never ages, and is not imported again, while its file is unchanged", async () => {
    const { source, sources, clock } = await connected();
    clock.now = new Date("2099-01-01");
    expect(succeeded(await sources.sync("s", {}))).toEqual(source.tables);
    const [again] = succeeded(await sources.sync("s", { full: true }));
    expect(again?.version).not.toBe(source.tables[0]?.version);
  });

  test("follows its file while watched", async () => {
    const { sources, write, rows, path } = await connected();
    sources.watch();
    renameSync(write("next", content([3, 4])), path);
    await expect.poll(() => rows("items")).toEqual([{ n: 3 }, { n: 4 }]);
  });

  test("keeps its rows, stale, when the file breaks, and tries again only when it changes", async () => {
    const { source, sources, write, rows, tables, workspace } = await connected();
    write(file, BROKEN);
    await sources.freshen(["s"]);
    const problem = { code: "bad_file", message: expect.stringContaining(file) };
    expect(tables()).toMatchObject([{ ...source.tables[0], state: "stale", problem }]);
    expect(rows("items")).toHaveLength(2);

    const { cursor } = workspace.changes.since(undefined);
    await sources.freshen(["s"]);
    expect(workspace.changes.since(cursor).changes).toEqual([]);

    write(file, content([5]));
    await sources.freshen(["s"]);
    expect(tables()).toMatchObject([{ state: "cached", rows: 1 }]);
    expect(tables()[0]?.problem).toBeUndefined();
  });

  test("keeps its rows, stale, when the file is gone, even through a full sync", async () => {
    const { sources, path } = await connected();
    rmSync(path);
    const tables = succeeded(await sources.sync("s", { full: true }));
    expect(tables).toMatchObject([{ state: "stale", rows: 2, problem: { code: "not_found" } }]);
  });

  test("leaves nothing behind when its first import fails", async () => {
    const { connect, sources, workspace } = testSources();
    expect(refused(await connect(file, BROKEN)).code).toBe("bad_file");
    expect(sources.list()).toEqual([]);
    expect(readdirSync(join(workspace.home, "mirrors"))).toEqual([]);
  });

  test("is refused past the size limit", async () => {
    const { connect, workspace } = testSources();
    workspace.settings.set("limits", { fileBytes: 3 });
    expect(refused(await connect(file, content([1, 2]))).code).toBe("too_large");
  });

  test("can be dropped on the page, and the copy goes with the source", async () => {
    const { sources, workspace } = testSources();
    const id = succeeded(await sources.saveUpload(`../${file}`, new Blob([content([7])]).stream()));
    const source = succeeded(await sources.connect({ uploads: [id] }));
    expect(source).toMatchObject({ slug: "items", kind, location: file, tables: [{ rows: 1 }] });
    succeeded(await sources.disconnect("items"));
    expect(readdirSync(join(workspace.home, "uploads"))).toEqual([]);
  });

  test("is disconnected without touching the person's file", async () => {
    const { sources, workspace, path, write } = await connected();
    const neighbour = write("../home/mirrors/s2.search.db", "");
    write("../home/mirrors/s.search.db", "");
    succeeded(await sources.disconnect("s"));
    expect(readdirSync(join(workspace.home, "mirrors"))).toHaveLength(1);
    expect(existsSync(neighbour)).toBe(true);
    expect(readFileSync(path).equals(content([1, 2]))).toBe(true);
    expect(refused(sources.get("s")).code).toBe("not_found");
  });
});
