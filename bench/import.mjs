// CSV import through the built CLI, as a whole process, beside sqlite-utils (which detects types) on the same file.
// It needs python3 with venv, and about 3 GB of free disk for its largest file.
import { execFileSync } from "node:child_process";
import { closeSync, existsSync, mkdirSync, mkdtempSync, openSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { cache, snappyCommand, timed } from "./processes.mjs";

const SQLITE_UTILS = "4.4";
/** Two runs on the same file differ by about this much, so "no higher" allows it. */
const MEMORY_NOISE = 1.05;

export async function importBench({ rows = 1_000_000 } = {}) {
  mkdirSync(cache, { recursive: true });
  const scratch = mkdtempSync(join(cache, "import-"));
  try {
    const csv = join(scratch, "orders.csv");
    writeOrders(csv, rows);
    const ours = snappy(csv, rows, scratch);
    const theirs = sqliteUtils(csv, rows, scratch);
    writeOrders(csv, rows * 10);
    const large = snappy(csv, rows * 10, scratch);

    const count = (n) => n.toLocaleString("en-US");
    const rate = (seconds) => `${count(Math.round(rows / seconds))} rows/s`;
    const megabytes = (run) => `${Math.round(run.megabytes)} MB`;
    const speedup = theirs / ours.seconds;
    const growth = large.megabytes / ours.megabytes;
    return [
      {
        name: `CSV import, ${count(rows)} rows`,
        value: rate(ours.seconds),
        baseline: `${rate(theirs)} (sqlite-utils ${SQLITE_UTILS})`,
        ratio: Number(speedup.toFixed(1)),
        target: "8 times or better",
        met: speedup >= 8,
      },
      {
        name: `Import memory, ${count(rows)} rows`,
        value: megabytes(ours),
        baseline: "250 MB (the limit)",
        ratio: Number((ours.megabytes / 250).toFixed(2)),
        target: "under 250 MB",
        met: ours.megabytes < 250,
      },
      {
        name: `Import memory, ${count(rows * 10)} rows`,
        value: megabytes(large),
        baseline: `${megabytes(ours)} (${count(rows)} rows)`,
        ratio: Number(growth.toFixed(2)),
        target: "no higher, within 5% noise",
        met: growth <= MEMORY_NOISE && large.megabytes < 250,
      },
    ];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Eight columns of every common type, about 100 bytes a row, some of them quoted. The same on every run. */
export function writeOrders(path, rows) {
  let seed = 1;
  const below = (n) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % n;
  };
  const pick = (list) => list[below(list.length)];
  const cities = ["Lisbon", "São Paulo", "Auckland", "Montréal", "Nairobi", '"Portland, OR"', "Osaka", "Kraków"];
  const words = "urgent fragile gift repeat invoice pallet courier pickup delayed returned checked weekend".split(" ");
  const days = Array.from({ length: 2_000 }, (_, n) => new Date(Date.UTC(2020, 0, 1 + n)).toISOString().slice(0, 10));

  const file = openSync(path, "w");
  let text = "id,ordered,customer,city,quantity,price,paid,note\n";
  for (let id = 1; id <= rows; id++) {
    const price = (below(100_000) / 100).toFixed(2);
    const note = Array.from({ length: 5 }, () => pick(words)).join(" ");
    text += `${[id, pick(days), `customer-${below(90_000)}`, pick(cities), below(50), price, below(4) > 0, note]}\n`;
    if (text.length < 1_000_000 && id < rows) continue;
    writeSync(file, text);
    text = "";
  }
  closeSync(file);
}

/** A run counts only if every row is there, with its prices as numbers. */
function checkImported(path, rows) {
  const db = new Database(path, { readonly: true });
  const found = db.prepare("SELECT count(*) FROM orders WHERE typeof(price) = 'real'").pluck().get();
  db.close();
  if (found !== rows) throw new Error(`${path} holds ${found} typed rows, not ${rows}`);
}

function snappy(csv, rows, scratch) {
  const home = join(scratch, "home");
  const run = snappyCommand(home, "connect", csv, "--name", "shop");
  checkImported(join(home, "mirrors/shop.db"), rows);
  rmSync(home, { recursive: true });
  return run;
}

function sqliteUtils(csv, rows, scratch) {
  const venv = join(cache, `sqlite-utils-${SQLITE_UTILS}`);
  const program = (name) => join(venv, process.platform === "win32" ? `Scripts/${name}.exe` : `bin/${name}`);
  if (!existsSync(program("sqlite-utils"))) {
    execFileSync("python3", ["-m", "venv", venv]);
    execFileSync(program("pip"), ["install", "--quiet", `sqlite-utils==${SQLITE_UTILS}`]);
  }
  const db = join(scratch, "baseline.db");
  const { seconds } = timed(program("sqlite-utils"), ["insert", db, "orders", csv, "--csv", "--silent"]);
  checkImported(db, rows);
  rmSync(db);
  return seconds;
}
