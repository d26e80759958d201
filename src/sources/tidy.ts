import { ok } from "../contract/outcome.ts";
import type { Core } from "./core.ts";
import { removeUpload, sweepUploads, uploadsOf } from "./uploads.ts";

/** Undefined while a mirror cannot be read, since any upload might be one of its own. */
function usedUploads({ registry, mirrors }: Core): string[] | undefined {
  const used: string[] = [];
  for (const { slug } of registry.all()) {
    const catalog = mirrors.catalog(slug);
    if (!catalog.ok) return undefined;
    used.push(...uploadsOf(catalog.value));
  }
  return used;
}

/** Deletes those of these dropped files that no table comes from any more. */
export function releaseUploads(core: Core, paths: readonly string[]): void {
  const used = paths.length > 0 ? usedUploads(core) : undefined;
  for (const path of paths) if (used && !used.includes(path)) removeUpload(core.workspace, path);
}

/** Deletes the mirrors of first imports that were killed, and dropped files that were never connected. */
export async function tidy(core: Core): Promise<void> {
  const { workspace, registry, mirrors, importer } = core;
  for (const slug of mirrors.slugs()) {
    if (registry.find(slug) || importer.isBusy(slug)) continue;
    await importer.exclusively(slug, async () => {
      const catalog = mirrors.catalog(slug);
      if (!registry.find(slug) && catalog.ok && catalog.value.tables.length === 0) mirrors.remove(slug);
      return ok(undefined);
    });
  }
  const used = usedUploads(core);
  if (used) sweepUploads(workspace, used);
}
