import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { fail, type Outcome, ok } from "../contract/outcome.ts";
import type { Db } from "./database.ts";

const FORMAT = 1;
const SecretsFile = z.object({ version: z.int(), secrets: z.record(z.string(), z.string()) });

export type Secrets = {
  get(name: string): Outcome<string | undefined>;
  /** For blanking them, and nothing else. */
  all(): Outcome<Record<string, string>>;
  /** Undefined removes the secret. */
  set(name: string, value: string | undefined): Outcome<void>;
};

/** Secrets live in their own 0600 file, so that the databases can be copied or shown without them. */
export function secretsFile(path: string, db: Db): Secrets {
  function load(): Outcome<Record<string, string>> {
    if (!existsSync(path)) return ok({});
    try {
      const stored = JSON.parse(readFileSync(path, "utf8"));
      if (stored.version > FORMAT) {
        return fail("newer_format", `${path} was written by a newer Snappy OS.`, "Upgrade Snappy OS.");
      }
      return ok(SecretsFile.parse(stored).secrets);
    } catch {
      // The parser's own message could quote a secret.
      return fail("bad_file", `${path} is damaged.`, "Delete it, then enter your keys again in Settings.");
    }
  }

  // The database's write lock keeps two processes from losing each other's change.
  const update = db.transaction((name: string, value: string | undefined): Outcome<void> => {
    const secrets = load();
    if (!secrets.ok) return secrets;
    const text = JSON.stringify({ version: FORMAT, secrets: { ...secrets.value, [name]: value } });
    writeFileSync(`${path}.tmp`, text, { mode: 0o600, flush: true });
    renameSync(`${path}.tmp`, path);
    return ok(undefined);
  });

  return {
    get(name) {
      const secrets = load();
      return secrets.ok ? ok(secrets.value[name]) : secrets;
    },
    all: load,
    set: (name, value) => update.immediate(name, value),
  };
}
