import { choicesHint } from "../../../contract/nearest.ts";
import { fail, type Outcome, ok } from "../../../contract/outcome.ts";
import type { Profile } from "../../../contract/profile.ts";
import type { Args } from "../../../contract/read.ts";
import type { TableChoice } from "../../../contract/remote.ts";
import type { RemoteTable } from "../kind.ts";
import { combinationsFor, givesAll, parametersOf } from "./scope.ts";

/** Where the arguments of a table's walks come from. */
export type Supply = {
  combinations: Args[];
  /** Present when some combination leaves parameters to it. */
  parent?: RemoteTable;
  /** What nothing supplies, to this table or to the parent that it depends on. */
  needs: string[];
};

export function suppliesOf(tables: readonly RemoteTable[], { scope }: Profile): (table: RemoteTable) => Supply {
  const byName = new Map(tables.map((table) => [table.name, table]));

  function supplyOf(table: RemoteTable, below: readonly RemoteTable[]): Supply {
    const parameters = parametersOf(table);
    const combinations = combinationsFor(parameters, scope);
    const open = parameters.filter((name) => !combinations.every((args) => givesAll(args, [name])));
    const link = table.feed === "pages" ? table.parent : undefined;
    const parent = link && byName.get(link.table);
    // Tables that are each other's parents supply nothing.
    if (!parent || below.includes(table)) return { combinations, needs: open };
    const given = new Set([...Object.keys(link.params), ...parametersOf(parent)]);
    if (!open.some((name) => given.has(name))) return { combinations, needs: open };
    const needs = [...supplyOf(parent, [...below, table]).needs, ...open.filter((name) => !given.has(name))];
    return { combinations, parent, needs: [...new Set(needs)] };
  }
  return (table) => supplyOf(table, []);
}

/** The tables to mirror, parents first, and every table as a choice. */
export function planTables(
  tables: readonly RemoteTable[],
  profile: Profile,
): Outcome<{ chosen: RemoteTable[]; choices: TableChoice[] }> {
  const names = tables.map(({ name }) => name);
  const unknown = profile.sync?.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    return fail("not_found", `The source has no table "${unknown}" to sync.`, choicesHint(unknown, names, "tables"));
  }

  const supplyOf = suppliesOf(tables, profile);
  const chosen = new Set<RemoteTable>();
  function choose(table: RemoteTable): void {
    const { parent, needs } = supplyOf(table);
    if (parent && needs.length === 0) choose(parent);
    chosen.add(table);
  }
  for (const table of tables) {
    if (profile.sync ? profile.sync.includes(table.name) : table.usual && supplyOf(table).needs.length === 0)
      choose(table);
  }

  const choices = tables.map((table): TableChoice => {
    const parent = table.feed === "pages" ? table.parent?.table : undefined;
    const { name, summary } = table;
    const { needs } = supplyOf(table);
    return {
      name,
      summary,
      chosen: chosen.has(table),
      ...(parent && { parent }),
      parameters: parametersOf(table),
      needs,
    };
  });
  return ok({ chosen: [...chosen], choices });
}
