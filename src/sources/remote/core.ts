import type { Core } from "../core.ts";
import type { Entry } from "../registry.ts";
import type { Connections } from "./connections.ts";
import type { RemoteKind } from "./kind.ts";
import type { Statuses } from "./status.ts";

/** What connecting, syncing and serving a remote source share. `closing` aborts when the home is closed. */
export type RemoteCore = Core & {
  remoteKinds: readonly RemoteKind[];
  connections: Connections;
  statuses: Statuses;
  closing: AbortSignal;
};

export const isRemote = ({ remoteKinds }: RemoteCore, entry: Entry | undefined): boolean =>
  remoteKinds.some(({ name }) => name === entry?.kind);
