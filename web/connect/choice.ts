import type { Scope } from "../../src/contract/profile.ts";
import type { TableChoice } from "../../src/contract/remote.ts";

type Combination = Exclude<Scope, unknown[]>;

/** A parameter that the scope can fix, and the chosen tables that cannot be synced until it does. */
export type ScopeField = { name: string; neededBy: string[] };

/** The chosen tables and all their ancestors. */
export function withAncestors(tables: TableChoice[], chosen: ReadonlySet<string>): TableChoice[] {
  const parents = new Map(tables.map(({ name, parent }) => [name, parent]));
  const reached = new Set(chosen);
  for (const name of reached) reached.add(parents.get(name) ?? name);
  return tables.filter(({ name }) => reached.has(name));
}

export function scopeFields(tables: TableChoice[], chosen: ReadonlySet<string>): ScopeField[] {
  const names = new Set(withAncestors(tables, chosen).flatMap(({ parameters }) => parameters));
  return [...names].map((name) => ({
    name,
    neededBy: tables.filter((table) => chosen.has(table.name) && table.needs.includes(name)).map((table) => table.name),
  }));
}

export const scopeText = (scope: Combination, name: string): string =>
  Object.hasOwn(scope, name) ? [scope[name]].flat().join(", ") : "";

/** Only the fields that were typed in change, so any other keeps its values exactly: numbers, and commas inside. */
export function editedScope(scope: Combination, typed: ReadonlyMap<string, string>): Combination | null {
  const edited = new Map(Object.entries(scope));
  for (const [name, text] of typed) {
    const values = [...new Set(text.split(",").map((value) => value.trim()))].filter(Boolean);
    if (values.length > 0) edited.set(name, values);
    else edited.delete(name);
  }
  return edited.size > 0 ? Object.fromEntries(edited) : null;
}
