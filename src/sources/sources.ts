import { basename, dirname } from "node:path";
import { type Outcome, ok } from "../contract/outcome.ts";
import type { ConnectRequest, Source, Table } from "../contract/source.ts";
import type { Catalog } from "../mirror/catalog.ts";
import { projectSource, projectTable } from "../mirror/freshness.ts";
import { openMirrors } from "../mirror/mirrors.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { connect } from "./connect.ts";
import type { Core } from "./core.ts";
import { type OnProgress, openImporter } from "./import/importer.ts";
import type { SourceKind } from "./kind.ts";
import { refresh } from "./refresh.ts";
import { type Entry, openRegistry } from "./registry.ts";
import { skippedParts } from "./skipped.ts";
import { releaseUploads, tidy } from "./tidy.ts";
import { isUpload, saveUpload, uploadsOf } from "./uploads.ts";
import { watchSources } from "./watch.ts";

export type { OnProgress };

/** The connected sources and their mirrors. */
export type Sources = {
  /**
   * Every source, with its state projected. It reads no source and no content rows, so every read may call it. A source
   * whose first import is running has progress and no tables, and `get` does not know it yet.
   */
  list(): Source[];
  get(slug: string): Outcome<Source>;
  /**
   * Imports at once. A failure leaves no new source behind, and an existing one as it was. With `into` and no file, that
   * table's own file is read again under the given options.
   */
  connect(request: ConnectRequest & { credit?: string }, onProgress?: OnProgress): Promise<Outcome<Source>>;
  /** Imports what changed, or with `full` everything. A table that failed keeps its rows and has a `problem`. */
  sync(slug: string, options: { only?: string; full?: boolean }, onProgress?: OnProgress): Promise<Outcome<Table[]>>;
  /** Imports the changed files of these sources, and resolves when done. Cheap when nothing changed. */
  freshen(slugs: readonly string[]): Promise<void>;
  /** Freshens every source as its files change, until `close`. */
  watch(): void;
  /** Removes the mirror and uploaded copies, never the person's own files. */
  disconnect(slug: string): Promise<Outcome<void>>;
  /** Keeps a dropped file until `connect` takes it, and gives its id. */
  saveUpload(name: string, body: ReadableStream<Uint8Array>): Promise<Outcome<string>>;
  close(): Promise<void>;
};

export function openSources(workspace: Workspace, kinds: readonly SourceKind[]): Sources {
  const registry = openRegistry(workspace);
  const mirrors = openMirrors(workspace);
  const importer = openImporter(workspace);
  const core: Core = { workspace, kinds, registry, mirrors, importer };
  let watching: AbortController | undefined;

  function describe(entry: Entry, mirror: Outcome<Catalog>): Source {
    const { slug, kind, config, credit } = entry;
    const catalog = mirror.ok ? mirror.value : undefined;
    const sourceKind = kinds.find(({ name }) => name === kind);
    const warnings = catalog ? skippedParts(sourceKind, entry, catalog) : [];
    const tables = catalog?.tables.map(projectTable);
    const progress = importer.activity(slug)?.progress;
    return {
      slug,
      kind,
      state: projectSource(tables),
      location: locationOf(entry, catalog),
      writable: config.writable,
      tables: tables ?? [],
      ...(!mirror.ok && { problem: mirror.problem }),
      ...(warnings.length > 0 && { warnings }),
      ...(credit && { credit }),
      ...(progress && { progress }),
    };
  }

  function arriving(slug: string): Source[] {
    const activity = importer.activity(slug);
    if (!activity) return [];
    const { kind, path, progress } = activity;
    return [{ slug, kind, state: projectSource([]), location: shown(path), writable: false, tables: [], progress }];
  }

  const get: Sources["get"] = (slug) => {
    const entry = registry.get(slug);
    if (!entry.ok) return entry;
    const catalog = mirrors.catalog(slug);
    return catalog.ok ? ok(describe(entry.value, catalog)) : catalog;
  };

  return {
    list() {
      const entries = registry.all();
      const unlisted = mirrors.slugs().filter((slug) => !entries.some((entry) => entry.slug === slug));
      return [...entries.map((entry) => describe(entry, mirrors.catalog(entry.slug))), ...unlisted.flatMap(arriving)];
    },
    get,
    async connect(request, onProgress) {
      const slug = await connect(core, request, onProgress);
      if (!slug.ok) return slug;
      await tidy(core);
      return get(slug.value);
    },
    async sync(slug, options, onProgress) {
      const refreshed = await refresh(core, slug, { ...options, retry: true }, onProgress);
      const source = refreshed.ok ? get(slug) : refreshed;
      if (!source.ok) return source;
      return ok(source.value.tables.filter(({ name }) => options.only === undefined || name === options.only));
    },
    async freshen(slugs) {
      await Promise.all(slugs.map((slug) => refresh(core, slug, {})));
    },
    watch() {
      if (watching) return;
      watching = new AbortController();
      void watchSources(core, watching.signal);
    },
    disconnect: (slug) =>
      importer.exclusively(slug, async () => {
        const entry = registry.get(slug);
        if (!entry.ok) return entry;
        const catalog = mirrors.catalog(slug);
        registry.remove(slug);
        mirrors.remove(slug);
        releaseUploads(core, catalog.ok ? uploadsOf(catalog.value) : []);
        workspace.changes.announce("sources", slug);
        return ok(undefined);
      }),
    saveUpload: (name, body) => saveUpload(workspace, name, body),
    async close() {
      watching?.abort();
      await importer.close();
      mirrors.keepOpen([]);
    },
  };
}

const shown = (path: string): string => (isUpload(path) ? basename(path) : path);

/** The connected folders, then the files outside them that the tables come from. */
function locationOf({ config }: Entry, catalog: Catalog | undefined): string {
  const folders = config.roots.filter((root) => root.folder || !catalog).map((root) => root.path);
  const files = (catalog?.tables ?? [])
    .flatMap((table) => table.collected ?? table.origin?.path ?? [])
    .filter((path) => !folders.includes(dirname(path)))
    .map(shown);
  return [...new Set([...folders, ...files])].join(", ");
}
