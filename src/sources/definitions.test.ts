import { join } from "node:path";
import { expect, test } from "vitest";
import { openTestApp } from "../../test/support/test-app.ts";

const orders =
  "id,amount,Currency,fee_cents,created_at,updatedAt,load_time,start_time,views,price\n" +
  "1,1050,USD,30,1767225600,1767225600000,250,2026010109,1767225600,$4.50\n" +
  "2,500,JPY,10,0,1767312000000,1767225600,2026010210,1767225601,$5.00\n";
const files = { shop: { "orders.csv": orders, "tips.csv": "tip_cents,percents\n5,1\n" } };

async function open() {
  const app = await openTestApp({ files });
  const formatsIn = (columns) =>
    Object.fromEntries(columns.flatMap(({ name, format }) => (format ? [[name, format]] : [])));
  const formats = async () =>
    formatsIn((await app.call("sources")).sources[0].tables.flatMap(({ columns }) => columns));
  const set = (fields) => app.call("definitions.set", { slug: "shop", ...fields });
  return { ...app, formatsIn, formats, set };
}

test("with no definition, only cents and plausible epoch times are inferred", async () => {
  expect(await (await open()).formats()).toEqual({
    fee_cents: "minor:@Currency",
    tip_cents: "minor",
    created_at: "epoch_seconds",
    updatedAt: "epoch_ms",
    price: "USD",
  });
});

test("the person's word wins over the importer's and over inference, in sources and in reads, until it is removed", async () => {
  const { call, set, formats, formatsIn } = await open();
  const before = await formats();
  expect((await set({ column: "Orders.AMOUNT", unit: "minor:@currency" })).definition).toMatchObject({
    column: "orders.amount",
    unit: "minor:@Currency",
  });
  await set({ column: "orders.price", unit: "CAD" });
  await set({ column: "orders.created_at", unit: "none" });
  const said = { amount: "minor:@Currency", fee_cents: "minor:@Currency", updatedAt: "epoch_ms", price: "CAD" };
  expect(await formats()).toEqual({ ...said, tip_cents: "minor" });
  expect(formatsIn((await call("read", { handle: "shop_orders" })).columns)).toEqual(said);

  for (const column of ["orders.amount", "orders.price", "orders.created_at"])
    await call("definitions.remove", { slug: "shop", column });
  expect(await formats()).toEqual(before);
});

test("a definition replaces its namesake, is announced, survives an import and goes with its source", async () => {
  const { call, set, file, folder } = await open();
  const { cursor } = await call("changes");
  await set({ term: "revenue", meaning: "all amounts" });
  await set({ term: "Revenue", meaning: "paid amounts" });
  expect((await call("changes", { after: cursor })).changes).toEqual([{ topic: "sources", key: "shop" }]);

  file("shop/orders.csv", "id,amount\n1,5\n");
  await call("sync", { slug: "shop", full: true });
  expect((await call("definitions.list")).definitions).toMatchObject([
    { source: "shop", term: "Revenue", meaning: "paid amounts" },
  ]);
  expect((await call("definitions.list", {}, { name: "guest" })).definitions).toEqual([]);

  await call("disconnect", { slug: "shop" });
  await call("connect", { path: join(folder, "shop"), name: "shop" });
  expect((await call("definitions.list", { slug: "shop" })).definitions).toEqual([]);
});

test("a faulty definition is refused with a hint, and nothing is saved", async () => {
  const { call, set } = await open();
  for (const [fields, hint] of [
    [{ column: "orders.amont", unit: "USD" }, 'Did you mean "orders.amount"'],
    [{ column: "orders.amount", unit: "cents" }, "minor:USD"],
    [{ column: "orders.amount", unit: "minor:UDS" }, "ISO 4217"],
    [{ column: "orders.amount", unit: "minor:@curency" }, 'Did you mean "Currency"'],
    [{ column: "orders.Currency", unit: "USD" }, "--term"],
    [{ term: "revenue" }, "--meaning"],
    [{ term: "revenue", meaning: "sales", unit: "USD" }, "--meaning"],
    [{ slug: "shpo", term: "revenue", meaning: "sales" }, "shop"],
  ])
    expect((await set(fields)).error.hint).toContain(hint);
  expect((await call("definitions.remove", { slug: "shop", term: "revenue" })).error.code).toBe("not_found");
  expect((await call("definitions.list")).definitions).toEqual([]);
});
