// Sends writes through the built product to APIs that misbehave, kills it at every step, and audits what is left.
//   npm run faults -- [--seed 1] [--writes 1000]
import { parseArgs } from "node:util";
import { CHECKS } from "./audit.mjs";
import { CYCLE, runFaults } from "./run.mjs";

const options = { seed: { type: "string", default: "1" }, writes: { type: "string", default: "1000" } };
const { values } = parseArgs({ options });
const [seed, writes] = [Number(values.seed), Number(values.writes)];
if (!Number.isInteger(seed) || !Number.isInteger(writes) || writes < CYCLE) {
  console.error(`--seed and --writes take whole numbers. It takes ${CYCLE} writes to meet every fault.`);
  process.exit(2);
}

const started = performance.now();
const onProgress = (done) => process.stderr.isTTY && process.stderr.write(`${done} of ${writes}\r`);
const { endings, states, arrived, applied, kills, restarts, faults } = await runFaults({ seed, writes, onProgress });

function table(title, counts) {
  console.log(`\n${title}`);
  for (const [name, count] of Object.entries(counts)) console.log(`${String(count).padStart(6)}  ${name}`);
}

const seconds = Math.round((performance.now() - started) / 1000);
console.log(
  `Seed ${seed}: ${writes} writes in ${seconds} s. ${arrived} requests arrived, and ${applied} were applied.`,
);
const scenes = Object.entries(endings)
  .sort()
  .map(([name, counts]) => {
    const parts = Object.entries(counts).map(([state, count]) => `${count} ${state}`);
    return [`${name}: ${parts.join(", ")}`, Object.values(counts).reduce((sum, count) => sum + count)];
  });
table("Writes, by what befell them, and the last state of their first approval", Object.fromEntries(scenes));
table(`Writes that a SIGKILL met, by step (the server was killed ${restarts} times)`, kills);
table("Approvals, by their last state", states);
const found = (name) => faults.filter(({ check }) => check === name);
table("Faults", Object.fromEntries(Object.entries(CHECKS).map(([name, label]) => [label, found(name).length])));
for (const { mark, scene, what } of Object.keys(CHECKS).flatMap((name) => found(name).slice(0, 5)))
  console.log(mark ? `${mark} (${scene}): ${what}` : what);
process.exit(faults.length > 0 ? 1 : 0);
