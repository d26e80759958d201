import { closeSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { fileFingerprint } from "../fingerprint.ts";
import type { SourceKind } from "../kind.ts";
import { prepareWrite } from "./write.ts";

const MAGIC = "SQLite format 3\0";

export const sqliteKind: SourceKind = {
  name: "sqlite",
  database: true,
  claims: (path) => statSync(path).isFile() && (/\.(db3?|sqlite3?)$/i.test(path) || startOf(path) === MAGIC),
  fingerprint(path) {
    // In WAL mode a commit touches only the log. An empty log is one that a reader made, and says nothing.
    const log = statSync(`${realpathSync(path)}-wal`, { bigint: true, throwIfNoEntry: false });
    return fileFingerprint(path) + (log?.size ? `+${log.size}:${log.mtimeNs}` : "");
  },
  worker: "import-sqlite",
  prepareWrite,
};

function startOf(path: string): string {
  const file = openSync(path, "r");
  try {
    const bytes = Buffer.alloc(MAGIC.length);
    return bytes.toString("latin1", 0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}
