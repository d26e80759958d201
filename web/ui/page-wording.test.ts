import { expect, test } from "vitest";
import { pageWording } from "./page-wording.ts";

test("the command line's spelling is left out of a hint, and other brackets stay", () => {
  expect(pageWording("Choose another name (--name), or remove shop first (snappy-os disconnect shop).")).toBe(
    "Choose another name, or remove shop first.",
  );
  expect(pageWording('"Cost (EUR)" is text. Say which (connect again with --decimal point or comma).')).toBe(
    '"Cost (EUR)" is text. Say which.',
  );
});
