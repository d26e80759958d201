import type { Locator, Page } from "playwright-core";
import { openPage } from "./support/browser.ts";
import { testHome } from "./support/home.ts";

export const ORDERS = `id,region,placed,amount,zip
1,North,2026-01-05,1200,00420
2,South,2026-01-19,350,90210
3,North,2026-02-02,3000,00420
4,West,2026-02-11,75,
`;

/** A signed-in page over a new home. `files` are connected by path as the source `shop`. */
export async function openWorkspace({ files = {}, env = {} }: Record<string, Record<string, string>> = {}) {
  const place = testHome(env);
  const paths = Object.entries(files).map(([name, content]) => place.file(`shop/${name}`, content));
  if (paths.length > 0) await place.run("connect", `${place.folder}/shop`, "--name", "shop");
  const server = await place.serve();
  const page = await openPage(server.url);
  await page.getByRole("heading", { name: "Ask", exact: true }).waitFor();
  return { place, server, page, visit: (path: string) => page.goto(server.origin + path) };
}

/** Drags files or folders from disk onto the page, through the browser's own input pipeline. */
export async function drop(page: Page, ...files: string[]): Promise<void> {
  const devtools = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"] as const) {
    const data = { items: [], files, dragOperationsMask: 1 };
    await devtools.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
  }
}

export const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });

export async function ask(page: Page, text: string): Promise<void> {
  await page.getByRole("textbox", { name: "Ask" }).fill(text);
  await page.keyboard.press("Enter");
}

/** The text of each cell of the tables on the page, by row. */
export const cells = (page: Page): Promise<string[][]> =>
  page
    .locator("main tbody tr:not([aria-hidden])")
    .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent)));
