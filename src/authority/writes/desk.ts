import type { Caller } from "../../contract/authority.ts";
import { mapOk, type Outcome } from "../../contract/outcome.ts";
import type { Args } from "../../contract/read.ts";
import type { Leases } from "../../jobs/leases.ts";
import { checkArgumentsOf, type Operation } from "../../sources/handles.ts";
import type { Sources } from "../../sources/sources.ts";
import type { Write } from "../../sources/write.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Ledger } from "../activity.ts";
import type { Grants } from "../grants.ts";
import type { ReadGate } from "../read-gate.ts";
import type { Store } from "./store.ts";

/** What staging, executing and verifying share. */
export type Desk = {
  workspace: Workspace;
  leases: Leases;
  sources: Sources;
  gate: ReadGate;
  grants: Grants;
  ledger: Ledger;
  store: Store;
};

export type Prepared = { operation: Operation; args: Args; write: Write };

/** Checks the grant, the handle and the arguments as they stand now. The approval's id is the API's idempotency key. */
export async function prepare(
  { gate, sources }: Desk,
  caller: Caller,
  { id, handle, args }: { id: string; handle: string; args: Args },
): Promise<Outcome<Prepared>> {
  const operation = gate.resolve({ caller }, handle, "stage");
  if (!operation.ok) return operation;
  const checked = checkArgumentsOf(operation.value, args);
  if (!checked.ok) return checked;
  const prepared = await sources.prepareWrite(operation.value, checked.value, id);
  return mapOk(prepared, (write) => ({ operation: operation.value, args: checked.value, write }));
}

/** Whoever holds it is executing or verifying that approval. */
export const leaseOf = (id: string): string => `write:${id}`;
