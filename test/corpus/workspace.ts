import { join } from "node:path";
import Database from "better-sqlite3";
import fc from "fast-check";

/** The day on which the model-authored programs were written. */
export const CORPUS_NOW = new Date("2026-12-25T12:00:00Z");

const DAY_MS = 86_400_000;
const daysAgo = (days: number): Date => new Date(CORPUS_NOW.getTime() - days * DAY_MS);
const whole = (min: number, max: number) => fc.noBias(fc.integer({ min, max }));
const made = (fields, numRuns: number, seed: number) => fc.sample(fc.noBias(fc.record(fields)), { numRuns, seed });

/** Writes made-up files that have cents, yen, epoch times, nested JSON and awkward names. Gives what to connect. */
export function corpusSources(folder: string, file: (name: string, content: string) => string) {
  const product = fc.constantFrom("Beans 1kg", "Grinder", "Filter papers", "Decaf 500g");
  const orders = made(
    {
      created: whole(0, 700).map((days) => daysAgo(days).getTime() / 1000),
      status: fc.constantFrom("paid", "paid", "paid", "paid", "refunded", "pending"),
      amount_cents: whole(900, 90_000),
      currency: fc.constantFrom("usd", "usd", "usd", "jpy"),
      customer_id: whole(1, 12),
      items: fc.array(fc.record({ product, qty: whole(1, 4) }, { noNullPrototype: true }), {
        minLength: 1,
        maxLength: 3,
      }),
    },
    1200,
    1,
  ).map((order, i) => ({ id: 1001 + i, ...order }));
  Object.assign(orders[1150].items[0], { gift_note: "Congratulations" });
  file("shop/orders.json", JSON.stringify({ orders }));

  const names = ["Alba", "Kite", "Ferro", "Lumen"].flatMap((first) =>
    ["Studio", "Labs", "Café"].map((second) => `${first} ${second}`),
  );
  file(
    "shop/customers.csv",
    `id,name,country\n${names.map((name, i) => `${i + 1},${name},${["US", "DE", "JP"][i % 3]}`).join("\n")}\n`,
  );

  const tickets = made(
    {
      customer: whole(1, 12),
      subject: fc.constantFrom(
        "Cannot log in",
        "Invoice is wrong",
        "Grinder arrived broken",
        "Refund request",
        "Charged twice",
        "Where is my parcel?",
      ),
      priority: fc.constantFrom("low", "normal", "normal", "high", "urgent"),
      status: fc.constantFrom("closed", "closed", "closed", "closed", "open", "waiting"),
      opened: whole(0, 120).map((days) => daysAgo(days).toISOString().slice(0, 10)),
      hours: whole(1, 90),
    },
    160,
    2,
  ).map(({ customer, subject, priority, status, opened, hours }, i) => [
    i + 1,
    customer,
    subject,
    priority,
    status,
    opened,
    status === "closed" ? hours : "",
  ]);
  file("desk/tickets.csv", `id,customer_id,Subject,Priority,Status,Opened On,Hours to close\n${tickets.join("\n")}\n`);

  const todo = new Database(join(folder, "todo.db"));
  todo.exec(`
    CREATE TABLE tasks (id INTEGER PRIMARY KEY, title TEXT, done BOOLEAN, due DATE);
    INSERT INTO tasks VALUES (1, 'Order more decaf', 0, '2026-12-28'), (2, 'File the VAT return', 0, '2026-12-20'), (3, 'Descale the machine', 1, '2026-12-01');
    CREATE TABLE archive (id INTEGER PRIMARY KEY, title TEXT);
  `);
  todo.close();

  return [
    { name: "shop", path: join(folder, "shop") },
    { name: "desk", path: join(folder, "desk") },
    { name: "todo", path: todo.name, writable: true },
  ];
}
