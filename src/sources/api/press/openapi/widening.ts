import type { Args } from "../../../../contract/read.ts";
import type { Input } from "./request.ts";
import { is } from "./shapes.ts";

const SAYS_ALL = /["'`]all["'`]|(,|\band|\bor|:) all\b(?! \w)/i;
/** Not deleted rows, nor spam: a person who asks about their data does not mean those. */
const WIDENS = /^(all|(include|show|with)(archived|inactive|closed|completed|disabled|hidden|resolved|expired))$/;

/** The arguments that make a list give all its rows, where it would otherwise give only the open or active ones. */
export function widening(inputs: Input[]): Args {
  const wider = inputs.flatMap((input) => {
    const value = input.in === "query" ? widest(input) : undefined;
    return value === undefined || value === input.shape.default ? [] : [[input.name, value]];
  });
  return Object.fromEntries(wider);
}

function widest({ word, shape, description }: Input): unknown {
  if (WIDENS.test(word)) return is(shape, "boolean") ? true : undefined;
  if (!/^(state|status)(filter)?$/.test(word)) return undefined;
  const values = is(shape, "array") ? shape.items().enum : shape.enum;
  const offered = values ?? (SAYS_ALL.test(description) ? ["all"] : []);
  const all = offered.find((value) => typeof value === "string" && /^(all|any)$/i.test(value));
  return all !== undefined && is(shape, "array") ? [all] : all;
}
