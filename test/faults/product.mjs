import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import Database from "better-sqlite3";

const BIN = fileURLToPath(new URL("../../dist/server/snappy-os.js", import.meta.url));

/** The built product on one home: its server, its command at a terminal, and a view of its database from outside. */
export async function startProduct(home) {
  const env = { PATH: process.env.PATH, SNAPPY_HOME: home };
  const terminals = new Set();
  let server;
  let origin;
  let token;

  /** Undefined when the server died before it answered. */
  async function call(verb, input = {}) {
    const request = { method: "POST", headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(input) };
    const asked = server;
    try {
      return await (await fetch(`${origin}/api/${verb}`, request)).json();
    } catch (error) {
      if (!asked.killed) throw error;
    }
  }

  async function serve() {
    const stdio = ["ignore", "pipe", "inherit"];
    server = spawn(process.execPath, [BIN, "serve", "--no-open", "--port", "0"], { env, stdio });
    const { url, error } = JSON.parse(await once(createInterface(server.stdout), "line"));
    if (error) throw new Error(error.message);
    origin = new URL(url).origin;
    token ??= (await call("session.open", { code: url.split("=").at(-1) })).token;
  }

  /** Runs `snappy-os approve` in a process of its own, as far as its question. */
  async function atTerminal(id) {
    const command = 'echo $$; exec "$NODE" "$BIN" approve "$ID"';
    const terminal = spawn("script", ["-qec", command, "/dev/null"], {
      env: { ...env, NODE: process.execPath, BIN, ID: id },
    });
    terminals.add(terminal);
    const ended = once(terminal, "close").finally(() => terminals.delete(terminal));
    let screen = "";
    await new Promise((asked, failed) => {
      terminal.stdout.on("data", (text) => {
        screen += text;
        if (screen.includes("[y/N]")) asked();
      });
      ended.then(() => failed(new Error(`The terminal was not asked: ${screen}`)), failed);
    });
    return {
      /** Gives the exit code. */
      async agree() {
        terminal.stdin.write("y\r");
        return (await ended)[0];
      },
      kill: () => process.kill(Number.parseInt(screen, 10), "SIGKILL") && ended,
    };
  }

  await serve();
  const db = new Database(join(home, "snappy.db"), { timeout: 30_000 });
  const column = (sql, ...values) =>
    db
      .prepare(sql)
      .pluck()
      .all(...values);
  const kill = () => server.kill("SIGKILL") && once(server, "exit");
  return {
    call,
    serve,
    kill,
    atTerminal,
    db,
    stored: (id) => column("SELECT record FROM approvals WHERE id = ?", id).map(JSON.parse)[0],
    approvals: () => column("SELECT record FROM approvals ORDER BY seq").map(JSON.parse),
    isStaged: (mark) => column("SELECT 1 FROM approvals WHERE record ->> '$.args.mark' = ?", mark).length > 0,
    isLeased: (id) => column("SELECT 1 FROM leases WHERE name = ?", `write:${id}`).length > 0,
    receipts: (id) =>
      db
        .prepare(
          "SELECT id, action, outcome FROM activity WHERE instr(detail, :id) AND detail ->> 'approval' = :id ORDER BY seq",
        )
        .all({ id }),
    async stop() {
      await Promise.all([kill(), ...[...terminals].map((terminal) => terminal.kill() && once(terminal, "close"))]);
      db.close();
    },
  };
}
