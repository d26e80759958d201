import { expect, test } from "vitest";
import { parseUnit } from "../../../src/contract/unit.ts";
import { createFormats } from "../../../src/lang/formats.ts";
import { inUnit } from "./units.ts";

const formats = createFormats({ locale: "en-US", timeZone: "UTC" });

test.each([
  [1999, "minor:USD", {}, "$19.99"],
  [1200, "minor:@currency", { currency: "usd" }, "$12.00"],
  [1200, "minor:@currency", { currency: "jpy" }, "¥1,200"],
  [1200, "minor:@currency", { currency: "KWD" }, "KWD 1.200"],
  [1200, "minor:@currency", { currency: null }, undefined],
  [1200, "minor", {}, undefined],
  [12.5, "major:@currency", { currency: "EUR" }, "€12.50"],
  [0.0004, "USD", {}, "$0.00040"],
  [86_400, "epoch_seconds", {}, "Jan 2, 1970, 12:00 AM"],
  [86_400_000, "epoch_ms", {}, "Jan 2, 1970, 12:00 AM"],
  [1e300, "epoch_ms", {}, undefined],
  [2.5, "unit:kg", {}, "2.5 kg"],
])("%d in %s of %j reads %s", (value, format, row, text) => {
  expect(inUnit(value, row, parseUnit(format), formats)?.replace(/\s/g, " ")).toBe(text);
});
