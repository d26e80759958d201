import "./review.css";
import { lazy, type ReactElement, type ReactNode, Suspense, useEffect } from "react";
import { useLocation } from "wouter";
import type { ApprovalState } from "../../src/contract/approval.ts";
import { useVerb } from "../queries.ts";
import { createStore, useStore } from "../store.ts";

// This file is all of approvals that a page loads before there is one to look at.
const ApprovalDialog = lazy(() => import("./approval-dialog.tsx"));
const TrayDialog = lazy(() => import("./tray-dialog.tsx"));

/** The approval that is open over the page, and over the tray. */
export const reviewing = createStore<{ id: string; editing?: boolean } | null>(null);
export const trayOpen = createStore(false);

/** The states in which a write is not over. */
export const OPEN: ApprovalState[] = ["staged", "executing", "outcome_unknown"];
const MOST_COUNTED = 99;

export function Reviewing(): ReactElement {
  const [path] = useLocation();
  const shown = useStore(reviewing);
  const tray = useStore(trayOpen);
  // biome-ignore lint/correctness/useExhaustiveDependencies: going anywhere closes both
  useEffect(() => {
    reviewing.set(null);
    trayOpen.set(false);
  }, [path]);

  return (
    <>
      <Suspense>{tray && <TrayDialog onClose={() => trayOpen.set(false)} />}</Suspense>
      <Suspense>{shown && <ApprovalDialog {...shown} onClose={() => reviewing.set(null)} />}</Suspense>
    </>
  );
}

function useOpen() {
  return useVerb("approvals.list", { states: OPEN, limit: MOST_COUNTED + 1 }).data?.approvals ?? [];
}

/** How many writes need the person. Nothing when there are none. */
export function OpenCount(): ReactNode {
  const open = useOpen();
  if (open.length === 0) return null;
  return (
    <span className="open-count" data-unknown={open.some(({ state }) => state === "outcome_unknown")}>
      {open.length > MOST_COUNTED ? `${MOST_COUNTED}+` : open.length}
    </span>
  );
}

/** It sits in the page's bar, so it is always in view and its arrival moves nothing under the pointer. */
export function ReviewButton(): ReactNode {
  const [path] = useLocation();
  if (useOpen().length === 0 || path === "/approvals") return null;
  return (
    <button type="button" className="button compact review" aria-haspopup="dialog" onClick={() => trayOpen.set(true)}>
      Review <OpenCount />
    </button>
  );
}
