import type { Browser } from "playwright-core";

/** The path in SNAPPY_CHROMIUM when that is set. Otherwise the system's Chromium or Chrome, or Playwright's own. */
export function findChromium(env?: Record<string, string | undefined>): string | undefined;

export function launchChromium(executablePath?: string, args?: string[]): Promise<Browser>;
