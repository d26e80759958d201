import { z } from "zod";
import { createLibrary, defineAction, defineComponent, defineFunction, type Library } from "#openui/core";
import { COMPONENTS, type ComponentName } from "./components.ts";
import type { Formats } from "./formats.ts";

const value = z.any();
const decimals = z.number().optional();

/** Formats one value, or each value of a column. */
function formatter<S extends z.ZodRawShape>(
  name: string,
  description: string,
  rest: S,
  apply: (value: unknown, args: Record<string, unknown>) => string,
) {
  return defineFunction({
    name,
    description,
    // Optional, so that a null reaches the formatter and shows as missing.
    params: z.object({ value: value.optional(), ...rest }),
    fn(args: Record<string, unknown>) {
      if (!Array.isArray(args.value)) return apply(args.value, args);
      const { currency } = args;
      return args.value.map((item, i) =>
        apply(item, Array.isArray(currency) ? { ...args, currency: currency[i] } : args),
      );
    },
  });
}

/** The Lang library, with each component drawn by `draw`. The server passes no drawings: it needs the schemas only. */
export function createLangLibrary<C>(formats: Formats, draw: (name: ComponentName) => C): Library<C> {
  return createLibrary({
    root: "Html",
    components: Object.entries(COMPONENTS).map(([name, spec]) =>
      defineComponent<z.ZodObject, C>({ name, ...spec, component: draw(name as ComponentName) }),
    ),
    functions: [
      formatter("Number", "Groups digits.", { decimals }, (v, args) => formats.number(v, args.decimals)),
      formatter("Money", "Takes major units.", { currency: value.optional(), decimals }, (v, args) =>
        formats.money(v, args.currency, args.decimals),
      ),
      formatter("Percent", "Takes a fraction.", { decimals }, (v, args) => formats.percent(v, args.decimals)),
      formatter("Date", "A date or time, for the reader.", {}, (v) => formats.date(v)),
      formatter("Ago", "How long ago.", {}, (v) => formats.ago(v)),
    ],
    actions: [
      defineAction({
        name: "Stage",
        description: "Declares a write for a person to review.",
        params: z.object({ handle: z.string(), args: z.record(z.string(), z.any()) }),
      }),
    ],
  }) as Library<C>;
}
