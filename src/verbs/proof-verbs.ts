import { join, resolve } from "node:path";
import { mapOk } from "../contract/outcome.ts";
import type { Verbs } from "./verb.ts";

export const proofVerbs: Verbs<"proof"> = {
  proof: {
    summary: "Paint an app or a screen in headless Chromium, and report what it shows",
    object: "surface",
    action: "prove",
    grant: "person",
    mode: "local",
    receipt: "inner",
    // It writes a file wherever it is told to.
    http: "none",
    command: {
      usage: "proof <app>",
      flags: {
        out: "where the picture goes (default: proofs/ in the home)",
        seconds: "how long the screen may take to settle (default: 60)",
      },
    },
    async run({ surfaces, workspace: { home, env }, answerAt }, { app, out, seconds }) {
      // No slug has an underscore.
      const found = app.startsWith("srf_") ? surfaces.surface(app) : mapOk(surfaces.app(app), ({ surface }) => surface);
      if (!found.ok) return found;
      const surface = found.value.id;
      const png = out ? resolve(out) : join(home, "proofs", `${surface}.png`);
      const { prove } = await import("../surfaces/proof/prove.ts");
      return prove({ env, answerAt }, { surface, png, seconds });
    },
  },
};
