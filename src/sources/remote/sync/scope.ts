import type { Scope } from "../../../contract/profile.ts";
import type { Args } from "../../../contract/read.ts";
import { asText } from "../../../mirror/keyed/cells.ts";
import type { RemoteTable } from "../kind.ts";

/** The arguments of each of its walks: those that the list requires, and any optional ones that its parent gives. */
export const parametersOf = (table: RemoteTable): string[] =>
  table.feed === "pages" ? [...new Set([...table.parameters, ...Object.keys(table.parent?.params ?? {})])] : [];

/**
 * The scope's combinations that name any of these parameters, cut down to them, and each with one value for a name.
 * A table that the scope does not touch has the one empty combination.
 */
export function combinationsFor(parameters: readonly string[], scope: Scope | undefined): Args[] {
  const combinations = [scope ?? []].flat().flatMap((given) => {
    const named = parameters.filter((name) => Object.hasOwn(given, name));
    return named.reduce<Args[]>(
      (all, name) => all.flatMap((args) => [given[name]].flat().map((value) => ({ ...args, [name]: value }))),
      named.length > 0 ? [{}] : [],
    );
  });
  return combinations.length > 0 ? combinations : [{}];
}

export const givesAll = (args: Args, parameters: readonly string[]): boolean =>
  parameters.every((name) => Object.hasOwn(args, name));

/** Whether the arguments agree with a combination wherever both have a value. */
export const agrees = (args: Args, combination: Args): boolean =>
  Object.keys(combination).every(
    (name) => !Object.hasOwn(args, name) || asText(args[name]) === asText(combination[name]),
  );

/** By parameter, the value or values that the combinations allow. */
export function describeScope(combinations: readonly Args[]): Args {
  const names = new Set(combinations.flatMap(Object.keys));
  return Object.fromEntries(
    [...names].map((name) => {
      const values = [...new Set(combinations.flatMap((args) => (Object.hasOwn(args, name) ? [args[name]] : [])))];
      return [name, values.length === 1 ? values[0] : values];
    }),
  );
}
