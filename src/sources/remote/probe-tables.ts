import type { Problem } from "../../contract/problem.ts";
import type { Args, Row } from "../../contract/read.ts";
import type { Check } from "../../contract/remote.ts";
import { counted } from "../../mirror/incoming.ts";
import { ancestryKey } from "../../mirror/keyed/layout.ts";
import type { Opened } from "./connections.ts";
import type { Page, PagedTable } from "./kind.ts";
import { valueAt } from "./path.ts";

type Finding = Pick<Check, "result" | "message" | "hint">;
/** Rows of a table, with the arguments that listed them. */
type Sample = { args: Args; rows: Row[] };

const PAGES = 2;
/** A parent's first rows may have no children. */
const PARENTS = 3;

export const failed = ({ message, hint }: Problem): Finding => ({ result: "failed", message, hint });

function argumentsFor(table: PagedTable, { profile }: Opened, samples: Map<string, Sample>): Args[] {
  const [combination = {}] = [profile.scope ?? {}].flat();
  const scoped = Object.fromEntries(Object.entries(combination).map(([name, values]) => [name, [values].flat()[0]]));
  const parent = samples.get(table.parent?.table ?? "");
  const ancestry = Object.fromEntries(
    Object.entries(parent?.args ?? {}).map(([name, value]) => [ancestryKey(name), value]),
  );
  const inherited = (parent?.rows.slice(0, PARENTS) ?? []).map((row) => ({
    ...parent?.args,
    ...Object.fromEntries(
      Object.entries(table.parent?.params ?? {}).map(([name, at]) => [name, valueAt({ ...row, ...ancestry }, at)]),
    ),
  }));
  const suffices = (args: Args): boolean => table.parameters.every((name) => args[name] !== undefined);
  return (suffices(scoped) ? [scoped] : inherited.map((args) => ({ ...scoped, ...args })))
    .filter(suffices)
    .map((args) => Object.fromEntries(table.parameters.map((name) => [name, args[name]])));
}

function judge({ key, incremental }: PagedTable, pages: Page[]): Finding {
  const rows = pages.flatMap((page) => page.rows);
  if (rows.length === 0) return { result: "ok", message: "It lists no rows, so its paging and key were not tried." };
  const read = `Read ${counted(rows.length, "row")} in ${counted(pages.length, "page")}${pages.at(-1)?.resume ? ", and more may follow" : ""}.`;
  const keys = new Set(rows.map((row) => JSON.stringify(key.map((name) => row[name]))));
  if (key.length > 0 && keys.size === rows.length)
    return {
      result: "ok",
      message: `${read} Its key is ${key.join(", ")}. ${incremental ? "It syncs by changes." : "Each sync reads it whole."}`,
    };
  const fault = key.length > 0 ? `${key.join(", ")} does not tell them apart.` : "No key is known.";
  return { result: "warning", message: `${read} ${fault}`, hint: "Set the table's key in the profile." };
}

async function walkBriefly(table: PagedTable, args: Args, signal: AbortSignal): Promise<Finding & { rows: Row[] }> {
  const pages: Page[] = [];
  for await (const page of table.walk({ args }, signal)) {
    // A sync takes this for a parent with no such list, as when a repository has pull requests switched off.
    if (!page.ok && page.problem.code === "not_found" && table.parent)
      return { ...failed(page.problem), result: "warning", rows: [] };
    if (!page.ok) return { ...failed(page.problem), rows: [] };
    if (pages.push(page.value) === PAGES) break;
  }
  const rows = pages.flatMap((page) => page.rows);
  const detail = rows[0] && (await table.detail?.(rows[0], args, signal));
  return { ...(detail && !detail.ok ? failed(detail.problem) : judge(table, pages)), rows };
}

/** Reads the first pages of each chosen list, a child under its parent's first rows. It stores nothing. */
export async function probeTables(opened: Opened, signal: AbortSignal): Promise<Omit<Check, "source">[]> {
  const samples = new Map<string, Sample>();
  const checks: Omit<Check, "source">[] = [];
  for (const table of opened.chosen) {
    if (table.feed !== "pages") continue;
    let finding: Finding = {
      result: "skipped",
      message: `No row or scope gives its ${table.parameters.join(" and ")}.`,
    };
    for (const args of argumentsFor(table, opened, samples)) {
      const { rows, ...found } = await walkBriefly(table, args, signal);
      if (finding.result !== "ok" || rows.length > 0) finding = found;
      samples.set(table.name, { args, rows });
      if (rows.length > 0) break;
    }
    checks.push({ name: `table ${table.name}`, ...finding });
  }
  return checks;
}
