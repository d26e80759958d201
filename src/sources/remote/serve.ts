import { type Failure, fail, mapOk, type Outcome, ok } from "../../contract/outcome.ts";
import type { ErrorCode } from "../../contract/problem.ts";
import type { Args, ReadResult, SqlArgs, TableArgs, TableState } from "../../contract/read.ts";
import { type Table, worstState } from "../../contract/source.ts";
import type { Selection } from "../../mirror/sandbox/sandbox.ts";
import type { CallOperation, TableOperation } from "../handles.ts";
import { readTable, withSkipped } from "../handles-sql.ts";
import type { Opened } from "./connections.ts";
import type { RemoteCore } from "./core.ts";
import type { LiveRows, ReadOptions } from "./kind.ts";
import { keepLiveRows, listFromMirror } from "./mirror-list.ts";

/** `states` stands in for those of `tables`, when the mirror's own do not tell the whole truth. */
export type Served = Selection & Pick<ReadResult, "served"> & { states?: TableState[] };

/** What the read gate lends: the source's tables as the caller sees them, and SQL over its mirror. */
export type Serving = ReadOptions & { tables: Table[]; select(args: SqlArgs): Promise<Outcome<Selection>> };

/** `fromMirror` gives nothing when the mirror cannot answer this very read. */
type Roads = {
  table: string;
  live(): Promise<Outcome<LiveRows>>;
  fromMirror(held: Table): Promise<Outcome<Selection> | undefined>;
};

/** The source could not answer. Any other failure is its answer. */
const OUTAGES: ErrorCode[] = ["auth_expired", "source_error", "rate_limited", "timed_out"];

/** With a schedule, a current mirror answers. Otherwise the source does, and old rows stand in only when it cannot. */
async function serve(
  core: RemoteCore,
  slug: string,
  opened: Opened,
  serving: Serving,
  roads: Roads,
): Promise<Outcome<Served>> {
  const held = serving.tables.find(({ name, asOf }) => name === roads.table && asOf !== null);
  if (opened.profile.every && held?.complete && (held.state === "cached" || held.state === "empty")) {
    const mirrored = await roads.fromMirror(held);
    if (mirrored) return mapOk(mirrored, (rows) => ({ ...rows, served: "mirror" }));
  }

  const asOf = core.workspace.now().toISOString();
  const live = await roads.live();
  if (live.ok) {
    const { tables = [roads.table], ...rows } = live.value;
    const states = tables.map((table): TableState => ({ source: slug, table, state: "live", asOf, complete: true }));
    return ok({ ...rows, tables: states, states, served: "live" });
  }
  const { code, message } = live.problem;
  const old = held && OUTAGES.includes(code) && !serving.signal?.aborted ? await roads.fromMirror(held) : undefined;
  if (!held || !old?.ok) return live;
  const state = worstState([code === "auth_expired" ? code : "stale", held.state]);
  const states = [{ source: slug, table: held.name, state, asOf: held.asOf, complete: held.complete, cause: message }];
  return ok({ ...old.value, states, served: "mirror" });
}

export async function serveCall(
  core: RemoteCore,
  { source: slug, remote }: CallOperation,
  args: Args,
  serving: Serving,
): Promise<Outcome<Served>> {
  const opened = core.connections.get(slug);
  if (!opened.ok) return opened;
  const { connection } = opened.value;
  const found = connection.tables.find(({ name }) => name === remote.table);
  const call = found?.feed === "pages" ? { slug, remote, table: found, args } : undefined;

  return serve(core, slug, opened.value, serving, {
    table: remote.table ?? remote.name,
    async live() {
      const rows = await connection.read(remote.name, args, serving);
      const isHeld = serving.tables.some(({ name, asOf }) => name === remote.table && asOf !== null);
      if (rows.ok && call && isHeld) keepLiveRows(core, call, rows.value.rows);
      return rows;
    },
    fromMirror: async (held) => call && listFromMirror(core, call, held, serving.select),
  });
}

/** A table's own handle. Only a table that can be read in place has a live road. */
export async function serveTable(
  core: RemoteCore,
  operation: TableOperation,
  args: TableArgs,
  serving: Serving,
): Promise<Outcome<Served>> {
  const { source: slug, table } = operation;
  const fromMirror = (): Promise<Outcome<Selection>> => readTable(operation, args, serving.select);
  const opened = core.connections.get(slug);
  const found = opened.ok ? opened.value.connection.tables.find(({ name }) => name === table) : undefined;
  const inPlace = found?.feed === "snapshot" ? found.inPlace : undefined;
  if (!opened.ok || !inPlace) return mapOk(await fromMirror(), (rows) => ({ ...rows, served: "mirror" }));
  return serve(core, slug, opened.value, serving, {
    table,
    fromMirror,
    live: async () => withSkipped(await inPlace.select(args, serving), args),
  });
}

/** Why SQL cannot name this table of a remote source, when it is one that has no rows in the mirror. */
export function notMirrored(core: RemoteCore, slug: string, name: string): Failure | undefined {
  const opened = core.connections.get(slug);
  const table = opened.ok ? opened.value.connection.tables.find((each) => each.name === name) : undefined;
  if (!table) return undefined;
  const live = table.feed === "pages" ? table.list : table.inPlace && "sql";
  const hint = `Sync it (snappy-os sync ${slug} --only ${name})${live ? `, or read it live through ${slug}_${live}` : ""}.`;
  return fail("source_error", `${slug}.${name} has not been synced, so the mirror has none of its rows.`, hint);
}
