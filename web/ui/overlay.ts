import { createStore } from "../store.ts";

/** What the shell shows over the page. */
export const overlay = createStore<"menu" | "palette" | null>(null);

export const closeOverlay = (): void => overlay.set(null);
export const togglePalette = (): void => overlay.set(overlay.get() === "palette" ? null : "palette");
