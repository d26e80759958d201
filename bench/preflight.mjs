// Preflight's own time, beside OpenUI's parser alone. Each query runs once for real, and is then answered from memory.
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadSource } from "./load-source.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const RUNS = 31;
/** Runs that are thrown away first, as in a server that has been up for a while. */
const WARM_UP = 30;
/** Time for each byte may grow by this much between 10 KB and the limit, and still count as linear. */
const LINEAR = 1.5;

/** A dashboard of as many sections as fit, each with a canvas, a loop, a chart, a table, metrics and a query. */
function program(bytes) {
  const section = (
    i,
  ) => `s${i} = Html("<style>.row{display:grid;grid-template-columns:1fr auto;gap:8px} .bar{height:4px;background:var(--chart-1)}</style><section><h2>Top 10 destinations, part ${i}</h2><p>Led by {{first.destination}}, in 2008, with {{number first.flights}} flights.</p>{{#each rows}}<div class='row'><span>{{destination}}</span><b>{{number flights}}</b>{{#if (gt share 50)}}<div class='bar' style='width:{{share}}%'></div>{{/if}}</div>{{else}}<p>None</p>{{/each}}<div data-openui-mount='m'></div></section>", {first: q${i}.rows[0], rows: @Sort(q${i}.rows, "flights", "desc")}, [m${i}])
m${i} = HtmlMount("m", [Metric("Flights", @Sum(q${i}.rows.flights)), BarChart(q${i}.rows.destination, [Series("Flights", q${i}.rows.flights)]), Table([Col("To", @Each(q${i}.rows, "r", Tag(r.destination, null, "sm", r.share > 50 ? "info" : "neutral"))), Col("Flights", q${i}.rows.flights, "number")])])
q${i} = Query("sql", {sql: "SELECT destination, count AS flights, 100.0 * count / max(count) OVER () AS share FROM bts.routes WHERE origin = :origin ORDER BY 2 DESC LIMIT 10 OFFSET ${i}", params: {origin: $origin}}, {rows: []})`;
  const whole = (n) => {
    const ids = Array.from({ length: n }, (_, i) => i);
    return `$origin = "ATL"\nroot = Stack([Input("origin", "From", "text", null, $origin), ${ids.map((i) => `s${i}`).join(", ")}])\n${ids.map(section).join("\n")}`;
  };
  let n = 1;
  while (whole(n + 1).length <= bytes) n++;
  return whole(n);
}

async function median(work) {
  const times = [];
  for (let run = 0; run < WARM_UP + RUNS; run++) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return times.slice(WARM_UP).sort((a, b) => a - b)[RUNS >> 1];
}

export async function preflightBench() {
  mkdirSync(join(root, ".cache"), { recursive: true });
  const parts = ["app", "surfaces/preflight/preflight", "lang/schema", "verbs/verbs"];
  const { openApp, callVerb, preflight, headless } = await loadSource("preflight", parts);
  const home = mkdtempSync(join(root, ".cache/home-"));
  const app = openApp({ home }).value;
  try {
    const context = { caller: { name: "person" } };
    await callVerb(app, "samples", {}, context);
    const answers = new Map();
    const read = (_, binding) => {
      const key = JSON.stringify(binding);
      return answers.get(key) ?? answers.set(key, app.gate.read(context, binding)).get(key);
    };
    const host = { gate: { ...app.gate, read }, context, limits: app.workspace.settings.limits() };

    const measured = [];
    for (const lang of [11_400, 32_768, host.limits.langBytes].map(program)) {
      const passed = await preflight(host, lang);
      if (!passed.ok) throw new Error(JSON.stringify(passed.problem));
      measured.push({
        kb: lang.length / 1024,
        ms: await median(() => preflight(host, lang)),
        parse: await median(() => headless().parse(lang)),
      });
    }
    const [small] = measured;
    return measured.map(({ kb, ms, parse }, i) => {
      const growth = ms / kb / (small.ms / small.kb);
      return {
        name: `Preflight, ${kb.toFixed(1)} KB program`,
        value: `${ms.toFixed(1)} ms`,
        baseline:
          i === 0
            ? `${parse.toFixed(1)} ms (OpenUI's parser alone)`
            : `${((small.ms * kb) / small.kb).toFixed(1)} ms (linear from the first)`,
        ratio: (i === 0 ? ms / parse : growth).toFixed(2),
        target: i === 0 ? "25 ms or less" : `linear: ${LINEAR} or less`,
        met: i === 0 ? ms <= 25 : growth <= LINEAR,
      };
    });
  } finally {
    await app.close();
    rmSync(home, { recursive: true, force: true });
  }
}
