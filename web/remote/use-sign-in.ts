import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent } from "react";
import type { AuthScheme, Credential } from "../../src/contract/profile.ts";
import type { Setup } from "../../src/contract/remote.ts";
import { call } from "../api.ts";
import { onChanges } from "../changes.ts";
import { refresh } from "../queries.ts";
import { isSignedOut } from "./reconnect.tsx";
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

async function isSignedIn(slug: string): Promise<boolean> {
  const [{ credential }, { sources }] = await Promise.all([call("profile.show", { slug }), call("sources", {})]);
  return credential !== "none" && sources.some((source) => source.slug === slug && !isSignedOut(source));
}

/** Its data is the provider's page, for as long as the person is there. */
export function useSignIn(setup: Setup, onDone: () => void): UseMutationResult<string | undefined, Error, Attempt> {
  const { slug } = setup;
  const attempt = useMutation({
    mutationFn: (tried: Attempt) => signIn(setup, tried),
    // Nothing keeps the credential once the form has gone.
    gcTime: 0,
    async onSuccess(url) {
      if (url) return void open(url, "_blank", "noopener,noreferrer");
      await refresh("sources");
      onDone();
    },
  });

  const cameBack = useEffectEvent(onDone);
  useEffect(() => {
    if (!attempt.data) return undefined;
    let waiting = true;
    const stop = onChanges(async (changes) => {
      if (!changes.some(({ topic, key }) => topic === "sources" && [slug, ""].includes(key))) return;
      if ((await isSignedIn(slug).catch(() => false)) && waiting) cameBack();
    });
    return () => {
      waiting = false;
      stop();
    };
  }, [attempt.data, slug]);
  return attempt;
}
