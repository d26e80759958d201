import type { Args } from "../../../../contract/read.ts";
import type { Input } from "./request.ts";
import { is } from "./shapes.ts";

const SAYS_ALL = /["'`]all["'`]|(,|\band|\bor|:) all\b(?! \w)/i;
const SAYS_DEFAULT = /\bdefault(?:s to| is|:)? ["'`]?(\w+)/i;
/** Not deleted rows, nor spam: a person who asks about their data does not mean those. */
const WIDENS = /^(all|(include|show|with)(archived|inactive|closed|completed|disabled|hidden|resolved|expired))$/;
const UNWANTED = /^(deleted|trash(ed)?|spam)$|unspecified$/i;
export const STATE = /^(states?|status(es)?)(filter)?$/i;

/** The arguments that make a list give all its rows, where it would otherwise give only the open or active ones. */
export function widening(inputs: Input[]): Args {
  const wider = inputs.flatMap((input) => {
    const value = input.in === "query" ? widest(input) : undefined;
    return value === undefined ? [] : [[input.name, value]];
  });
  return Object.fromEntries(wider);
}

function widest({ word, shape, description }: Input): unknown {
  if (WIDENS.test(word)) return is(shape, "boolean") && shape.default !== true ? true : undefined;
  if (!STATE.test(word)) return undefined;
  const values = is(shape, "array") ? shape.items().enum : shape.enum;
  const offered = values ?? (SAYS_ALL.test(description) ? ["all"] : []);
  const declared = is(shape, "array") ? (shape.default ?? shape.items().default) : shape.default;
  const said = SAYS_DEFAULT.exec(description)?.[1];
  return everyState(offered, declared ?? offered.find((value) => value === said), is(shape, "array"));
}

/**
 * What to send to a filter by state that offers these values: the one that means all, or else each of them, if its
 * default hides some. With none on offer it is the default itself, so that the table's scope shows it.
 */
export function everyState(offered: readonly unknown[], usual: unknown, takesList: boolean): unknown {
  const given = [usual ?? []].flat().filter((value) => value !== "");
  if (given.some(isAll)) return undefined;
  const all = offered.find(isAll);
  if (all !== undefined) return takesList ? [all] : all;
  if (given.length === 0) return undefined;
  if (offered.length === 0) return usual;
  const wanted = offered.filter(
    (value) => value !== null && (given.some((each) => each === value) || !UNWANTED.test(String(value))),
  );
  return wanted.length > given.length ? wanted : undefined;
}

const isAll = (value: unknown): boolean => typeof value === "string" && /^(all|any|both)$/i.test(value);
