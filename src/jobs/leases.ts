import { hostname } from "node:os";
import type { Db } from "../workspace/database.ts";
import { newId } from "../workspace/ids.ts";

export type Lease = {
  /** Tells other processes how the work is going. */
  note(value: unknown): void;
  release(): void;
};

export type Leases = {
  /** Undefined when live work, in this process or another, holds it. */
  acquire(name: string): Lease | undefined;
  /** Undefined when nobody holds it. */
  held(name: string): { note: unknown } | undefined;
};

type LeaseRow = { host: string; pid: number; beat_at: number; note: string | null };

const BEAT_MS = 2_000;
const SILENT_MS = 30_000;

/** Work is live while its process exists and its heart beats, so a killed process frees its leases at once. */
function isLive(row: LeaseRow): boolean {
  if (Date.now() - row.beat_at > SILENT_MS) return false;
  if (row.host !== hostname()) return true;
  try {
    return process.kill(row.pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

export function leaseTable(db: Db): Leases {
  const select = db.prepare<[string], LeaseRow>("SELECT host, pid, beat_at, note FROM leases WHERE name = ?");
  const beat = db.prepare("UPDATE leases SET beat_at = ?, note = coalesce(?, note) WHERE holder = ?");

  const held: Leases["held"] = (name) => {
    const row = select.get(name);
    return row && isLive(row) ? { note: row.note === null ? undefined : JSON.parse(row.note) } : undefined;
  };

  const take = db.transaction((name: string, holder: string): boolean => {
    if (held(name)) return false;
    db.prepare("REPLACE INTO leases VALUES (?, ?, ?, ?, ?, NULL)").run(
      name,
      holder,
      hostname(),
      process.pid,
      Date.now(),
    );
    return true;
  });

  return {
    held,
    acquire(name) {
      const holder = newId("lease");
      if (!take.immediate(name, holder)) return undefined;
      const heart = setInterval(() => db.open && beat.run(Date.now(), null, holder), BEAT_MS).unref();
      return {
        note: (value) => void beat.run(Date.now(), JSON.stringify(value), holder),
        release() {
          clearInterval(heart);
          if (db.open) db.prepare("DELETE FROM leases WHERE holder = ?").run(holder);
        },
      };
    },
  };
}
