import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileFingerprint } from "../fingerprint.ts";
import type { SourceKind } from "../kind.ts";
import { formatOf } from "./formats.ts";

/** Hidden files, and the lock files that Excel and LibreOffice leave beside an open workbook. */
const JUNK = /^(\.|~\$)/;

const entriesOf = (folder: string): Dirent[] =>
  readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !JUNK.test(name));
const isData = (entry: Dirent): boolean => (entry.isFile() || entry.isSymbolicLink()) && !!formatOf(entry.name);

export const filesKind: SourceKind = {
  name: "files",
  database: false,
  claims: () => true,
  filesIn: (folder) =>
    entriesOf(folder)
      .filter(isData)
      .map((entry) => join(folder, entry.name))
      .sort(),
  skippedIn: (folder) =>
    entriesOf(folder)
      .filter((entry) => !isData(entry))
      .map((entry) => entry.name + (entry.isDirectory() ? "/" : ""))
      .sort(),
  fingerprint: fileFingerprint,
  worker: "import-files",
};
