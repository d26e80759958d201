import type { Caller, Receipt } from "../contract/authority.ts";
import { newId } from "../workspace/ids.ts";
import type { Workspace } from "../workspace/workspace.ts";

export type Entry = {
  caller: Caller;
  action: string;
  object: string;
  outcome: string;
  grant?: string;
  requestId?: string;
  /** Never rows, and never a secret. */
  detail?: Record<string, unknown>;
};

/** The one ledger of who did what, under which grant, with which outcome. */
export type Ledger = {
  record(entry: Entry): string;
  latest(limit: number): Receipt[];
  ofRequest(requestId: string): Receipt[];
  /** Its composition, then its paints. */
  ofSurface(id: string): Receipt[];
};

export const callerChain = ({ name, onBehalfOf }: Caller): string =>
  onBehalfOf ? `${name} for ${callerChain(onBehalfOf)}` : name;

export function activityLedger({ db, now }: Workspace): Ledger {
  const insert = db.prepare("INSERT INTO activity VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  const select = (clause: string, value: unknown): Receipt[] =>
    db
      .prepare<[unknown], Receipt & { detail: string }>(
        `SELECT id, at, caller, action, object, outcome, grant_id AS "grant", request_id AS requestId, detail FROM activity ${clause}`,
      )
      .all(value)
      .map((row) => ({ ...row, detail: JSON.parse(row.detail) }));

  return {
    record({ caller, action, object, outcome, grant = null, requestId = null, detail = {} }) {
      const id = newId("rcp");
      insert.run(
        id,
        now().toISOString(),
        callerChain(caller),
        action,
        object,
        outcome,
        grant,
        requestId,
        JSON.stringify(detail),
      );
      return id;
    },
    latest: (limit) => select("ORDER BY seq DESC LIMIT ?", limit),
    ofSurface: (id) => select("WHERE object = ? AND action IN ('compose', 'paint') ORDER BY seq", id),
    ofRequest: (requestId) => select("WHERE request_id = ? ORDER BY seq", requestId),
  };
}
