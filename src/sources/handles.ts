import { z } from "zod";
import type { Question } from "../contract/profile.ts";
import { TableArgs } from "../contract/read.ts";
import type { Column, OperationSummary, Source, Table } from "../contract/source.ts";
import type { Db } from "../workspace/database.ts";
import type { RemoteOperation } from "./remote/kind.ts";

const EFFECTS = { read: "read", insert: "write", update: "write", delete: "destructive" } as const;
type Action = keyof typeof EFFECTS;

export type TableOperation = OperationSummary & { action: Action; table: string; shape: Table };
/** One of a remote source's own operations. */
export type CallOperation = OperationSummary & { action: "call"; remote: RemoteOperation };
/** Named SQL over a remote source's mirror. */
export type QuestionOperation = OperationSummary & { action: "question"; question: Question };
export type Operation = TableOperation | CallOperation | QuestionOperation;

/** The fields that it serves, as far as they are known without running it. */
export function columnsOf(operation: Operation): Column[] {
  if (operation.action === "question") return [];
  return operation.action === "call" ? operation.remote.columns : operation.shape.columns;
}

/** A slug has no underscore, so a handle says whose it is even when it does not exist. */
export const sourceOfHandle = (handle: string): string => handle.split("_")[0] ?? "";

/** A source's operations. A handle is stored when it is first assigned, so a later clash never renames it. */
export function operationsOf(db: Db, source: Source): TableOperation[] {
  const wanted = (Object.keys(EFFECTS) as Action[]).flatMap((action) =>
    source.tables.filter((table) => offers(source, table, action)).map((table) => ({ action, table })),
  );
  const select = db.prepare<[string], [string, string]>(
    "SELECT action || ' ' || table_name, handle FROM handles WHERE source = ?",
  );
  let handles = new Map(select.raw().all(source.slug));
  const unnamed = () => wanted.filter(({ action, table }) => !handles.has(`${action} ${table.name}`));

  if (unnamed().length > 0) {
    db.transaction(() => {
      handles = new Map(select.all(source.slug));
      const taken = new Set(handles.values());
      for (const { action, table } of unnamed()) {
        const base = `${source.slug}_${table.name}${action === "read" ? "" : `_${action}`}`;
        let handle = base;
        for (let n = 2; taken.has(handle); n++) handle = `${base}_${n}`;
        // Through `sources`, so that nothing is stored for a source that was disconnected meanwhile.
        db.prepare("INSERT INTO handles SELECT ?, slug, ?, ? FROM sources WHERE slug = ?").run(
          handle,
          table.name,
          action,
          source.slug,
        );
        taken.add(handle);
        handles.set(`${action} ${table.name}`, handle);
      }
    }).immediate();
  }

  return wanted.map(({ action, table }) => ({
    handle: handles.get(`${action} ${table.name}`) ?? "",
    effect: EFFECTS[action],
    summary: summarise(action, `${source.slug}.${table.name}`, table.primaryKey.join(", ")),
    source: source.slug,
    table: table.name,
    action,
    shape: table,
  }));
}

/** A row can be changed or deleted only when a primary key tells it from every other. */
function offers(source: Source, table: Table, action: Action): boolean {
  return action === "read" || (source.writable && !table.view && (action === "insert" || table.primaryKey.length > 0));
}

function summarise(action: Action, table: string, key: string): string {
  return {
    read: `Read rows of ${table}: {where, orderBy, limit, offset}`,
    insert: `Add a row to ${table}: {values}`,
    update: `Change a row of ${table}: {key: {${key}}, values}`,
    delete: `Delete a row of ${table}: {key: {${key}}}`,
  }[action];
}

export function argumentsOf({ action, shape }: TableOperation): z.ZodType {
  const keyValue = z.union([z.string(), z.number(), z.boolean()]);
  const key = z.strictObject(Object.fromEntries(shape.primaryKey.map((name) => [name, keyValue])));
  const values = z
    .strictObject(Object.fromEntries(shape.columns.map(({ name }) => [name, z.unknown().optional()])))
    .refine((given) => Object.keys(given).length > 0, "Give at least one column");
  if (action === "read") return TableArgs;
  return z.strictObject({ ...(action !== "insert" && { key }), ...(action !== "delete" && { values }) });
}
