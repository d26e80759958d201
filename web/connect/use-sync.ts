import { useMutation, useMutationState } from "@tanstack/react-query";
import { call } from "../api.ts";
import { refresh } from "../queries.ts";

type Sync = { start: () => void; pending: boolean; error: Error | null };

/** The last sync of a source that this window began, whichever step began it. */
export function useSync(slug: string): Sync {
  const mutationKey = ["sync", slug];
  const { mutate } = useMutation({
    mutationKey,
    mutationFn: () => call("sync", { slug }),
    onSettled: () => refresh("sources"),
  });
  const last = useMutationState({ filters: { mutationKey } }).at(-1);
  return { start: () => mutate(), pending: last?.status === "pending", error: last?.error ?? null };
}
