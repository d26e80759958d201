import type { Mirrors } from "../mirror/mirrors.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Importer } from "./import/importer.ts";
import type { SourceKind } from "./kind.ts";
import type { Registry } from "./registry.ts";

/** What connecting, refreshing and tidying share. */
export type Core = {
  workspace: Workspace;
  kinds: readonly SourceKind[];
  registry: Registry;
  mirrors: Mirrors;
  importer: Importer;
};
