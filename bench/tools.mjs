// How often the search for handles puts a right one in its first five, with GitHub, Stripe and Gmail connected at once.
// The requests are in tool-requests.json. No request is sent to those services.
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Database from "better-sqlite3";
import { specPath } from "../scripts/test-parts.mjs";
import { loadSource } from "./load-source.mjs";

const SPECS = { github: "github", stripe: "stripe.com", gmail: "googleapis.com/gmail" };
const FIRST = 5;

/** The usual search: SQLite's BM25 with Porter stemming, over the same operations' names, summaries and paths. */
function plainSearch(operations) {
  const db = new Database(":memory:");
  db.exec("CREATE VIRTUAL TABLE operations USING fts5(text, tokenize = porter)");
  const insert = db.prepare("INSERT INTO operations (rowid, text) VALUES (?, ?)");
  for (const [at, { handle, summary, path }] of operations.entries())
    insert.run(BigInt(at), `${handle} ${summary} ${path ?? ""}`);
  const select = db.prepare("SELECT rowid FROM operations(?) ORDER BY rank").pluck();
  return (words) =>
    select
      .all(
        words
          .match(/\w+/g)
          .map((word) => `"${word}"`)
          .join(" OR "),
      )
      .map((at) => operations[at]);
}

export async function toolsBench() {
  const { openApp, callVerb, PERSON } = await loadSource("tools", ["app", "verbs/verbs", "contract/authority"]);
  const { development, heldOut } = JSON.parse(readFileSync(new URL("tool-requests.json", import.meta.url), "utf8"));
  const api = createServer((_, response) => response.writeHead(200, { "content-type": "application/json" }).end("{}"));
  await once(api.listen(0, "127.0.0.1"), "listening");
  const home = mkdtempSync(join(tmpdir(), "snappy-bench-"));
  const app = openApp({ home, env: {} }).value;
  const call = async (verb, input) => {
    const outcome = await callVerb(app, verb, input, { caller: PERSON });
    if (!outcome.ok) throw new Error(outcome.problem.message);
    return outcome.value;
  };

  try {
    const baseUrl = `http://127.0.0.1:${api.address().port}`;
    for (const [name, spec] of Object.entries(SPECS)) await call("connect", { path: specPath(spec), name, baseUrl });
    const operations = app.gate.operations({ caller: PERSON });
    const plain = plainSearch(operations);
    const times = [];
    const ours = async (words) => {
      const start = performance.now();
      const { results } = await call("tools", { words });
      times.push(performance.now() - start);
      return results;
    };

    const score = async (requests, search) => {
      let hits = 0;
      for (const [words, right] of Object.entries(requests)) {
        const found = (await search(words)).slice(0, FIRST);
        if (found.some(({ method, path }) => right.includes(`${method} ${path}`))) hits++;
      }
      return hits;
    };
    const [hits, tuned, baseline] = [
      await score(heldOut, ours),
      await score(development, ours),
      await score(heldOut, plain),
    ];
    const [all, allTuned] = [heldOut, development].map((requests) => Object.keys(requests).length);
    const [first, median] = [times[0], times.sort((a, b) => a - b)[times.length >> 1]];
    return [
      {
        name: "A right handle in the first five, for held-out requests",
        value: `${hits} of ${all} (${tuned} of ${allTuned} development ones)`,
        baseline: `${baseline} of ${all} (SQLite's BM25)`,
        ratio: (hits / baseline).toFixed(2),
        target: "90% or more",
        met: hits / all >= 0.9,
      },
      {
        name: `One search of ${operations.length.toLocaleString("en-US")} handles`,
        value: `${median.toFixed(1)} ms`,
        baseline: `${Math.round(first)} ms (the first, which builds the index)`,
        ratio: (median / first).toFixed(2),
        target: "0.25 or less",
        met: median / first <= 0.25,
      },
    ];
  } finally {
    await app.close();
    api.close();
    rmSync(home, { recursive: true, force: true });
  }
}
