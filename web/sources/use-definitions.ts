import type { TermDefinition, UnitDefinition } from "../../src/contract/definition.ts";
import type { Warning } from "../../src/contract/problem.ts";
import type { Table } from "../../src/contract/source.ts";
import { useVerb } from "../queries.ts";

type Definitions = { terms: TermDefinition[]; unitOf(table: string, column: string): UnitDefinition | undefined };

export function useDefinitions(slug: string): Definitions {
  const all = useVerb("definitions.list", {}).data?.definitions.filter(({ source }) => source === slug) ?? [];
  return {
    terms: all.filter((each) => "term" in each),
    unitOf: (table, column) => all.filter((each) => "unit" in each).find((it) => it.column === `${table}.${column}`),
  };
}

/** A table's warnings, less a doubt about its currency that the person has settled. */
export function useOpenWarnings(slug: string, { name, columns, warnings }: Table): Warning[] {
  const { unitOf } = useDefinitions(slug);
  const assumed = columns.some((column) => column.format === "USD" && !unitOf(name, column.name));
  return warnings.filter(({ code }) => code !== "assumed_currency" || assumed);
}
