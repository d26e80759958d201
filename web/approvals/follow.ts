import { QueryObserver } from "@tanstack/react-query";
import type { Approval, ApprovalState } from "../../src/contract/approval.ts";
import { call } from "../api.ts";
import { onChanges } from "../changes.ts";
import { queryClient } from "../queries.ts";
import { createStore } from "../store.ts";

/** The last write that the person staged again, and the approval that it then got. */
export const restaged = createStore<{ from: string; to: string } | null>(null);

/** The sources that a write may just have changed. The slug "" stands for all. */
export const written = createStore<string[]>([]);

/** A failure counts, since it often means that the row is no longer as a screen shows it. */
const TRIED: ApprovalState[] = ["executed", "verified", "failed", "outcome_unknown"];

/** Tells `written` of every process's writes. No read changes an approval, so reading again on this news cannot loop. */
export function followWrites(): () => void {
  return onChanges(async (changes) => {
    const ids = changes.filter(({ topic }) => topic === "approvals").map(({ key }) => key);
    if (ids.length === 0) return;
    const tried = ids.includes("")
      ? undefined
      : await call("approvals.list", { ids, states: TRIED, limit: 1_000 }).catch(() => undefined);
    const slugs = tried?.approvals.map(({ source }) => source) ?? [""];
    if (slugs.length === 0) return;
    written.set(slugs);
    void queryClient.invalidateQueries({ queryKey: ["read"] });
  });
}

/** Tells of each state of an approval, and then of whichever takes its place, until `signal` aborts. */
export function followApproval(first: string, signal: AbortSignal, listener: (approval: Approval) => void): void {
  let id = first;
  function query() {
    const request = { ids: [id] };
    return { queryKey: ["approvals.list", request], queryFn: () => call("approvals.list", request), gcTime: 0 };
  }
  const observer = new QueryObserver(queryClient, query());
  function moveTo(next: string): void {
    id = next;
    observer.setOptions(query());
  }
  function hear(): void {
    const [approval] = observer.getCurrentResult().data?.approvals ?? [];
    if (!approval) return;
    if (approval.replacedBy) {
      moveTo(approval.replacedBy);
      return;
    }
    listener(approval);
    if (approval.state === "verified" || approval.state === "rejected") observer.destroy();
  }
  const stops = [
    observer.subscribe(hear),
    restaged.subscribe(() => {
      const again = restaged.get();
      if (again?.from === id) moveTo(again.to);
    }),
  ];
  for (const stop of stops) signal.addEventListener("abort", stop);
  hear();
}
