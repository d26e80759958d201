// GitHub's description, from text to connector, beside JSON.parse alone. Every run is a fresh process.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { specPath } from "../scripts/test-parts.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const RUNS = 9;
const MOST_TIMES = 4;
const MOST_MEGABYTES = 300;

/** Bundles the compiler by itself, and gives the module's address. */
export async function buildCompiler() {
  const { build } = await import("vite");
  const outDir = join(root, ".cache/compiler");
  const ssr = "src/sources/api/press/openapi/compile.ts";
  await build({ configFile: false, root, logLevel: "error", ssr: { noExternal: true }, build: { ssr, outDir } });
  return pathToFileURL(join(outDir, "compile.js")).href;
}

function measure(compiler, compiles) {
  const program = `
    import { readFileSync } from "node:fs";
    const { compileOpenApi } = await import(${JSON.stringify(compiler)});
    const text = readFileSync(${JSON.stringify(specPath("github"))}, "utf8");
    const start = performance.now();
    const description = JSON.parse(text);
    const compiled = ${compiles} && (await compileOpenApi(description));
    const ms = performance.now() - start;
    if (compiled && !(compiled.value?.operations.length > 1000)) throw new Error("It did not compile.");
    console.log(JSON.stringify({ ms, megabytes: (process.resourceUsage().maxRSS * 1024) / 1e6 }));`;
  return JSON.parse(execFileSync(process.execPath, ["--input-type=module", "--eval", program], { encoding: "utf8" }));
}

export async function compileBench() {
  const compiler = await buildCompiler();
  const runs = Array.from({ length: RUNS }, () => [measure(compiler, true), measure(compiler, false)]);
  const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  const [ours, parse] = [0, 1].map((side) => median(runs.map((pair) => pair[side].ms)));
  const megabytes = Math.max(...runs.map(([run]) => run.megabytes));
  return [
    {
      name: "GitHub's description, from text to connector",
      value: `${Math.round(ours)} ms`,
      baseline: `${Math.round(parse)} ms (JSON.parse)`,
      ratio: Number((ours / parse).toFixed(1)),
      target: `${MOST_TIMES} times or less`,
      met: ours <= parse * MOST_TIMES,
    },
    {
      name: "Memory for compiling it",
      value: `${Math.round(megabytes)} MB`,
      baseline: `${MOST_MEGABYTES} MB (the limit)`,
      ratio: Number((megabytes / MOST_MEGABYTES).toFixed(2)),
      target: `under ${MOST_MEGABYTES} MB`,
      met: megabytes < MOST_MEGABYTES,
    },
  ];
}
