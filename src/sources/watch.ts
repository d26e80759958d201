import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../contract/outcome.ts";
import type { Core } from "./core.ts";
import { refresh } from "./refresh.ts";
import { tidy } from "./tidy.ts";

const POLL_MS = 500;
const FAILED_MS = 30_000;

/**
 * Polls until `signal` aborts. Unlike file-system events, polling survives a file being replaced by a rename, a folder
 * being recreated and a network disk.
 */
export async function watchSources(core: Core, signal: AbortSignal): Promise<void> {
  const restUntil = new Map<string, number>();
  const report = (error: unknown): void => console.error(`Watching the sources failed: ${messageOf(error)}`);

  async function check(slug: string): Promise<void> {
    const began = performance.now();
    restUntil.set(slug, Number.POSITIVE_INFINITY);
    const outcome = await refresh(core, slug, {}).catch(report);
    // Resting as long as the import took keeps a large file that never settles from taking a whole core.
    restUntil.set(slug, performance.now() + (outcome?.ok ? performance.now() - began : FAILED_MS));
  }

  await tidy(core).catch(report);
  while (!signal.aborted && core.workspace.db.open) {
    const slugs = core.registry.all().map(({ slug }) => slug);
    core.mirrors.keepOpen(slugs);
    for (const slug of slugs) if ((restUntil.get(slug) ?? 0) <= performance.now()) void check(slug);
    await sleep(POLL_MS, undefined, { ref: false });
  }
}
