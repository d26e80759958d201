import { basename, join } from "node:path";
import type { Warning } from "../contract/problem.ts";
import type { Catalog } from "../mirror/catalog.ts";
import { counted, quoted } from "../mirror/incoming.ts";
import type { SourceKind } from "./kind.ts";
import type { Entry } from "./registry.ts";

const NAMED = 5;

/** All that a source's folders and files hold and its mirror does not. */
export function skippedParts(kind: SourceKind | undefined, { config }: Entry, { tables }: Catalog): Warning[] {
  const connected = new Set(config.roots.map(({ path }) => path));
  const inFolders = config.roots
    .filter(({ folder }) => folder)
    .flatMap(({ path }) => {
      const names = namesIn(kind, path).filter((name) => !connected.has(join(path, name.replace(/\/$/, ""))));
      const folders = names.filter((name) => name.endsWith("/"));
      const files = names.filter((name) => !name.endsWith("/"));
      return [
        ...listed(path, folders, "subfolder", "Connect a subfolder under the same source name to add its files."),
        ...listed(path, files, "file", "A folder gives its CSV, TSV, JSON, JSON Lines and XLSX files."),
      ];
    });
  const inFiles = new Set(tables.flatMap(({ origin }) => origin?.skipped ?? []));
  return [...inFolders, ...inFiles].map((message) => ({ code: "skipped", message }));
}

function listed(folder: string, names: string[], noun: string, advice: string): string[] {
  const some = names.slice(0, NAMED).map(quoted).join(", ") + (names.length > NAMED ? " and more" : "");
  return names.length > 0 ? [`Skipped ${counted(names.length, noun)} in ${basename(folder)}: ${some}. ${advice}`] : [];
}

/** A folder that cannot be listed is reported by its tables. */
function namesIn(kind: SourceKind | undefined, folder: string): string[] {
  try {
    return kind?.skippedIn?.(folder) ?? [];
  } catch {
    return [];
  }
}
