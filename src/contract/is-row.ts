import type { Row } from "./read.ts";

/** A JSON object, which is neither null nor a list. */
export const isRow = (value: unknown): value is Row =>
  typeof value === "object" && value !== null && !Array.isArray(value);
