import { mergeStatements } from "#openui/core";
import type { Ledger } from "../authority/activity.ts";
import type { ReadContext, ReadGate } from "../authority/read-gate.ts";
import { fail, type Outcome, ok } from "../contract/outcome.ts";
import type { Warning } from "../contract/problem.ts";
import type { Surface } from "../contract/surface.ts";
import { normalizeLang } from "../lang/normalize.ts";
import { headless } from "../lang/schema.ts";
import { checkSyntax } from "../lang/syntax.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { preflight } from "./preflight/preflight.ts";
import { appSlug, type SurfaceStore, staleVersion } from "./surface-store.ts";

export type Composition = {
  title: string;
  lang: string;
  /** Saves it as an app: a new version if one has this name, and a new app otherwise. */
  save?: {
    app: string;
    /** Always makes a new app, with a number if the name is taken. */
    fresh?: boolean;
    /** Makes `lang` a patch of named statements on this version. */
    baseVersion?: number;
  };
};

export type Composed = { surface: Surface; warnings: Warning[] };
export type Compose = (context: ReadContext, composition: Composition) => Promise<Outcome<Composed>>;

type Parts = { workspace: Workspace; gate: ReadGate; ledger: Ledger; surfaces: SurfaceStore };

/** The one road from Lang to a stored surface, for the agent, Explore and the command line alike. */
export function composer({ workspace, gate, ledger, surfaces }: Parts): Compose {
  const attempt: Compose = async (context, { title, lang, save }) => {
    const { app, fresh, baseVersion } = save ?? {};
    const limits = workspace.settings.limits();
    const existing = app === undefined || fresh ? undefined : surfaces.app(appSlug(app));
    let source = lang;
    if (baseVersion !== undefined) {
      if (!existing?.ok) return fail("not_found", `No app is named "${app}".`, "Compose the whole program again.");
      if (existing.value.app.version !== baseVersion) return staleVersion(existing.value.app, baseVersion);
      // The merge would let a cut-off patch swallow other statements, so a faulty one goes to preflight alone.
      const patch = lang.length > limits.langBytes ? "" : normalizeLang(lang);
      if (patch && checkSyntax(patch, limits.langDepth).length === 0)
        source = mergeStatements(existing.value.surface.lang, patch);
    }

    const passed = await preflight(gate, context, source, limits);
    if (!passed.ok) return passed;
    if (context.signal?.aborted)
      return fail("conflict", "The work was stopped before the screen was stored.", "Ask again.");
    const { results, warnings } = passed.value;
    const sources = [...new Set(results.flatMap((result) => result.sources.map((table) => table.source)))];
    const surface = surfaces.add(
      { title, lang: passed.value.lang, sources, warnings: [], notes: undefined },
      context.caller,
    );
    if (app === undefined) return ok({ surface, warnings });

    const saved = existing?.ok
      ? surfaces.updateApp(existing.value.app, surface, context.caller)
      : ok(surfaces.createApp(app, surface, context.caller));
    if (!saved.ok) return saved;
    const { slug, version, url } = saved.value;
    return ok({ surface: { ...surface, url, app: { slug, version } }, warnings });
  };

  return async (context, composition) => {
    const composed = await attempt(context, composition);
    ledger.record({
      caller: context.caller,
      requestId: context.requestId,
      action: "compose",
      ...(composed.ok
        ? {
            object: composed.value.surface.id,
            outcome: "ok",
            detail: {
              app: composed.value.surface.app,
              queries: headless().parse(composed.value.surface.lang).queryStatements.length,
            },
          }
        : {
            object: composition.title,
            outcome: composed.problem.code,
            detail: { codes: composed.problem.problems?.map(({ code }) => code) },
          }),
    });
    return composed;
  };
}
