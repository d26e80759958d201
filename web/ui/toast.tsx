import { type ReactNode, useEffect } from "react";
import { createStore, useStore } from "../store.ts";

const SHOWN_MS = 6_000;
const latest = createStore<{ text: string } | null>(null);

/** Says briefly what came of an action that has no place of its own on the page. */
export const toast = (text: string): void => latest.set({ text });

export function Toast(): ReactNode {
  const message = useStore(latest);
  useEffect(() => {
    const timer = message && setTimeout(() => latest.set(null), SHOWN_MS);
    return () => clearTimeout(timer ?? undefined);
  }, [message]);
  return <div aria-live="polite">{message && <p className="toast">{message.text}</p>}</div>;
}
