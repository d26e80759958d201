import { onTestFinished } from "vitest";
import { evaluateRoot } from "#openui/core";
import { activityLedger } from "../../authority/activity.ts";
import { grantTable } from "../../authority/grants.ts";
import { readGate } from "../../authority/read-gate.ts";
import { PERSON } from "../../contract/authority.ts";
import type { Outline } from "../../contract/explore.ts";
import type { SqlArgs } from "../../contract/read.ts";
import { repair } from "../../lang/repair.ts";
import { headless } from "../../lang/schema.ts";
import { openSandbox } from "../../mirror/sandbox/sandbox.ts";
import { openSearchIndex } from "../../mirror/search/search-index.ts";
import { openDefinitions } from "../../sources/definitions.ts";
import { succeeded, testSources } from "../../sources/test-sources.ts";
import { packageFile } from "../../workspace/package-files.ts";
import { preflight } from "../preflight/preflight.ts";
import { contextFor, runQueries } from "../preflight/queries.ts";
import { createExplorer, type ExploreHost } from "./explore.ts";
import type { Records } from "./test-tables.ts";

type Props = Record<string, unknown>;
type Element = { typeName: string; props: Props };

const isElement = (node: unknown): node is Element => Object(node).type === "element";

function elementsOf(node: unknown): Element[] {
  if (Array.isArray(node)) return node.flatMap(elementsOf);
  return isElement(node) ? [node, ...elementsOf(Object.values(node.props))] : [];
}

/** Explore over a real home, read gate and preflight, for one test. */
export function testExplorer() {
  const home = testSources();
  const { workspace, sources } = home;
  const sandbox = openSandbox(workspace);
  onTestFinished(() => sandbox.close());
  const parts = {
    workspace,
    sources,
    definitions: openDefinitions(workspace, sources),
    sandbox,
    grants: grantTable(workspace),
    ledger: activityLedger(workspace),
  };
  const gate = readGate({ ...parts, search: openSearchIndex(workspace).search });
  const context = { caller: PERSON };
  const explorer = createExplorer();
  const statements: SqlArgs[] = [];

  const host = (): ExploreHost => ({
    sources: gate.sources(context),
    sql(args) {
      statements.push(args);
      return gate.read(context, { handle: "sql", args });
    },
  });
  const explore = (ask: string | Outline) =>
    explorer.explore(host(), typeof ask === "string" ? { words: ask } : { outline: ask });

  /** What a reader would see: the program passes preflight, and is evaluated on its queries' results. */
  async function show(ask: string | Outline) {
    const exploration = succeeded(await explore(ask));
    const passed = await preflight({ gate, context, limits: workspace.settings.limits() }, exploration.lang);
    if (!passed.ok) throw new Error(`${JSON.stringify(passed.problem)}\n${exploration.lang}`);
    const { library, parse } = headless();
    const parsed = repair(parse(passed.value.lang));
    const names = new Set(parsed.queryStatements.map(({ statementId }) => statementId));
    const { results } = await runQueries(parsed, names, {}, (binding) => gate.read(context, binding));
    const elements = elementsOf(
      evaluateRoot(parsed, { ctx: contextFor({}, results), library, store: null, errors: [] }),
    );
    const all = (type: RegExp) => elements.filter(({ typeName }) => type.test(typeName)).map(({ props }) => props);
    const named = (type: RegExp, key: string, value: string, within = elements) =>
      Object.fromEntries(
        within.filter(({ typeName }) => type.test(typeName)).map(({ props }) => [props[key], props[value]]),
      );
    return {
      ...exploration,
      warnings: passed.value.warnings,
      metrics: named(/^Metric$/, "label", "value"),
      notes: named(/^Metric$/, "label", "note"),
      subtitles: named(/^CardHeader$/, "title", "subtitle"),
      callouts: all(/^Callout$/).map(({ title }) => title),
      charts: all(/Chart$/).map(({ labels, series, xLabel, yLabel }) => ({
        labels,
        axes: [xLabel, yLabel],
        series: named(/^Series$/, "category", "values", elementsOf(series)),
      })),
      tables: all(/^Table$/).map(({ columns }) => named(/^Col$/, "label", "data", elementsOf(columns))),
    };
  }

  return {
    ...home,
    statements,
    explore,
    show,
    /** Gives a column of `s`, named as `table.column`, a unit. */
    define: (column: string, unit: string) => succeeded(parts.definitions.set({ slug: "s", column, unit })),
    suggest: () => explorer.suggest(host()),
    /** Connects or replaces the table `s.<name>`. */
    add: async (name: string, records: Records) => succeeded(await home.connect(`${name}.csv`, csvOf(records))),
    async addSamples() {
      for (const name of ["faa", "bts"]) succeeded(await sources.connect({ path: packageFile("samples", name), name }));
    },
  };
}

export function csvOf(records: Records): string {
  const cell = (value: unknown) =>
    typeof value === "string" ? `"${value.replaceAll('"', '""')}"` : String(value ?? "");
  return [Object.keys(records[0] ?? {}), ...records.map(Object.values)]
    .map((row) => row.map(cell).join(","))
    .join("\n");
}
