import { useEffect } from "react";
import { navigate } from "wouter/use-browser-location";
import { togglePalette } from "../ui/overlay.ts";
import { PLACES, SETTINGS } from "./places.ts";

const CHORD_MS = 1_500;

/** Ctrl/Cmd+K works anywhere. Plain keys work only where they would not be typing. */
export function useShortcuts(): void {
  useEffect(() => {
    let chordUntil = 0;
    function onKeyDown(event: KeyboardEvent): void {
      const key = event.key?.toUpperCase();
      const modified = event.ctrlKey || event.metaKey;
      if (modified && key === "K") {
        event.preventDefault();
        togglePalette();
      }
      const [target] = event.composedPath();
      const field = target instanceof HTMLElement && target.closest("input, textarea, select, dialog");
      if (field && key === "ESCAPE" && field.matches("[data-main-input]")) (field as HTMLElement).blur();
      if (field || modified || event.altKey) return;

      const place = event.timeStamp < chordUntil && [...PLACES, SETTINGS].find((each) => each.key === key);
      chordUntil = key === "G" ? event.timeStamp + CHORD_MS : 0;
      if (place || key === "/") event.preventDefault();
      if (place) navigate(place.href);
      if (key === "/") document.querySelector<HTMLElement>("[data-main-input]")?.focus();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}
