import type { Paging } from "../../../contract/profile.ts";
import { valueAt } from "../../remote/path.ts";
import type { ApiOperation, Parameter } from "../connector.ts";
import { isAddress, plain, remarks } from "./envelope.ts";
import { isNothing } from "./json.ts";
import { type Received, signalsOf } from "./next-page.ts";
import { CURSOR, cursorAmong, isCursorHeader, LAST_ID } from "./paging-words.ts";

/** Where a description has no plan, `size` and `count` are too likely to mean something else. */
const SIZE = /^(perpage|pagesize|limit|max(results|items|records)|top|take)$/;
const MANY = 1_000;

const queried = ({ parameters }: ApiOperation, name: RegExp): Parameter | undefined =>
  parameters.find(
    (it) => it.in === "query" && name.test(plain(it.name)) && !/date|time|epoch/i.test(JSON.stringify(it.schema)),
  );

/** The size to ask of a list with no plan, whose first page may have to be all of it. */
export function unplannedSize(operation: ApiOperation): { param: string; value: number } | undefined {
  const size = queried(operation, SIZE);
  return size && { param: size.name, value: Number(size.fallback ?? MANY) };
}

/** The plan that a first page shows, where the description names the argument but not where its value comes from. */
export function learnPaging(operation: ApiOperation, page: Received): Paging | undefined {
  const { paging } = operation;
  if (paging && (paging.type !== "cursor" || paging.header)) return undefined;
  if (paging?.at !== undefined && valueAt(page.body, paging.at) !== undefined) return undefined;
  const { size, more, total } = paging ?? {};

  const param = paging?.param ?? (queried(operation, CURSOR) ?? queried(operation, /^token$/))?.name;
  if (param !== undefined) {
    const argument = plain(param.replace(/.*\./, ""));
    const fields = remarks(page.body, page.at ?? []).filter(
      ({ value, word }) => value === null || (/string|number/.test(typeof value) && !isAddress(word, value)),
    );
    const at = cursorAmong(fields, argument, ({ value }) => value !== null)?.path;
    const header = [...page.headers.keys()].find((name) => isCursorHeader(plain(name), argument) && !/srf/.test(name));
    if (at || header) return { type: "cursor", param, ...(at ? { at } : { header }), size, more, total };
  }

  const [field = "id"] = operation.reply.key ?? [];
  const [first, last] = [page.rows[0], page.rows.at(-1)].map((row) => valueAt(row, [field]));
  const signals = signalsOf(paging, page);
  if (isNothing(last) || signals.url || page.headers.has("link")) return undefined;
  // A vaguer name is taken for an id's only when the rows run in its direction, and something says that they are paged.
  const vague = queried(operation, Number(first) > Number(last) ? /^(before(id)?|maxid)$/ : /^(after|since)$/);
  const counts = vague?.schema.type === "integer" && first !== last && unplannedSize(operation);
  const after = queried(operation, LAST_ID) ?? (counts || signals.more ? vague : undefined);
  return after && { type: "last_id", param: after.name, field, size, more, total };
}
