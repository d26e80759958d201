import type { Approval, ApprovalState } from "../../contract/approval.ts";
import { type Caller, PERSON } from "../../contract/authority.ts";
import { type Failure, fail, type Outcome, ok } from "../../contract/outcome.ts";
import type { Row } from "../../contract/read.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Entry, Ledger } from "../activity.ts";
import { outsider } from "../grants.ts";
import { advance, type Step } from "./advance.ts";

/** An approval with what only the executor needs. */
export type Stored = Approval & {
  asker: Caller;
  /** Set, durably, before the write can have any effect. */
  dispatched?: { evidence?: string };
  reply?: Row;
  /** When the reply came or was given up on, and when the next look for its effect is due. */
  endedAt?: number;
  lookAt?: number;
  /** The state in which the mirror was last brought up to it. */
  mirrored?: ApprovalState;
};

/** What a step leaves in the ledger. */
export type Mark = Pick<Entry, "caller" | "action" | "outcome" | "grant" | "detail">;
export const BY_PERSON = { caller: PERSON, grant: PERSON.name };
export type Filter = {
  states?: ApprovalState[];
  ids?: string[];
  asker?: string;
  requestId?: string;
  surface?: string;
  limit: number;
};

export type Store = {
  get(id: string): Outcome<Stored>;
  /** Newest first. */
  list(filter: Filter): Stored[];
  /** Of those in these states, the ones that are past their expiry, being executed, or due for another look. */
  due(...states: ApprovalState[]): string[];
  /** The approval that a request repeats: by its key, or else by its arguments while it is undecided or unsettled. */
  repeated(asker: string, fingerprint: string, key: string | undefined): (Stored & { fingerprint: string }) | undefined;
  countStaged(asker: string): number;
  add(approval: Omit<Stored, "receipt">, fingerprint: string, key: string | undefined, record: Mark): Stored;
  /** Compare-and-set. The new state and its receipt are committed together, and outlast a power cut. */
  move(id: string, step: Step, change: Partial<Stored>, record?: Mark): Outcome<Stored>;
  /** Runs `work` as one such commit. */
  atomically<T>(work: () => T): T;
};

export const noApproval = (id: string): Failure =>
  fail("not_found", `There is no approval "${id}".`, "List them with snappy-os approvals.");

export function wrongState({ id, state }: Approval): Failure {
  const hint =
    state === "outcome_unknown"
      ? `It is never sent again. Look for its effect (snappy-os approvals ${id}), or settle it yourself.`
      : state === "failed" || state === "expired" || state === "rejected"
        ? "Stage it again if you still want it."
        : `See snappy-os approvals ${id}.`;
  return fail("conflict", `${id} is ${state === "staged" ? "still" : "already"} ${state.replace("_", " ")}.`, hint);
}

export function openStore({ db, changes, now }: Workspace, ledger: Ledger): Store {
  const select = (clause: string, ...values: unknown[]): Stored[] =>
    db
      .prepare<unknown[], string>(`SELECT record FROM approvals ${clause}`)
      .pluck()
      .all(...values)
      .map((record) => JSON.parse(record));

  const get: Store["get"] = (id) => {
    const [found] = select("WHERE id = ?", id);
    return found ? ok(found) : noApproval(id);
  };

  function atomically<T>(work: () => T): T {
    if (db.inTransaction) return work();
    db.pragma("synchronous = FULL");
    try {
      return db.transaction(work).immediate();
    } finally {
      db.pragma("synchronous = NORMAL");
    }
  }

  /** The ledger names the payload by its digest only, since a payload may hold a password. */
  function receiptFor(
    { id, source, handle, digest, requestId, surface }: Omit<Stored, "receipt">,
    record: Mark,
  ): string {
    const detail = { approval: id, source, digest, surface: surface?.id, ...record.detail };
    return ledger.record({ ...record, object: handle, requestId, detail });
  }

  function dueAt({ state, expiresAt, lookAt }: Stored): number | null {
    if (state === "staged") return Date.parse(expiresAt);
    if (state === "executing") return 0;
    return advance(state, "verify") ? (lookAt ?? null) : null;
  }

  return {
    get,
    atomically,
    list: ({ states, ids, asker, requestId, surface, limit }) =>
      select(
        `WHERE (:states IS NULL OR state IN (SELECT value FROM json_each(:states)))
           AND (:ids IS NULL OR id IN (SELECT value FROM json_each(:ids))) AND (:asker IS NULL OR asker = :asker)
           AND (:requestId IS NULL OR record ->> 'requestId' = :requestId)
           AND (:surface IS NULL OR record ->> '$.surface.id' = :surface) ORDER BY seq DESC LIMIT :limit`,
        {
          states: states ? JSON.stringify(states) : null,
          ids: ids ? JSON.stringify(ids) : null,
          asker: asker ?? null,
          requestId: requestId ?? null,
          surface: surface ?? null,
          limit,
        },
      ),
    due: (...states) =>
      db
        .prepare<[number, string], string>(
          "SELECT id FROM approvals WHERE due_at <= ? AND +state IN (SELECT value FROM json_each(?)) ORDER BY due_at",
        )
        .pluck()
        .all(now().getTime(), JSON.stringify(states)),
    repeated(asker, fingerprint, key) {
      const match =
        key === undefined ? "fingerprint = ? AND state IN ('staged', 'executing', 'outcome_unknown')" : "key = ?";
      const row = db
        .prepare<unknown[], { record: string; fingerprint: string }>(
          `SELECT record, fingerprint FROM approvals WHERE asker = ? AND ${match}`,
        )
        .get(asker, key ?? fingerprint);
      return row && { ...JSON.parse(row.record), fingerprint: row.fingerprint };
    },
    countStaged: (asker) =>
      db
        .prepare<[string], number>("SELECT count(*) FROM approvals WHERE asker = ? AND state = 'staged'")
        .pluck()
        .get(asker) ?? 0,
    add: (approval, fingerprint, key, record) =>
      atomically(() => {
        const stored = { ...approval, receipt: receiptFor(approval, record) };
        db.prepare("INSERT INTO approvals VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)").run(
          stored.id,
          stored.state,
          ownerOf(stored.asker),
          key ?? null,
          fingerprint,
          dueAt(stored),
          JSON.stringify(stored),
        );
        changes.announce("approvals", stored.id);
        return stored;
      }),
    move: (id, step, change, record) =>
      atomically(() => {
        const found = get(id);
        if (!found.ok) return found;
        const state = advance(found.value.state, step);
        if (!state) return wrongState(found.value);
        const next = { ...found.value, ...change, state, updatedAt: now().toISOString() };
        if (record) next.receipt = receiptFor(next, record);
        db.prepare("UPDATE approvals SET state = ?, due_at = ?, record = ? WHERE id = ?").run(
          state,
          dueAt(next),
          JSON.stringify(next),
          id,
        );
        changes.announce("approvals", id);
        return ok(next);
      }),
  };
}

/** Whose an approval is. The person and their own agent share theirs, so neither duplicates the other's. */
export const ownerOf = (caller: Caller): string => outsider(caller) ?? "person";
