import type { Mirrors } from "../mirror/mirrors.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Importer } from "./import/importer.ts";
import type { SourceKind } from "./kind.ts";
import type { Registry } from "./registry.ts";

/** Hears of each sync or import that nobody asked for. `outcome` is `ok` or an error code. */
export type OnOwnWork = (work: { action: string; object: string; outcome: string }) => void;

/** What connecting, refreshing and tidying share. */
export type Core = {
  workspace: Workspace;
  kinds: readonly SourceKind[];
  registry: Registry;
  mirrors: Mirrors;
  importer: Importer;
  onOwnWork: OnOwnWork;
};
