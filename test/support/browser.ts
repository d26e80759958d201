import type { BrowserContextOptions } from "playwright-core";
import { afterAll, onTestFinished } from "vitest";
import { launchChromium } from "../../src/surfaces/proof/chromium.mjs";

let browser: ReturnType<typeof launchChromium> | undefined;
afterAll(async () => (await browser)?.close());

/** Opens a sign-in link in a new browser profile. An uncaught error in the page fails the test. */
export async function openPage(url: string, options: BrowserContextOptions = {}) {
  browser ??= launchChromium();
  const context = await (await browser).newContext({
    viewport: { width: 1280, height: 860 },
    locale: "en-US",
    ...options,
  });
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  const errors: Error[] = [];
  page.on("pageerror", (error) => errors.push(error));
  onTestFinished(async () => {
    await context.close();
    if (errors[0]) throw errors[0];
  });
  await page.goto(url);
  if (url.includes("#signin=")) await page.waitForFunction(() => localStorage.getItem("snappy.token"));
  return page;
}
