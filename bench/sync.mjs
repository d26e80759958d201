// A first sync through the built CLI, as a whole process, beside a process that only fetches and parses the same pages.
// It needs about 1.5 GB of free disk.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import Database from "better-sqlite3";
import { cache, snappyCommand, timed } from "./processes.mjs";

/** The peak of two runs on the same rows differs by about this much. */
const MEMORY_NOISE = 1.1;
const FETCH_AND_PARSE = `
  let [url, missing] = process.argv.slice(1);
  while (url) {
    const response = await fetch(url);
    missing -= (await response.json()).length;
    url = /<(.*)>; rel="next"/.exec(response.headers.get("link"))?.[1];
  }
  if (missing !== 0) throw new Error(missing + " rows are missing");`;

const count = (n) => Math.round(n).toLocaleString("en-US");

export async function syncBench({ rows = 100_000 } = {}) {
  const slow = await measure(rows, 20);
  const quick = await measure(rows, 0);
  const large = await measure(rows * 10, 0);
  const growth = large.megabytes / quick.megabytes;
  return [
    speed(slow, "20 ms a page", 0.8),
    speed(quick, "no delay", 0.3),
    speed(large, "no delay", 0.3),
    {
      name: `Sync memory, ${count(large.rows)} rows`,
      value: `${count(large.megabytes)} MB`,
      baseline: `${count(quick.megabytes)} MB (${count(rows)} rows)`,
      ratio: Number(growth.toFixed(2)),
      target: "no higher, within 10% noise",
      met: growth <= MEMORY_NOISE,
    },
  ];
}

const speed = ({ rows, seconds, baseline }, pace, target) => ({
  name: `Sync, ${count(rows)} rows, ${pace}`,
  value: `${count(rows / seconds)} rows/s`,
  baseline: `${count(rows / baseline)} rows/s (fetch and parse)`,
  ratio: Number((baseline / seconds).toFixed(2)),
  target: `${target} or better`,
  met: baseline / seconds >= target,
});

async function measure(rows, delay) {
  mkdirSync(cache, { recursive: true });
  const home = mkdtempSync(join(cache, "sync-"));
  const script = fileURLToPath(new URL("sync-server.mjs", import.meta.url));
  const server = spawn(process.execPath, [script, rows, delay], { stdio: ["ignore", "pipe", "inherit"] });
  try {
    const [origin] = await once(createInterface(server.stdout), "line");
    snappyCommand(home, "connect", `${origin}/openapi.json`, "--name", "t");
    const loop = timed(process.execPath, ["--input-type=module", "-e", FETCH_AND_PARSE, `${origin}/issues`, rows]);
    const ours = snappyCommand(home, "sync", "t");
    checkSynced(join(home, "mirrors/t.db"), rows);
    return { ...ours, rows, baseline: loop.seconds };
  } finally {
    server.kill();
    rmSync(home, { recursive: true, force: true });
  }
}

/** A run counts only if every row is there, with its numbers and its nested values. */
function checkSynced(path, rows) {
  const db = new Database(path, { readonly: true });
  const sql = "SELECT count(DISTINCT id) FROM issues WHERE typeof(comments) = 'integer' AND user ->> 'login' NOT NULL";
  const found = db.prepare(sql).pluck().get();
  db.close();
  if (found !== rows) throw new Error(`${path} holds ${found} typed rows, not ${rows}`);
}
