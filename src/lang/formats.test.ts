import { expect, test } from "vitest";
import { createFormats, MISSING } from "./formats.ts";

const now = () => new Date("2026-03-01T02:00:00Z");
const reader = (timeZone) => createFormats({ locale: "en-US", timeZone, now });
const formats = reader("UTC");

test("a day is the same day in every zone, and a moment is the reader's", () => {
  const [west, east] = [reader("America/Los_Angeles"), reader("Pacific/Auckland")];
  expect([west.date("2026-03-01"), east.date("2026-03-01")]).toEqual(["Mar 1, 2026", "Mar 1, 2026"]);
  expect([west.ago("2026-03-01"), east.ago("2026-03-01")]).toEqual(["tomorrow", "today"]);
  expect(west.date("2026-03-01 09:30")).toBe(east.date("2026-03-01 09:30"));
  expect(west.date("2026-03-01T02:00:00Z")).toMatch(/^Feb 28, 2026, 6:00/);
  expect(formats.ago("2026-02-28T23:00:00Z")).toBe("3 hours ago");
});

test("nothing missing or small shows as zero", () => {
  for (const format of ["number", "percent", "date", "ago", "USD", "plain", undefined])
    expect(formats.as(null, format)).toBe(MISSING);
  expect([formats.number(0.00042), formats.percent(0.00001), formats.money(0.0004, "usd")]).toEqual([
    "0.00042",
    "0.001%",
    "$0.0004",
  ]);
});

test("numbers keep their digits, and money its currency's", () => {
  expect(formats.number("9007199254740993")).toBe("9,007,199,254,740,993");
  expect([formats.money(1042.5, "EUR"), formats.money(1050, "JPY"), formats.money(3, "USD", 2)]).toEqual([
    "€1,042.50",
    "¥1,050",
    "$3.00",
  ]);
  expect([formats.as("00420"), formats.as(1990, "plain"), formats.number("n/a")]).toEqual(["00420", "1990", "n/a"]);
});
