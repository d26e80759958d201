import { numbered } from "../../mirror/names.ts";
import type { Connector, Resource } from "./connector.ts";

/** From a name to what it becomes. A name that is not there stays. */
export type Renames = ReadonlyMap<string, string>;

/** Changes names wherever they are given or referred to. */
export function rename(connector: Connector, operations: Renames, tables: Renames): Connector {
  const operation = (name: string): string => operations.get(name) ?? name;
  const table = (name: string): string => tables.get(name) ?? name;
  const resource = (old: Resource): Resource => ({
    ...old,
    table: table(old.table),
    list: operation(old.list),
    parent: old.parent && { ...old.parent, table: table(old.parent.table) },
    detail: old.detail && { ...old.detail, operation: operation(old.detail.operation) },
  });
  return {
    ...connector,
    operations: connector.operations.map((old) => ({
      ...old,
      name: operation(old.name),
      table: old.table && table(old.table),
    })),
    resources: connector.resources.map(resource),
  };
}

/** Gives a new compilation the names that the earlier one gave out: saved apps and mirrors depend on them. */
export function keepNames(connector: Connector, earlier: Connector | undefined): Connector {
  const before = namesOf(earlier ?? connector);
  const now = namesOf(connector);
  return rename(connector, settle(now.operations, before.operations), settle(now.tables, before.tables));
}

type NamesById = Map<string | undefined, string>;

function namesOf({ operations, resources }: Connector): Record<"operations" | "tables", NamesById> {
  const ids = new Map(operations.map(({ name, id }) => [name, id]));
  return {
    operations: new Map(operations.map(({ id, name }) => [id, name])),
    tables: new Map(resources.map(({ list, table }) => [ids.get(list), table])),
  };
}

/** A newcomer has the compiler's name unless a survivor holds it. So one whose path only moved keeps its name too. */
function settle(now: NamesById, before: NamesById): Renames {
  const held = new Set([...now.keys()].map((id) => before.get(id)));
  const taken = new Set([...before.values(), ...now.values()]);
  const renames = new Map<string, string>();
  for (const [id, name] of now) {
    const settled = before.get(id) ?? (held.has(name) ? numbered(name, (next) => taken.has(next)) : name);
    taken.add(settled);
    renames.set(name, settled);
  }
  return renames;
}
