import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
export const cache = join(root, ".cache");
// Loaded into the CLI's process and its threads, which share one peak.
const REPORT_PEAK = `data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))`;

export function timed(command, args) {
  const start = performance.now();
  const run = spawnSync(command, args, { encoding: "utf8" });
  const seconds = (performance.now() - start) / 1_000;
  if (run.status !== 0) throw new Error(`${command} failed: ${run.error ?? run.stdout + run.stderr}`);
  return { seconds, stderr: run.stderr };
}

/** Runs the built CLI, and gives its time and its peak memory. */
export function snappyCommand(home, ...args) {
  const cli = join(root, "dist/server/snappy-os.js");
  const { seconds, stderr } = timed(process.execPath, ["--import", REPORT_PEAK, cli, "--home", home, ...args]);
  const peak = [...stderr.matchAll(/peak (\d+)/g)].at(-1);
  if (!peak) throw new Error("The CLI did not report its peak memory");
  return { seconds, megabytes: (Number(peak[1]) * 1_024) / 1e6 };
}
