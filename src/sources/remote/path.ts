import type { Path } from "../../contract/profile.ts";

export const stepsOf = (path: Path): readonly string[] =>
  typeof path === "string" ? (path.match(/\[[^\]]*\]|[^.[]+/g) ?? []) : path;

function stepInto(value: unknown, step: string): unknown {
  if (typeof value !== "object" || value === null) return undefined;
  if (Object.hasOwn(value, step)) return (value as Record<string, unknown>)[step];
  const [, name, wanted] = /^\[([^=\]]+)(?:=(.*))?\]$/s.exec(step) ?? [];
  if (name === undefined || !Array.isArray(value)) return undefined;
  if (wanted === undefined) return value[Number(name)];
  // Such lists hold mail and HTTP headers, whose names have no fixed case.
  return value.find((item) => String(stepInto(item, name)).toLowerCase() === wanted.toLowerCase());
}

/** Undefined when the path leads nowhere. */
export const valueAt = (value: unknown, path: Path): unknown => stepsOf(path).reduce(stepInto, value);
