import type { SettingsStore } from "./settings.ts";

export const DEFAULT_PORT = 7627;

/** Where this home's server is, or will be when it next starts. */
export const originOf = (settings: SettingsStore): string => `http://127.0.0.1:${settings.get("port") ?? DEFAULT_PORT}`;
