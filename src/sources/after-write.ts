import type { Intent } from "../contract/approval.ts";
import type { Args, Row } from "../contract/read.ts";
import type { Operation } from "./handles.ts";
import { refresh } from "./refresh.ts";
import { isRemote, type RemoteCore } from "./remote/core.ts";

/** The target's row before a write and as read after it. Null is no row, and undefined is not known. */
export type Effect = { intent: Intent; before?: Row | null; after?: Row | null };

export async function afterWrite(core: RemoteCore, { source }: Operation, _args: Args, _effect: Effect): Promise<void> {
  if (!isRemote(core, core.registry.find(source))) await refresh(core, source, {});
  core.workspace.changes.announce("sources", source);
}
