import type { Caller, GrantMode } from "../contract/authority.ts";
import { choicesHint } from "../contract/nearest.ts";
import { type Failure, fail, type Outcome, ok } from "../contract/outcome.ts";
import { type Binding, type ReadResult, SearchArgs, SqlArgs, TableArgs, type TableState } from "../contract/read.ts";
import { type Source, worstState } from "../contract/source.ts";
import { validate } from "../contract/validate.ts";
import { missingTable } from "../mirror/sandbox/explain-fault.ts";
import { type Sandbox, type Selection, sourcesNamed } from "../mirror/sandbox/sandbox.ts";
import { type Operation, operationsOf, sourceOfHandle } from "../sources/handles.ts";
import { tableSelect } from "../sources/handles-sql.ts";
import type { Sources } from "../sources/sources.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Ledger } from "./activity.ts";
import { type Grants, notGranted, outsider } from "./grants.ts";

export type ReadContext = {
  caller: Caller;
  requestId?: string;
  /** The surface that is being shown. */
  surface?: string;
  /** Narrows the caller's grants to this one source. */
  only?: string;
  signal?: AbortSignal;
};

/** The one road to a source's rows: it checks the grant, reads, states age and extent, and leaves a receipt. */
export type ReadGate = {
  read(context: ReadContext, binding: Binding): Promise<Outcome<ReadResult>>;
  /** The sources that the caller may read. Nothing else exists for it. */
  sources(context: ReadContext): Source[];
  operations(context: ReadContext): Operation[];
  /** Finds a handle for a read or for staging, or says why it cannot be used so. */
  resolve(context: ReadContext, handle: string, mode: GrantMode): Outcome<Operation>;
};

type Parts = {
  workspace: Workspace;
  sources: Sources;
  sandbox: Sandbox;
  search(words: string, sources: Source[], limit: number): Promise<Outcome<Selection>>;
  grants: Grants;
  ledger: Ledger;
};

/** The handles that belong to no one source. */
export const SHARED_HANDLES = ["sql", "search"];
const SEARCH_ROWS = 50;

export function readGate({ workspace, sources, sandbox, search, grants, ledger }: Parts): ReadGate {
  const readable: ReadGate["sources"] = ({ caller, only }) =>
    sources.list().filter(({ slug }) => (only ?? slug) === slug && grants.deciding(caller, slug, "read"));
  const operations: ReadGate["operations"] = (context) =>
    readable(context).flatMap((source) => operationsOf(workspace.db, source));

  const resolve: ReadGate["resolve"] = (context, handle, mode) => {
    const slug = sourceOfHandle(handle);
    if (mode === "stage" && SHARED_HANDLES.includes(handle)) return wrongLane(handle, mode);
    if (!grants.deciding(context.caller, slug, mode)) return notGranted(context.caller, slug, mode);
    const source = sources.get(slug);
    const own = source.ok && (context.only ?? slug) === slug ? operationsOf(workspace.db, source.value) : [];
    const operation = own.find((candidate) => candidate.handle === handle);
    if (operation) return (operation.effect === "read") === (mode === "read") ? ok(operation) : wrongLane(handle, mode);

    const inLane = operations(context).filter(({ effect }) => (effect === "read") === (mode === "read"));
    const handles = [...inLane.map((candidate) => candidate.handle), ...(mode === "read" ? SHARED_HANDLES : [])];
    return fail(
      "unknown_handle",
      `No handle is named "${handle}".`,
      choicesHint(handle, handles, mode === "read" ? "read handles" : "write handles"),
    );
  };

  function rowLimit(asked: number | undefined, usual: number): Outcome<number> {
    const most = workspace.settings.limits().readMaxRows;
    if (asked === undefined || asked <= most) return ok(asked ?? Math.min(usual, most));
    return fail(
      "too_large",
      `One read gives at most ${most} rows, not ${asked}.`,
      "Aggregate in SQL, read in pages, or raise the limit in Settings.",
    );
  }

  async function select(context: ReadContext, args: SqlArgs, visible: Source[]): Promise<Outcome<Selection>> {
    const limit = rowLimit(args.limit, workspace.settings.limits().readRows);
    if (!limit.ok) return limit;
    const result = await sandbox.select({ ...args, limit: limit.value }, visible, context.signal);
    const [slug, table] =
      (result.ok ? undefined : missingTable(result.problem.message))?.toLowerCase().split(".") ?? [];
    if (!slug || !table) return result;
    if (outsider(context.caller) && !grants.deciding(context.caller, slug, "read"))
      return notGranted(context.caller, slug, "read");
    const failed = visible.find((source) => source.slug === slug)?.tables.find(({ name }) => name === table)?.problem;
    return failed
      ? fail("source_error", `${slug}.${table} was never imported: ${failed.message}`, failed.hint)
      : result;
  }

  async function serve(
    context: ReadContext,
    { handle, args }: Binding,
    visible: Source[],
  ): Promise<Outcome<Selection>> {
    if (handle === "sql") {
      const sql = validate(SqlArgs, args, "bad_arguments", "sql takes {sql, params, limit}.");
      return sql.ok ? select(context, sql.value, visible) : sql;
    }
    if (handle === "search") {
      const asked = validate(SearchArgs, args, "bad_arguments", "search takes {words, source, limit}.");
      if (!asked.ok) return asked;
      const { words, source } = asked.value;
      if (source && !grants.deciding(context.caller, source, "read")) return notGranted(context.caller, source, "read");
      const searched = visible.filter(({ slug }) => (source ?? slug) === slug);
      if (source && searched.length === 0) {
        const slugs = visible.map(({ slug }) => slug);
        return fail("not_found", `No source is named "${source}".`, choicesHint(source, slugs, "sources"));
      }
      const limit = rowLimit(asked.value.limit, SEARCH_ROWS);
      return limit.ok ? search(words, searched, limit.value) : limit;
    }

    const operation = resolve(context, handle, "read");
    if (!operation.ok) return operation;
    const asked = validate(
      TableArgs,
      args,
      "bad_arguments",
      `${operation.value.summary}. A condition is a value, a list, or {ne, gt, gte, lt, lte, contains}.`,
    );
    if (!asked.ok) return asked;
    const sql = tableSelect(operation.value, asked.value);
    if (!sql.ok) return sql;
    const page = await select(context, sql.value, visible);
    const { offset = 0 } = asked.value;
    if (!page.ok || offset === 0) return page;
    // The rows before the offset matched too. Past the end, how many did is unknown.
    const { total, rows } = page.value;
    return ok({ ...page.value, truncated: true, total: total === null || rows.length === 0 ? null : total + offset });
  }

  const read: ReadGate["read"] = async (context, binding) => {
    const { caller, requestId, surface } = context;
    await sources.freshen(sourcesBehind(binding, readable(context)).map(({ slug }) => slug));
    // Taken before the rows, so that the stated age is never younger than they are.
    const visible = readable(context);
    const served = await serve(context, binding, visible);

    const entry = { caller, requestId, action: "read", object: binding.handle };
    if (!served.ok) {
      ledger.record({ ...entry, outcome: served.problem.code, detail: { args: binding.args, surface } });
      return served;
    }
    const { tables, ...selection } = served.value;
    const states = tables.flatMap(({ source, table }) => stateOf(visible, source, table));
    const deciding = new Set(states.map(({ source }) => grants.deciding(caller, source, "read")));
    const receipt = ledger.record({
      ...entry,
      outcome: "ok",
      grant: [...deciding].join(" ") || undefined,
      detail: { args: binding.args, surface, tables, rows: selection.rows.length, total: selection.total },
    });
    return ok({
      ...selection,
      // A statement that opens no table computed its values just now.
      state: states.length > 0 ? worstState(states.map(({ state }) => state)) : "live",
      complete: states.every(({ complete }) => complete),
      asOf:
        states.length > 0
          ? (states.flatMap(({ asOf }) => asOf ?? []).sort()[0] ?? null)
          : workspace.now().toISOString(),
      sources: states,
      binding,
      receipt,
    });
  };

  return { read, sources: readable, operations, resolve };
}

/** Those of `sources` that a binding may read. */
export function sourcesBehind({ handle, args }: Binding, sources: Source[]): Source[] {
  if (handle === "sql") return sourcesNamed(String(args.sql), sources);
  return sources.filter(({ slug }) => slug === (handle === "search" ? (args.source ?? slug) : sourceOfHandle(handle)));
}

function stateOf(sources: Source[], source: string, table: string): TableState[] {
  const found = sources.find(({ slug }) => slug === source)?.tables.find(({ name }) => name === table);
  if (!found) return [];
  const { state, asOf, complete, problem } = found;
  return [{ source, table, state, asOf, complete, ...(problem && { cause: problem.message }) }];
}

function wrongLane(handle: string, mode: GrantMode): Failure {
  return mode === "read"
    ? fail(
        "wrong_lane",
        `"${handle}" writes, so it cannot be read.`,
        "Declare it as a Mutation, and run that from a Button.",
      )
    : fail("wrong_lane", `"${handle}" only reads, so it cannot be a write.`, "Use it in a Query.");
}
