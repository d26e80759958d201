import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";
import type { Problem } from "../../src/contract/problem.ts";
import type { AuthScheme, Credential } from "../../src/contract/profile.ts";
import type { Setup } from "../../src/contract/remote.ts";
import { call, problemOf } from "../api.ts";
import { onChanges } from "../changes.ts";
import { refresh, useVerb } from "../queries.ts";
import { schemeWords } from "./schemes.ts";

type Attempt = { scheme: AuthScheme | undefined; credential: Credential };

/** Gives the provider's page, if it must be visited. A refused attempt leaves the old way of signing in in force. */
async function signIn({ slug, auth, profile }: Setup, { scheme, credential }: Attempt): Promise<string | undefined> {
  const switched = schemeWords(scheme) !== schemeWords(auth);
  if (switched) await call("profile.set", { slug, auth: scheme });
  if (scheme?.type === "none") return undefined;
  try {
    return (await call("signin", { slug, ...credential })).url;
  } catch (error) {
    if (switched) await call("profile.set", { slug, auth: profile.auth ?? null });
    throw error;
  }
}

/** How a visit to the provider ended, if it has. A refusal shows as a new problem on the source. */
async function visitEnded(slug: string, before: Problem | undefined): Promise<Problem | boolean> {
  const [{ credential }, { sources }] = await Promise.all([call("profile.show", { slug }), call("sources", {})]);
  const source = sources.find((each) => each.slug === slug);
  if (source?.problem) return source.problem.message !== before?.message && source.problem;
  return credential !== "none";
}

type SignIn = {
  start: (attempt: Attempt) => void;
  reset: () => void;
  pending: boolean;
  /** The provider's page, for as long as the person is there. */
  url: string | undefined;
  problem: Problem | undefined;
};

export function useSignIn(setup: Setup, onDone: () => void): SignIn {
  const { slug } = setup;
  const problemNow = useVerb("sources", {}).data?.sources.find((source) => source.slug === slug)?.problem;
  const [refusal, setRefusal] = useState<Problem>();
  const attempt = useMutation({
    async mutationFn(tried: Attempt) {
      setRefusal(undefined);
      return { before: problemNow, url: await signIn(setup, tried) };
    },
    // Nothing keeps the credential once the form has gone.
    gcTime: 0,
    async onSuccess({ url }) {
      if (url) return void open(url, "_blank", "noopener,noreferrer");
      await refresh("sources");
      onDone();
    },
  });

  const { url, before } = (!refusal && attempt.data) || {};
  const cameBack = useEffectEvent(onDone);
  useEffect(() => {
    if (!url) return undefined;
    let waiting = true;
    const stop = onChanges(async (changes) => {
      if (!changes.some(({ topic, key }) => topic === "sources" && [slug, ""].includes(key))) return;
      const ended = await visitEnded(slug, before).catch(() => false);
      if (!waiting || ended === false) return;
      if (ended === true) cameBack();
      else setRefusal(ended);
    });
    return () => {
      waiting = false;
      stop();
    };
  }, [url, before, slug]);

  const problem = attempt.error ? problemOf(attempt.error) : refusal;
  return { start: attempt.mutate, reset: attempt.reset, pending: attempt.isPending, url, problem };
}
