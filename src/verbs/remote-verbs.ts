import { readFileSync } from "node:fs";
import { fail, messageOf, type Outcome, ok } from "../contract/outcome.ts";
import type { Check } from "../contract/remote.ts";
import type { Source } from "../contract/source.ts";
import type { Verbs } from "./verb.ts";

/** What is known of a source without asking it. */
function mirrorChecks({ problem, tables, remote }: Source): Omit<Check, "source">[] {
  if (problem && !remote) return [{ name: "mirror", result: "failed", message: problem.message, hint: problem.hint }];
  const held = tables.filter(({ asOf, problem }) => asOf !== null || problem);
  const faults = held.flatMap(({ name, problem }) =>
    problem && problem.code !== "auth_expired"
      ? {
          name: `mirror of ${name}`,
          result: remote ? ("warning" as const) : ("failed" as const),
          message: problem.message,
          hint: problem.hint,
        }
      : [],
  );
  if (faults.length > 0 || held.length === 0) return faults;
  return [{ name: "mirror", result: "ok", message: `It holds ${held.map(({ name }) => name).join(", ")}.` }];
}

/** At the command line a list is words with commas between, `none` removes a setting, and `--text` names a file. */
function typedProfile({ sync, every, text, ...rest }: Record<string, unknown>): Outcome<Record<string, unknown>> {
  const tables = typeof sync === "string" ? sync.split(/[\s,]+/).filter((name) => name && name !== "none") : undefined;
  try {
    const replacement = typeof text === "string" ? readFileSync(text, "utf8") : undefined;
    return ok({ ...rest, sync: tables, every: every === "none" ? null : every, text: replacement });
  } catch (error) {
    return fail("not_found", `${text} cannot be read: ${messageOf(error)}`, "Name a YAML file.");
  }
}

export const remoteVerbs: Verbs<"profile.show" | "profile.set" | "doctor"> = {
  "profile.show": {
    summary: "Show an API's or a database's profile, and the tables that it could mirror",
    object: "source",
    action: "describe",
    grant: "person",
    mode: "human",
    receipt: "none",
    command: { usage: "profile show <slug>", isDefault: true },
    run: ({ sources }, { slug }) => sources.remote.setup(slug),
  },

  "profile.set": {
    summary: "Choose a source's tables, scope and schedule, or override a guess",
    object: "source",
    action: "configure",
    grant: "person",
    mode: "human",
    receipt: ({ slug }) => slug,
    command: {
      usage: "profile set <slug>",
      flags: {
        sync: "the tables to mirror, with commas between, or none",
        every: "sync this often, such as 15m, or none",
        scope: 'the values that a sync is confined to, such as {"repo":["api","web"]}, or null',
        auth: 'how the credential is sent, such as {"type":"header","name":"X-Key"}, or null',
        baseUrl: "where the API is",
        text: "a YAML file that replaces the whole profile",
      },
      prepare: typedProfile,
    },
    run: ({ sources }, { slug, text, ...change }) => sources.remote.editProfile(slug, change, text),
  },

  doctor: {
    summary: "Probe a source, or all of them, and say what works",
    object: "source",
    action: "probe",
    grant: "person",
    mode: "local",
    receipt: ({ slug }) => slug ?? "all sources",
    command: { usage: "doctor [slug]" },
    async run({ sources }, { slug }, { onStatus }) {
      const listed = sources.list().filter((source) => (slug ?? source.slug) === source.slug);
      const missing = slug !== undefined && listed.length === 0 ? sources.get(slug) : undefined;
      if (missing && !missing.ok) return missing;

      const checks: Check[] = [];
      let signedOut = false;
      for (const { slug: source, remote } of listed) {
        onStatus?.(`Probing ${source}`);
        if (!remote) await sources.freshen([source]);
        const probed = remote ? await sources.remote.probe(source) : [];
        const after = sources.list().filter((each) => each.slug === source);
        checks.push(...[...probed, ...after.flatMap(mirrorChecks)].map((check) => ({ source, ...check })));
        signedOut ||= after.some(({ state }) => state === "auth_expired");
      }
      const failed = checks.filter(({ result }) => result === "failed");
      if (!failed[0]) return ok({ checks });
      const message = `${failed.length} of ${checks.length} checks failed. ${failed[0].source}: ${failed[0].message}`;
      return { ...fail(signedOut ? "auth_expired" : "partial", message, failed[0].hint ?? ""), partial: { checks } };
    },
  },
};
