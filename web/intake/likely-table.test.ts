import { expect, test } from "vitest";
import type { Source } from "../../src/contract/source.ts";
import { likelyTable } from "./likely-table.ts";

const table = (name: string, columns: string[]) => ({ name, columns: columns.map((column) => ({ name: column })) });
const shop = {
  slug: "shop",
  tables: [
    table("orders_2026_01", ["id", "Unit Price"]),
    table("orders_2026_02", ["id", "total"]),
    table("staff", ["name", "role"]),
  ],
} as Source;

test.each([
  ["staff.csv", "", "staff"],
  ["Staff (1).xlsx", "", "staff"],
  ["staff-March-2026 copy.csv", "", "staff"],
  ["orders 2026-02.csv", "", "orders_2026_02"],
  ["orders 2026-03.csv", "id,total\n1,2", "orders_2026_02"],
  ["download.csv", 'Sales report\n\n"id";"Unit Price"\r\n1;2', "orders_2026_01"],
  ["staff_leave.csv", "name,role,days", undefined],
  ["2026.csv", "a,b", undefined],
])("%s opening with %j looks like %s", (name, opening, expected) => {
  expect(likelyTable(name, opening, [shop])?.table.name).toBe(expected);
});
