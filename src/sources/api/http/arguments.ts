import { isRow } from "../../../contract/is-row.ts";
import type { Args } from "../../../contract/read.ts";
import { valueAt } from "../../remote/path.ts";
import type { ApiOperation } from "../connector.ts";
import { isNothing, own } from "./json.ts";

/** A name leads into an object argument, as `body.cursor` does, unless it is a parameter's own, dots and all. */
function stepsTo({ parameters }: ApiOperation, name: string): string[] {
  const declared = (wanted: string | undefined) => parameters.some((parameter) => parameter.name === wanted);
  const steps = name.split(".");
  if (declared(name)) return [name];
  if (steps[0] === "body" || declared(steps[0])) return steps;
  return [parameters.find(({ wireName }) => wireName === name)?.name ?? name];
}

function setAt(object: unknown, [step, ...rest]: string[], value: unknown): unknown {
  if (step === undefined) return value;
  const row = isRow(object) ? object : {};
  return { ...row, [step]: setAt(own(row, step), rest, value) };
}

export const argumentAt = (operation: ApiOperation, args: Args, name: string): unknown =>
  valueAt(args, stepsTo(operation, name));

/** A copy of `args` with these values set. */
export const withArguments = (operation: ApiOperation, args: Args, values: Args): Args =>
  Object.entries(values).reduce((all, [name, value]) => setAt(all, stepsTo(operation, name), value) as Args, args);

/** The arguments that choose a page or its size. */
export function pagingArguments({ paging }: ApiOperation): string[] {
  if (!paging || paging.type === "none") return [];
  return [...("param" in paging ? [paging.param] : []), ...(paging.size ? [paging.size.param] : [])];
}

/** What a caller has to give. The pager and the fallbacks supply the rest. */
export function requiredArguments(operation: ApiOperation): string[] {
  const { parameters, body } = operation;
  const paging = pagingArguments(operation);
  const names = parameters
    .filter((it) => (it.required || it.in === "path") && isNothing(it.fallback) && !paging.includes(it.name))
    .map(({ name }) => name);
  const fields = body?.schema.required?.filter((name) => !paging.includes(`body.${name}`)) ?? [];
  const needsBody = body?.required && (operation.effect !== "read" || fields.length > 0);
  return needsBody ? [...names, "body"] : names;
}
