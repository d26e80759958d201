import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Output } from "../../contract/api.ts";
import { fail, messageOf, type Outcome, ok } from "../../contract/outcome.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { faultOf } from "../paint.ts";
import { findChromium, launchChromium } from "./chromium.mjs";
import { type Answer, type Photograph, PROOF_ORIGIN, photograph } from "./photograph.ts";

type Host = { env: Workspace["env"]; answerAt(origin: string): Promise<Answer> };
type Order = { surface: string; png: string; seconds: number };

const GET_CHROMIUM =
  "Install Chromium or Chrome (apt install chromium, or npx playwright-core install chromium), or set SNAPPY_CHROMIUM to its path.";
/** No address resolves, so even what the browser would send of its own accord goes nowhere. */
const NO_NETWORK = ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"];

const firstLine = (error: unknown): string => messageOf(error).split("\n")[0] ?? "";

/** Paints a surface in headless Chromium. A paint that failed keeps all that was seen beside its problem. */
export async function prove(host: Host, order: Order): Promise<Outcome<Output<"proof">>> {
  const taken = await inChromium(host, order);
  if (!taken.ok) return taken;
  const { paint, verdict, text, png } = taken.value;
  const seen = { verdict, text, queries: paint.queries };
  try {
    mkdirSync(dirname(order.png), { recursive: true });
    writeFileSync(order.png, png);
  } catch (error) {
    const unwritten = fail("bad_file", `${order.png} cannot be written: ${messageOf(error)}`, "Choose another --out.");
    return { ...unwritten, partial: seen };
  }

  const proof = { ...seen, png: order.png };
  if (verdict !== "paint_failed") return ok(proof);
  const message = `The screen did not paint. ${faultOf(paint) ?? "Some of its queries never ran."}`;
  return { ...fail("paint_failed", message, `See ${order.png}, then mend the program or its source.`), partial: proof };
}

async function inChromium({ env, answerAt }: Host, { surface, seconds }: Order): Promise<Outcome<Photograph>> {
  const path = findChromium(env);
  if (!path) {
    const where = env.SNAPPY_CHROMIUM ? ` at ${env.SNAPPY_CHROMIUM}` : "";
    return fail("no_chromium", `A proof needs Chromium, and none was found${where}.`, GET_CHROMIUM);
  }
  const browser = await launchChromium(path, NO_NETWORK).catch(firstLine);
  if (typeof browser === "string") return fail("no_chromium", `${path} did not start: ${browser}`, GET_CHROMIUM);

  const late = fail("timed_out", `The screen had not settled after ${seconds} s.`, "Allow more with --seconds.");
  try {
    const taking = photograph(browser, await answerAt(PROOF_ORIGIN), surface);
    return await Promise.race([taking.then(ok), sleep(seconds * 1000, late, { ref: false })]);
  } finally {
    await browser.close();
  }
}
