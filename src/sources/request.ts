import { realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, parse, resolve } from "node:path";
import { type Failure, fail, type Outcome, ok } from "../contract/outcome.ts";
import type { ConnectRequest } from "../contract/source.ts";
import type { Core } from "./core.ts";
import { isEncoding } from "./files/text.ts";
import { fileProblem } from "./import/problems.ts";
import type { SourceKind } from "./kind.ts";
import { noSuchTable } from "./refresh.ts";
import { findUpload } from "./uploads.ts";

/** What a request to connect points at. */
export type Target = {
  how: "file" | "folder" | "dropped" | "again";
  kind: SourceKind;
  /** The file or folder that was named. */
  path?: string;
  files: string[];
  /** What to name a new source after. */
  title: string;
};

const refuse = (message: string, hint: string): Failure => fail("bad_input", message, hint);

/** Checks all that can be checked without the source's lease. */
export function findTarget(core: Core, request: ConnectRequest): Outcome<Target> {
  const { path, uploads, into, append, encoding, writable, name } = request;
  const again = path === undefined && uploads === undefined && into !== undefined && !append;
  if ((path === undefined) === (uploads === undefined) && !again) {
    return refuse("Connecting takes either a path or dropped files.", 'For example: "snappy-os connect orders.csv".');
  }
  if (append && into === undefined) return refuse("--append needs a table to extend.", "Add --into <table>.");
  if (into !== undefined && !name) return refuse("--into needs the table's source.", "Add --name <source>.");
  if (encoding !== undefined && !isEncoding(encoding)) {
    return refuse(`"${encoding}" is not a known encoding.`, "Common ones: utf-8, windows-1252, utf-16le, shift_jis.");
  }

  if (again) return followedFile(core, name ?? "", into);
  const found = path === undefined ? droppedFiles(core, uploads ?? []) : namedPath(core, path);
  if (!found.ok) return found;
  const { how, kind, files } = found.value;
  if (into !== undefined && (kind.database || how === "folder" || files.length > 1)) {
    return refuse(
      "A table takes its rows from one file, not a folder or a database.",
      "Name the one file that holds the rows.",
    );
  }
  if (writable && (!kind.database || uploads)) {
    return refuse("Only a SQLite file that is connected by its path can be writable.", "Leave out --writable.");
  }
  return found;
}

function namedPath(core: Core, given: string): Outcome<Target> {
  if (given.includes("\0")) return refuse("A path cannot hold a NUL character.", "Check the path.");
  const path = resolve(given.replace(/^~(?=$|[/\\])/, () => homedir()));
  try {
    const home = realpathSync(core.workspace.home);
    if ([home, join(home, "snappy.db"), join(home, "secrets.json")].includes(realpathSync(path))) {
      return refuse(`${path} holds Snappy OS's own records and secrets.`, "Connect a file or folder outside the home.");
    }
    const kind = kindOf(core, path);
    if (!kind.ok) return kind;
    const how = statSync(path).isDirectory() ? "folder" : "file";
    const files = how === "folder" ? (kind.value.filesIn?.(path) ?? []) : [path];
    if (files.length > 0) return ok({ how, kind: kind.value, path, files, title: parse(path).name });
    const hint = "Subfolders are not searched, and a SQLite file is connected by itself.";
    return fail("bad_file", `${path} holds no CSV, TSV, JSON, JSON Lines or XLSX file.`, hint);
  } catch (error) {
    return { ok: false, problem: fileProblem(path, error) };
  }
}

function droppedFiles(core: Core, ids: readonly string[]): Outcome<Target> {
  const files: string[] = [];
  const kinds: SourceKind[] = [];
  for (const id of new Set(ids)) {
    const path = findUpload(core.workspace, id);
    if (!path.ok) return path;
    const kind = kindOf(core, resolve(core.workspace.home, path.value));
    if (!kind.ok) return kind;
    files.push(path.value);
    kinds.push(kind.value);
  }
  const [kind] = kinds;
  if (!kind) return refuse("No file was dropped.", "Drop a file.");
  if (kinds.length > 1 && kinds.some(({ database }) => database)) {
    return refuse("A database is a source of its own.", "Drop it apart from the other files.");
  }
  return ok({ how: "dropped", kind, files, title: parse(files[0] ?? "").name });
}

/** With no file named, `into` means: read that table's own file again, with these options. */
function followedFile(core: Core, slug: string, into: string): Outcome<Target> {
  const entry = core.registry.get(slug);
  const catalog = entry.ok ? core.mirrors.catalog(slug) : entry;
  if (!catalog.ok) return catalog;
  const table = catalog.value.tables.find(({ name }) => name === into);
  if (!table) return noSuchTable(slug, into, catalog.value);
  const kind = core.kinds.find(({ name }) => entry.ok && name === entry.value.kind);
  if (!table.origin || !kind) {
    return refuse(`${into} holds appended rows, so it has no one file to read again.`, "Name a file to replace them.");
  }
  return ok({ how: "again", kind, files: [table.origin.path], title: into });
}

function kindOf({ kinds }: Core, path: string): Outcome<SourceKind> {
  const kind = kinds.find((it) => it.claims(path));
  return kind ? ok(kind) : fail("bad_file", `No kind of source reads ${path}.`, "Save it as CSV.");
}
