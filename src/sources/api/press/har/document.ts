import { isRow } from "../../../../contract/is-row.ts";
import { choosesPage, setsPageSize } from "../openapi/paging.ts";
import { bare } from "../openapi/words.ts";
import { inferSchema, typedValue } from "./infer-schema.ts";

/** Parameters without which the API would answer in another form, and the values that they can harmlessly have. */
const FIXED_NAME = /^(format|alt|output|(api)?version|v)$/;
const FIXED_VALUE = /^(json|v?\d{1,2}(\.\d{1,3}){0,2}|20\d\d-\d\d(-\d\d)?(-preview)?)$/;

/** One request and its reply, with all that must not be kept already taken out of `path` and `query`. */
export type Sample = {
  method: string;
  /** With `{name}` for each parameter. */
  path: string;
  query: URLSearchParams;
  headers?: { name: string; value: string }[];
  body?: { mediaType: string; value: unknown };
  /** Undefined when the reply had no JSON. */
  reply: unknown;
  /** The reply had a Link header. */
  linked: boolean;
};

/** A small OpenAPI document that fits the samples. It holds their shapes, and of their values only versions, formats and page sizes. */
export function documentOf(title: string, server: string, samples: readonly Sample[], keep: (key: string) => boolean) {
  const paths: Record<string, Record<string, unknown>> = {};
  const groups = new Map<string, Sample[]>();
  for (const sample of samples) {
    const id = `${sample.method} ${sample.path}`;
    groups.get(id)?.push(sample) ?? groups.set(id, [sample]);
  }
  for (const [, group] of [...groups].sort(([a], [b]) => a.localeCompare(b, "en"))) {
    const { method, path } = group[0] as Sample;
    paths[path] = { ...paths[path], [method.toLowerCase()]: operationOf(path, group, keep) };
  }
  return { openapi: "3.0.3", info: { title, version: "1" }, servers: [{ url: server }], paths };
}

function operationOf(path: string, samples: readonly Sample[], keep: (key: string) => boolean): object {
  const inPath = [...path.matchAll(/\{(.+?)\}/g)].map(([, name]) => ({ name, in: "path", schema: { type: "string" } }));
  const names = new Set(samples.flatMap(({ query }) => [...query.keys()]));
  if (samples[0]?.method === "GET") for (const name of impliedPaging([...names], samples)) names.add(name);
  const inQuery = [...names].map((name) =>
    queryParameter(
      name,
      samples.map(({ query }) => query.getAll(name)),
    ),
  );
  const inHeader = (samples[0]?.headers ?? [])
    .filter(({ name, value }) => /^(?!sec-).*version$/i.test(name) && keep(name) && FIXED_VALUE.test(value))
    .map(({ name, value }) => ({ name, in: "header", required: true, schema: { enum: [value] } }));
  const contentOf = (mediaType: string, values: unknown[]) => ({ [mediaType]: { schema: inferSchema(values, keep) } });
  const bodies = samples.flatMap(({ body }) => body ?? []);
  const replies = samples.map(({ reply }) => reply).filter((reply) => reply !== undefined);
  return {
    parameters: [...inPath, ...inQuery, ...inHeader],
    requestBody: bodies[0] && {
      content: contentOf(
        bodies[0].mediaType,
        bodies.map(({ value }) => value),
      ),
    },
    responses: {
      200: {
        description: "",
        headers: samples.some(({ linked }) => linked) ? { Link: { schema: { type: "string" } } } : undefined,
        content: replies.length > 0 ? contentOf("application/json", replies) : { "application/json": {} },
      },
    },
  };
}

/** `given` has the parameter's values in each sample. */
function queryParameter(name: string, given: string[][]): object {
  const [word, values] = [bare(name), given.flat()];
  const [first = ""] = values;
  if (FIXED_NAME.test(word) && FIXED_VALUE.test(first) && given.every((each) => each.join() === first)) {
    return { name, in: "query", required: true, schema: { enum: [first] } };
  }
  const { type = "string", format } = inferSchema(values.map(typedValue), () => false);
  // Text that happened to be digits in every sample need not always be.
  const counts = type === "integer" && (setsPageSize(word) || choosesPage(word) || /^(start|from)$/.test(word));
  // The largest page that was asked for is known to be allowed.
  const largest = counts && setsPageSize(word) ? values.reduce((most, size) => Math.max(most, Number(size)), 0) : 0;
  const one = {
    type: type === "integer" && !counts ? "string" : type,
    format,
    maximum: largest >= 10 ? largest : undefined,
  };
  return { name, in: "query", schema: given.some(({ length }) => length > 1) ? { type: "array", items: one } : one };
}

/**
 * The argument that chooses a page, where no sample asked for a second page but an envelope names it: `next_cursor`
 * implies `cursor`. A walk notices a wrong guess, because it gets the same page again.
 */
function impliedPaging(asked: readonly string[], samples: readonly Sample[]): string[] {
  if (asked.map(bare).some(choosesPage) || samples.some(({ linked }) => linked)) return [];
  const envelopes = samples
    .map(({ reply }) => reply)
    .filter(isRow)
    .filter((reply) => !("id" in reply));
  const members = envelopes
    .flatMap(Object.entries)
    .flatMap((member) => (isRow(member[1]) ? Object.entries(member[1]) : [member]));
  const cursor = members.map(([name]) => /^next_?(cursor|page_?token)$/i.exec(name)?.[1]).find(Boolean);
  if (cursor) return [cursor.replace(/^./, (letter) => letter.toLowerCase())];
  const numbers = members.filter(([, value]) => Number.isInteger(value)).map(([name]) => name);
  const offset = numbers.find((name) => /^(offset|skip|startAt)$/.test(name));
  if (offset) return [offset];
  const paged = [...numbers, ...asked].some((name) => /^((current|next|per)?page|totalpages)$/.test(bare(name)));
  return paged ? ["page"] : [];
}
