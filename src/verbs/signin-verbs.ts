import { mapOk, ok } from "../contract/outcome.ts";
import { CATALOGUE } from "../sources/catalogue/catalogue.ts";
import { gatherCredential } from "./gather-credential.ts";
import type { Verbs } from "./verb.ts";

export const signinVerbs: Verbs<"catalogue" | "signin"> = {
  catalogue: {
    summary: "List the services that can be connected by name",
    object: "source",
    action: "browse",
    grant: "read",
    mode: "read",
    receipt: "none",
    command: { usage: "catalogue" },
    run: () => ok({ entries: [...CATALOGUE] }),
  },

  signin: {
    summary: "Sign in to an API or a database. The secret is asked for, or read from standard input",
    object: "source",
    action: "sign in",
    grant: "person",
    mode: "human",
    receipt: ({ slug }) => slug,
    command: {
      usage: "signin <slug>",
      flags: {
        tokenEnv: "take the token or password from this environment variable, each time it is needed",
        username: "the user name, for Basic authentication",
        clientId: "the OAuth client's ID",
      },
      prepare: (typed) => ok({ ...typed, wait: true }),
      gather: gatherCredential,
    },
    async run({ sources }, { slug, wait, ...given }, { onLink }) {
      const started = await sources.remote.signIn(slug, given);
      if (!started.ok) return started;
      const { url, done } = started.value;
      if (url) onLink?.(url);
      if (url && !wait) {
        // Nobody is left to hear of a failure, so the source shows it.
        void done.then((ended) => {
          if (!ended.ok && ended.problem.code !== "interrupted") sources.remote.signInFailed(slug, ended.problem);
        });
        return mapOk(sources.get(slug), (source) => ({ source, url }));
      }
      const ended = await done;
      return ended.ok ? mapOk(sources.get(slug), (source) => ({ source, warnings: ended.value })) : ended;
    },
  },
};
