import type { Caller } from "../contract/authority.ts";
import { fail, type Outcome, ok } from "../contract/outcome.ts";
import type { Notes } from "../contract/read.ts";
import type { App, Surface } from "../contract/surface.ts";
import { originOf } from "../workspace/address.ts";
import { newId } from "../workspace/ids.ts";
import type { Workspace } from "../workspace/workspace.ts";

type Draft = Pick<Surface, "title" | "lang" | "warnings"> & { sources: string[]; notes: Notes | undefined };

export type SurfaceStore = {
  /** Only `compose` calls this, so every stored surface has passed preflight. */
  add(draft: Draft, caller: Caller): Surface;
  surface(id: string): Outcome<Surface>;
  notesOf(id: string | undefined): Notes | undefined;
  apps(): App[];
  app(slug: string): Outcome<{ app: App; surface: Surface }>;
  /** Makes a new app, under a slug that no other has. */
  createApp(name: string, surface: Surface, author: Caller): App;
  /** Adds a version, unless the app has moved on from `base`. */
  updateApp(base: App, surface: Surface, author: Caller): Outcome<App>;
  deleteApp(slug: string): Outcome<void>;
};

type AppRow = Omit<App, "url" | "sources"> & { sources: string; surface: string };

const CURRENT_VERSIONS = `
  SELECT app AS slug, v.title, version, v.created_at AS updatedAt, surface, sources
  FROM app_versions v JOIN surfaces s ON s.id = surface
  WHERE version = (SELECT max(version) FROM app_versions WHERE app = v.app)`;

/** The slug for a name, in any script. A slug is its own slug. */
export function appSlug(name: string): string {
  const words = name
    .normalize("NFC")
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  return words?.join("-") ?? "app";
}

export const staleVersion = ({ slug, version }: App, base: number) =>
  fail("conflict", `${slug} is at version ${version}, not ${base}.`, `Make the change again on version ${version}.`);

export function surfaceStore({ db, settings, changes, now }: Workspace): SurfaceStore {
  const toApp = ({ surface: _, sources, ...row }: AppRow): App => ({
    ...row,
    sources: JSON.parse(sources),
    url: `${originOf(settings)}/apps/${encodeURIComponent(row.slug)}`,
  });
  const current = (slug: string) => db.prepare<[string], AppRow>(`${CURRENT_VERSIONS} AND app = ?`).get(slug);
  const noApp = (slug: string) => fail("not_found", `No app is named "${slug}".`, "List them with snappy-os apps.");

  const surface: SurfaceStore["surface"] = (id) => {
    const row = db
      .prepare<[string], Omit<Surface, "url"> & { warnings: string }>(
        "SELECT id, title, lang, warnings, created_at AS createdAt FROM surfaces WHERE id = ?",
      )
      .get(id);
    if (!row) return fail("not_found", `No screen has the id "${id}".`, "Check the link, or ask again.");
    const app = db
      .prepare<[string], Surface["app"]>(
        "SELECT app AS slug, version FROM app_versions WHERE surface = ? ORDER BY rowid DESC",
      )
      .get(id);
    return ok({
      ...row,
      warnings: JSON.parse(row.warnings),
      url: `${originOf(settings)}/s/${id}`,
      ...(app && { app }),
    });
  };

  function addVersion(slug: string, version: number, title: string, { id }: Surface, author: Caller): App {
    db.prepare("INSERT INTO app_versions VALUES (?, ?, ?, ?, ?, ?)").run(
      slug,
      version,
      title,
      id,
      author.name,
      now().toISOString(),
    );
    changes.announce("apps", slug);
    return toApp(current(slug) as AppRow);
  }

  return {
    surface,
    notesOf(id = "") {
      const notes = db.prepare<[string], string | null>("SELECT notes FROM surfaces WHERE id = ?").pluck().get(id);
      return notes ? JSON.parse(notes) : undefined;
    },
    add({ title, lang, sources, warnings, notes }, caller) {
      const id = newId("srf");
      const createdAt = now().toISOString();
      db.prepare("INSERT INTO surfaces VALUES (?, ?, ?, ?, ?, ?, ?, ?)").run(
        id,
        title,
        lang,
        JSON.stringify(caller),
        JSON.stringify(sources),
        JSON.stringify(warnings),
        notes ? JSON.stringify(notes) : null,
        createdAt,
      );
      return { id, title, lang, warnings, createdAt, url: `${originOf(settings)}/s/${id}` };
    },
    apps: () => db.prepare<[], AppRow>(`${CURRENT_VERSIONS} ORDER BY v.rowid DESC`).all().map(toApp),
    app(slug) {
      const row = current(slug);
      if (!row) return noApp(slug);
      const found = surface(row.surface);
      return found.ok ? ok({ app: toApp(row), surface: found.value }) : found;
    },
    createApp: db.transaction((name: string, shown: Surface, author: Caller) => {
      let slug = appSlug(name);
      for (let n = 2; current(slug); n++) slug = `${appSlug(name)}-${n}`;
      return addVersion(slug, 1, name === appSlug(name) ? shown.title : name, shown, author);
    }).immediate,
    updateApp: db.transaction((base: App, shown: Surface, author: Caller): Outcome<App> => {
      const row = current(base.slug);
      if (!row) return noApp(base.slug);
      if (row.version !== base.version) return staleVersion(toApp(row), base.version);
      return ok(addVersion(base.slug, base.version + 1, row.title, shown, author));
    }).immediate,
    deleteApp(slug) {
      if (db.prepare("DELETE FROM app_versions WHERE app = ?").run(slug).changes === 0) return noApp(slug);
      changes.announce("apps", slug);
      return ok(undefined);
    },
  };
}
