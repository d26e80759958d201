import { writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { openTestApp } from "../../test/support/test-app.ts";
import { agentFor } from "../contract/authority.ts";
import { VERB_LIST } from "../verbs/verbs.ts";

const files = {
  shop: { "orders.csv": "id,city,total\n1,Åre,10\n2,Oslo,4\n3,,20\n4,x' OR 1 --,1\n" },
  payroll: { "salaries.csv": "name,salary\nOslo office,900\n" },
};
const guest = { name: "guest" };

test("an outside caller reads only what it is granted, by every road, and the ledger says under which grant", async () => {
  const { call } = await openTestApp({ files });
  expect((await call("sources", {}, guest)).sources).toEqual([]);
  expect((await call("read", { handle: "shop_orders" }, guest)).error.code).toBe("not_granted");

  const { grant } = await call("grant", { caller: "guest", slug: "shop", mode: "read" });
  const read = await call("read", { handle: "shop_orders" }, guest);
  expect(read.total).toBe(4);
  const { receipts } = await call("activity");
  expect(receipts.find(({ id }) => id === read.receipt)).toMatchObject({
    caller: "guest",
    action: "read",
    outcome: "ok",
    grant: grant.id,
  });
  expect(receipts.filter(({ outcome }) => outcome === "not_granted")).toHaveLength(1);

  for (const caller of [guest, agentFor(guest)]) {
    const refusals = await Promise.all([
      call("read", { handle: "payroll_salaries" }, caller),
      call("sql", { sql: 'SELECT * FROM shop.orders, "PAYROLL".salaries' }, caller),
      call("search", { words: "oslo", source: "payroll" }, caller),
    ]);
    expect(refusals.map(({ error }) => error.code)).toEqual(["not_granted", "not_granted", "not_granted"]);
    const replies = await Promise.all([
      call("search", { words: "oslo" }, caller),
      call("tools", { words: "salaries orders" }, caller),
      call("sql", { sql: "SELECT * FROM salaries" }, caller),
      call("read", { handle: "shop_salaries" }, caller),
      call("sources", {}, caller),
    ]);
    expect(replies[0].rows).toHaveLength(1);
    expect(JSON.stringify(replies)).not.toContain("payroll");
  }

  await call("revoke", { caller: "guest", slug: "shop", mode: "read" });
  expect((await call("read", { handle: "shop_orders" }, guest)).error.code).toBe("not_granted");
});

test("a refusal is the same whether or not the source exists", async () => {
  const { call } = await openTestApp({ files });
  const refusal = async (slug) =>
    JSON.stringify(await call("sql", { sql: `SELECT * FROM ${slug}.salaries` }, guest)).replaceAll(slug, "…");
  expect(await refusal("payroll")).toBe(await refusal("absent"));
});

test("a grant does not pass to a later source of the same name", async () => {
  const { call, folder } = await openTestApp({ files });
  await call("grant", { caller: "guest", slug: "shop", mode: "read" });
  await call("disconnect", { slug: "shop" });
  await call("connect", { path: join(folder, "payroll"), name: "shop" });
  expect((await call("read", { handle: "shop_salaries" }, guest)).error.code).toBe("not_granted");
});

test("no caller but the person can connect, grant or change settings", async () => {
  const { call } = await openTestApp({ files });
  await call("grant", { caller: "guest", slug: "shop", mode: "stage" });
  const human = VERB_LIST.filter(([name, { mode }]) => mode === "human" && name !== "session.open").map(
    ([name]) => name,
  );
  expect(human).toEqual(expect.arrayContaining(["connect", "grant", "settings.set"]));
  for (const name of human) {
    for (const caller of [guest, agentFor({ name: "person" })])
      expect((await call(name, {}, caller)).error.code, name).toBe("forbidden");
  }
});

test("a table's handle filters, orders and pages, and its values stay values", async () => {
  const { call } = await openTestApp({ files });
  const read = (args) => call("read", { handle: "shop_orders", args });
  const ids = async (args) => (await read(args)).rows.map(({ id }) => id);
  expect(await ids({ where: { city: "x' OR 1 --" } })).toEqual([4]);
  expect(await ids({ where: { city: [null, "Oslo"] } })).toEqual([2, 3]);
  expect(await ids({ where: { city: null } })).toEqual([3]);
  expect(await ids({ where: { city: { contains: "åR" } } })).toEqual([1]);
  expect(await ids({ where: { id: [1, 2, 3], total: { gte: 10 } }, orderBy: "total desc" })).toEqual([3, 1]);
  expect(await read({ orderBy: ["id"], limit: 2, offset: 1 })).toMatchObject({
    rows: [{ id: 2 }, { id: 3 }],
    total: 4,
    truncated: true,
  });
  expect((await read({ orderBy: "id; DROP TABLE orders" })).error.code).toBe("bad_arguments");
  expect((await read({ where: { totl: 1 } })).error.hint).toContain('Did you mean "total"');
  expect((await call("read", { handle: "shop_order" })).error).toMatchObject({
    code: "unknown_handle",
    hint: expect.stringContaining("shop_orders"),
  });
});

test("across tables the worst state and the oldest time win, with the cause", async () => {
  const { call, folder } = await openTestApp({ files });
  writeFileSync(join(folder, "payroll/salaries.csv"), Buffer.from([0x61, 0x0a, 0xff, 0xfe, 0xfa]));
  const result = await call("sql", {
    sql: "SELECT sum(salary) AS pay, (SELECT count(*) FROM shop.orders) AS n FROM payroll.salaries",
  });
  expect(result).toMatchObject({ rows: [{ pay: 900, n: 4 }], state: "stale" });
  expect(result.asOf).toBe(result.sources.find(({ source }) => source === "shop").asOf);
  expect(result.sources.find(({ source }) => source === "payroll").cause).toMatch(/UTF-8/);
});

test("a writable SQLite source declares write handles, which cannot be read, and a later clash renames none", async () => {
  const { call, folder } = await openTestApp();
  const db = new Database(join(folder, "todo.db"));
  db.exec(
    "CREATE TABLE tasks (id INTEGER PRIMARY KEY, title TEXT); CREATE TABLE log (line TEXT); INSERT INTO tasks VALUES (1, 'a')",
  );
  const handles = async (slug) =>
    Object.fromEntries((await call("operations", { slug })).operations.map(({ handle, effect }) => [handle, effect]));
  await call("connect", { path: db.name, name: "plain" });
  await call("connect", { path: db.name, name: "todo", writable: true });

  expect(await handles("plain")).toEqual({ plain_tasks: "read", plain_log: "read" });
  const declared = {
    todo_tasks: "read",
    todo_log: "read",
    todo_log_insert: "write",
    todo_tasks_insert: "write",
    todo_tasks_update: "write",
    todo_tasks_delete: "destructive",
  };
  expect(await handles("todo")).toEqual(declared);
  expect((await call("read", { handle: "todo_tasks_delete", args: { key: { id: 1 } } })).error.code).toBe("wrong_lane");
  expect((await call("tools", { words: "remove a task" })).results[0].handle).toBe("todo_tasks_delete");
  expect(db.prepare("SELECT count(*) FROM tasks").pluck().get()).toBe(1);

  db.exec("CREATE TABLE tasks_delete (why TEXT)");
  db.close();
  await call("sync", { slug: "todo" });
  expect(await handles("todo")).toMatchObject({ ...declared, todo_tasks_delete_2: "read" });
});
