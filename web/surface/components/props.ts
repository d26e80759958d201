import { isElementNode } from "#openui/core";
import type { ComponentName, PropsOf } from "../../../src/lang/components.ts";
import { plainText } from "../../../src/lang/formats.ts";
import { isWithheld, LOADING, type Withheld } from "../../../src/lang/withheld.ts";

/**
 * A component's evaluated props. Only literals are checked against the schema, so a bound one may hold anything: a
 * null, a value of another type, or a marker. `reads` names the queries behind them.
 */
export type Evaluated<N extends ComponentName> = { [K in keyof PropsOf<N>]?: unknown } & { reads?: string };
export type Drawn<N extends ComponentName> = { props: Evaluated<N> };

export const textOf = (value: unknown): string => (isWithheld(value) ? "" : plainText(value));
export const wordOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The props of each `name` component in a list, which may hold further lists from `@Each`. */
export function partsOf<N extends ComponentName>(list: unknown, name: N): Evaluated<N>[] {
  return [list]
    .flat(3)
    .flatMap((item) => (isElementNode(item) && item.typeName === name ? [item.props as Evaluated<N>] : []));
}

/** Why these values cannot be drawn yet. In a draft, an absent one is still on its way. */
export function withheldIn(values: unknown[], live: boolean): Withheld | undefined {
  const reasons = values.flat(2).filter(isWithheld);
  const absent = !live && values.some((value) => value == null || (Array.isArray(value) && value.length === 0));
  return reasons.find((reason) => reason !== LOADING) ?? reasons[0] ?? (absent ? LOADING : undefined);
}
