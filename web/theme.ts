import { createStore } from "./store.ts";

export const THEMES = ["system", "light", "dark"] as const;
export type Theme = (typeof THEMES)[number];

const KEY = "snappy.theme";
export const theme = createStore<Theme>("system");

export function applyTheme(): void {
  theme.set(THEMES.find((name) => name === localStorage.getItem(KEY)) ?? "system");
  document.documentElement.dataset.theme = theme.get();
}

export function chooseTheme(name: Theme): void {
  localStorage.setItem(KEY, name);
  applyTheme();
}
