import { isDeepStrictEqual } from "node:util";
import { type Outcome, ok } from "../../contract/outcome.ts";
import type { Args, Row, SqlArgs } from "../../contract/read.ts";
import type { Table } from "../../contract/source.ts";
import { quoteName, tableName } from "../../contract/sql-text.ts";
import type { Selection } from "../../mirror/sandbox/sandbox.ts";
import type { RemoteCore } from "./core.ts";
import type { PagedTable, RemoteOperation } from "./kind.ts";
import { heldWalk } from "./sync/held-walk.ts";
import { writeThrough } from "./sync/write-through.ts";

/** A read of an operation that belongs to a mirrored table. */
export type Call = { slug: string; remote: RemoteOperation; table: PagedTable; args: Args };

const same = (a: unknown, b: unknown): boolean =>
  typeof a === "object" ? isDeepStrictEqual(a, b) : String(a) === String(b);

/**
 * The column conditions that mean the same as the read's arguments, or nothing when any argument's meaning is the
 * API's alone. An argument that the sync widened has the API's default when it is left out.
 */
function filtersOf({ remote, table, args }: Call, { columns }: Table): Args | undefined {
  const filters: [string, unknown][] = [];
  for (const name of new Set([...Object.keys(args), ...Object.keys(table.args)])) {
    if (table.parameters.includes(name)) continue;
    const schema = remote.input.properties?.[name];
    const value = args[name] ?? schema?.default;
    if (value === undefined) return undefined;
    if (same(value, table.args[name] ?? schema?.default) && !remote.pagingArgs?.includes(name)) continue;
    const narrows = table.args[name] === "all" && schema?.enum && columns.some((column) => column.name === name);
    if (!narrows) return undefined;
    filters.push([name, value]);
  }
  return Object.fromEntries(filters);
}

/** What the list operation would answer, from the mirror. Nothing when the mirror cannot be sure to say the same. */
export async function listFromMirror(
  { workspace }: RemoteCore,
  call: Call,
  held: Table,
  select: (args: SqlArgs) => Promise<Outcome<Selection>>,
): Promise<Outcome<Selection> | undefined> {
  const { slug, remote, table, args } = call;
  const filters = table.list === remote.name ? filtersOf(call, held) : undefined;
  const walk = filters && heldWalk({ workspace, slug, table, args });
  if (!filters || !walk) return undefined;
  const conditions = Object.entries({ ...walk.where, ...filters });
  const fields = held.columns.filter(({ name }) => !walk.ancestry.includes(name)).map(({ name }) => quoteName(name));
  const where = conditions.map(([name], i) => `${quoteName(name)} = :p${i}`).join(" AND ") || "true";
  const rows = await select({
    sql: `SELECT ${fields.join(", ")} FROM ${tableName(slug, table.name)} WHERE ${where} ORDER BY _rowid_`,
    params: Object.fromEntries(conditions.map(([, value], i) => [`p${i}`, value])),
  });
  // A choice such as `status: ended` may stand for several of the column's values, and then matches none.
  if (!rows.ok || (Object.keys(filters).length > 0 && rows.value.rows.length === 0)) return undefined;
  return ok(rows.value);
}

/** Another argument might change the form of the rows, as `fields` and `expand` do. */
function isPlain({ remote, table, args }: Call): boolean {
  const plain = [...table.parameters, ...(remote.input.required ?? []), ...(remote.pagingArgs ?? [])];
  return Object.entries(args).every(
    ([name, value]) => plain.includes(name) || table.args[name] === "all" || same(value, table.args[name]),
  );
}

/** An operation under a table's path may give something else, whose ids are not the table's. */
function givesItsRows({ remote, table }: Call): boolean {
  const served = new Set(remote.columns.map(({ name }) => name));
  const shared = table.columns.filter(({ name }) => served.has(name));
  return table.list === remote.name || (!remote.many && shared.length > table.columns.length * 0.8);
}

/** Writes a live read's rows through to the mirror, unless a sync is at work on it. */
export function keepLiveRows({ workspace, importer }: RemoteCore, call: Call, rows: Row[]): void {
  if (rows.length === 0 || !isPlain(call) || !givesItsRows(call)) return;
  const { slug, remote, table, args } = call;
  const changed = importer.ifFree(slug, () =>
    writeThrough({ workspace, slug, table, args, rows, listed: table.list === remote.name }),
  );
  if (changed) workspace.changes.announce("sources", slug);
}
