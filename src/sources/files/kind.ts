import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileFingerprint } from "../fingerprint.ts";
import type { SourceKind } from "../kind.ts";
import { formatOf } from "./formats.ts";

/** Hidden files, and the lock files that Excel and LibreOffice leave beside an open workbook. */
const JUNK = /^(\.|~\$)/;

export const filesKind: SourceKind = {
  name: "files",
  database: false,
  claims: () => true,
  filesIn: (folder) =>
    readdirSync(folder, { withFileTypes: true })
      .filter((entry) => (entry.isFile() || entry.isSymbolicLink()) && !JUNK.test(entry.name) && formatOf(entry.name))
      .map((entry) => join(folder, entry.name))
      .sort(),
  fingerprint: fileFingerprint,
  worker: "import-files",
};
