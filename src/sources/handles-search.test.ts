import { expect, test } from "vitest";
import { openTrackerApp } from "../../test/support/tracker-app.ts";
import { findHandles } from "./handles-search.ts";
import { rankOperations } from "./ranking/rank.ts";

const EFFECTS = { GET: "read", DELETE: "destructive" };

function operation(line, more = {}) {
  const [, name, method, path, summary] = /^(\S+) (\S+) (\S+) (.*)$/.exec(line);
  const required = [...path.matchAll(/{(\w+)}/g)].map(([, each]) => each);
  const effect = EFFECTS[method] ?? "write";
  const remote = { name, effect, summary, input: { required }, columns: [], many: !path.endsWith("}"), ...more };
  return { handle: `gym_${name}`, source: "gym", action: "call", effect, summary, method, path, remote };
}

const gym = [
  operation("old_customers GET /v0/customers List customers", { deprecated: true }),
  operation("locker_customers GET /sites/{site}/admin/lockers/customers List customers"),
  operation("customer GET /customers/{id} Get a customer"),
  operation("customers GET /customers List customers"),
  operation("post_customers_id POST /customers/{id} Updates a customer"),
  operation("post_customers POST /customers Creates a customer"),
  operation("drop DELETE /customers/{id} Deletes a customer"),
  operation("freeze POST /passes/{id}/freeze Freeze a pass"),
  operation("checkins GET /checkins List checkins"),
  operation("passes GET /passes List passes"),
  operation("cancellations GET /cancellations List cancellations"),
];
const ranked = (words) => rankOperations(words, gym).map(({ remote }) => remote.name);

test.each([
  ["who are our clients?", "customers"],
  ["details of that client", "customer"],
  ["Please sign up a new client", "post_customers"],
  ["I'd like to correct a customer's address", "post_customers_id"],
  ["get rid of a customer", "drop"],
  ["deleteCustomer", "drop"],
  ["gym_old_customers", "old_customers"],
  ["gym edit customer address", "post_customers_id"],
  ["freeze Ana's pass", "freeze"],
  ["passes", "passes"],
  ["new customers that are unhappy", "customers"],
  ["make that customer inactive", "post_customers_id"],
  ["any check ins today", "checkins"],
  ["what was cancelled", "cancellations"],
])("%s finds %s", (words, name) => {
  expect(ranked(words)[0]).toBe(name);
});

test("of operations with the same words, the deep and the deprecated come later", () => {
  const lists = ranked("list customers").filter((name) => /^(\w+r_|old_)?customers$/.test(name));
  expect(lists).toEqual(["customers", "locker_customers", "old_customers"]);
});

test("a database's table brings that database's own SQL with it, and what the server calls it", () => {
  const shape = { columns: [], asOf: null, inPlace: true, rows: 9, about: 'The table sales."Orders": One row a sale' };
  const table = {
    handle: "gym_orders",
    source: "gym",
    table: "orders",
    action: "read",
    effect: "read",
    summary: "",
    shape,
  };
  const sql = operation("sql GET /query Run one SELECT", {
    dialect: "PostgreSQL",
    description: ":name is a parameter",
  });
  const found = findHandles("orders", [sql, table], 5);
  expect(found).toMatchObject([
    { handle: "gym_orders", inPlace: true, synced: false, about: shape.about },
    { handle: "gym_sql", about: ":name is a parameter" },
  ]);
  expect(found[0].sqlName).toBeUndefined();
});

test("words that match nothing find nothing, whatever they are", () => {
  for (const words of ["", "?!", "the", "constructor __proto__", "体育館", "x ".repeat(5_000)])
    expect(ranked(words)).toEqual([]);
});

test("a table comes first once it is synced, and says what SQL calls it and how old it is", async () => {
  const { call } = await openTrackerApp({
    synced: false,
    files: { shop: { "sales_2025.csv": "ordertotal\n1\n", "sales_2026.csv": "ordertotal\n1\n" } },
  });
  const find = async (words) => (await call("tools", { words })).results;

  const before = await find("open bugs");
  expect(before[0]).toMatchObject({
    handle: "t_list_tickets",
    effect: "read",
    args: expect.stringMatching(/^{project_id: integer, state\?: open\|closed\|all/),
    columns: expect.arrayContaining(["title"]),
  });
  expect(before.find(({ handle }) => handle === "t_tickets")).toMatchObject({ synced: false });
  expect(JSON.stringify(before)).not.toContain("sqlName");

  await call("sync", { slug: "t" });
  expect((await find("open bugs"))[0]).toMatchObject({
    handle: "t_tickets",
    synced: true,
    sqlName: "t.tickets",
    rows: 24,
    asOf: expect.any(String),
  });
  expect((await find("totals in 2026"))[0].handle).toBe("shop_sales_2026");
  expect((await find("order"))[0].handle).toBe("shop_sales_2025");

  const questions = { backlog: { summary: "Open tickets by project", sql: "SELECT 1", params: { days: 30 } } };
  await call("profile.set", {
    slug: "t",
    text: JSON.stringify({ ...(await call("profile.show", { slug: "t" })).profile, questions }),
  });
  expect((await find("how many bugs are open in each project"))[0]).toMatchObject({
    handle: "t_backlog",
    args: "{days = 30}",
  });
});
