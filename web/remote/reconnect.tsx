import { lazy, type ReactElement, type ReactNode, Suspense } from "react";
import type { Source } from "../../src/contract/source.ts";
import { createStore, useStore } from "../store.ts";

const ReconnectDialog = lazy(() => import("./reconnect-dialog.tsx"));

/** The source that the person is signing in to again, over whichever page they were on. */
export const reconnecting = createStore<string | null>(null);

export const isSignedOut = ({ state }: Source): boolean => state === "auth_expired";

export function ReconnectButton({ slug, className }: { slug: string; className: string }): ReactElement {
  return (
    <button type="button" className={className} onClick={() => reconnecting.set(slug)}>
      Reconnect
    </button>
  );
}

export function Reconnecting(): ReactNode {
  const slug = useStore(reconnecting);
  return <Suspense>{slug && <ReconnectDialog slug={slug} onClose={() => reconnecting.set(null)} />}</Suspense>;
}
