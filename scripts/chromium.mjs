import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const INSTALLED = [
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
];

/** The Chromium that tests and benchmarks drive: SNAPPY_CHROMIUM, the system's, or Playwright's own. */
export function findChromium() {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  return [process.env.SNAPPY_CHROMIUM, ...onPath, ...INSTALLED, chromium.executablePath()].find(
    (path) => path && existsSync(path),
  );
}

export function launchChromium() {
  const executablePath = findChromium();
  if (!executablePath)
    throw new Error("No Chromium was found. Run npm test, which installs it, or set SNAPPY_CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
