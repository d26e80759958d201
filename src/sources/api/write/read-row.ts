import { isRow } from "../../../contract/is-row.ts";
import { type Outcome, ok } from "../../../contract/outcome.ts";
import type { Args, Row } from "../../../contract/read.ts";
import { withDates } from "../../remote/moving-dates.ts";
import { valueAt } from "../../remote/path.ts";
import type { Resource } from "../connector.ts";
import { requiredArguments, withArguments } from "../http/arguments.ts";
import { shaper } from "../http/columns.ts";
import { contentNames } from "../http/envelope.ts";
import { type Api, fetchPage } from "../http/fetch-page.ts";
import { isNothing, own } from "../http/json.ts";
import { openPager } from "../http/pager.ts";
import { bare } from "../press/openapi/words.ts";
import { type Aim, type Read, slotsOf } from "./aim.ts";

/** A target is stored with its approval, and shown. */
const TARGET_BYTES = 1024 * 1024;
const MOST_PAGES = 10;
const NUMBERS = ["number", "iid", "index"];
const NAMES = ["login", "username", "slug", "name", "key"];

/** Some APIs go on answering for a thing that is deleted. */
export const isDeleted = (row: Row, { deleted }: Partial<Resource> = {}): boolean =>
  deleted ? valueAt(row, deleted.field) === deleted.value : row.deleted === true;

/** One thing from the API itself, in the form in which its table holds it. Null when there is none. */
export async function readRow(api: Api, { operation, args }: Read, resource?: Resource): Promise<Outcome<Row | null>> {
  const fixed = resource?.detail?.operation === operation.name ? resource.detail.args : undefined;
  const all = withArguments(operation, args, withDates(fixed ?? {}, api.host.workspace.now()));
  const page = await fetchPage(api, operation, { args: all, wanted: "one" }, { maxBytes: TARGET_BYTES });
  if (!page.ok) return page.problem.code === "not_found" ? ok(null) : page;
  const { rows, body } = page.value;
  if (rows.length === 0 && (operation.graphql || body === null)) return ok(null);
  // A reply with no content says that the thing exists, and no more.
  const [row = {}] = rows.length > 1 ? [{ items: rows }] : shaper(resource)(rows);
  return ok(isDeleted(row, resource) ? null : row);
}

/** The argument of a create's read that names the new thing. */
export const ownSlot = ({ operation }: Read): string => slotsOf(operation).at(-1) ?? "id";

/** The thing that a create's reply speaks of, by its own address or else in its list. Undefined when it names none. */
export async function readCreated(
  api: Api,
  { item, list }: Aim,
  reply: Row,
  resource?: Resource,
): Promise<Outcome<Row | null | undefined>> {
  const [key = ["id"]] = [resource?.key, item?.operation.reply.key].filter((fields) => fields?.length);
  const addresses = item ? addressesOf(item, reply, key) : [];
  for (const read of addresses) {
    const row = await readRow(api, read, resource);
    if (!row.ok || (row.value && isSame(reply, row.value, key, item && ownSlot(item)))) return row;
  }
  if (!list || key.some((field) => isNothing(own(reply, field)))) return ok(addresses.length > 0 ? null : undefined);

  const wide = resource?.list === list.operation.name ? withDates(resource.args, api.host.workspace.now()) : {};
  const pager = openPager(api, list.operation, withArguments(list.operation, list.args, wide), "list", Infinity);
  for (let [from, pages] = [pager.start, 1]; ; pages++) {
    const step = await pager.step(from, {});
    if (!step.ok) return step;
    const row = shaper(resource)(step.value.rows).find((each) => isSame(reply, each, key));
    if (row || !step.value.next || pages === MOST_PAGES) return ok(row ?? null);
    from = step.value.next;
  }
}

/** The ways in which the reply could fill in a read, likeliest first. A path may well take a number, and not the id. */
function addressesOf(item: Read, reply: Row, key: string[]): Read[] {
  const slot = ownSlot(item);
  const valuesOf = (row: Row, fields: string[]): unknown[] =>
    fields
      .flatMap((field) => Object.keys(row).filter((name) => bare(name) === bare(field)))
      .map((name) => row[name])
      .filter((value) => typeof value === "number" || (typeof value === "string" && value !== ""));
  const others = requiredArguments(item.operation).filter((name) => name !== slot && !Object.hasOwn(item.args, name));
  const args: Args = { ...item.args };
  for (const name of others) {
    const inner = own(reply, name);
    [args[name]] = isRow(inner) ? valuesOf(inner, [...NAMES, "id"]) : valuesOf(reply, [name]);
    if (args[name] === undefined) return [];
  }
  const isNumbered = NUMBERS.some((word) => bare(slot).endsWith(word));
  const fields = isNumbered ? [slot, ...NUMBERS, ...key] : [slot, ...key, ...NUMBERS, ...NAMES];
  const values = [...new Set(valuesOf(reply, fields))].slice(0, 3);
  return values.map((value) => ({ ...item, args: { ...args, [slot]: value } }));
}

/** A guessed address may lead to another thing, even to one of another kind with the same id. */
function isSame(reply: Row, row: Row, key: string[], slot?: string): boolean {
  const agrees = (field: string): boolean => String(own(reply, field)) === String(own(row, field));
  const fields = contentNames(reply).filter((name) => typeof reply[name] !== "object" && name !== slot);
  return (
    key.every((field) => isNothing(own(reply, field)) || agrees(field)) &&
    fields.filter(agrees).length * 2 >= fields.length
  );
}
