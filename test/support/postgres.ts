import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { findPostgres } from "../../scripts/test-parts.mjs";
import { freePort } from "./free-port.ts";

const NOBODY = 65_534;
const ADMIN = { user: "admin", password: "admin-secret" };

/**
 * A real PostgreSQL server of the caller's own, in a temporary folder, on 127.0.0.1 and with no Unix socket. It asks
 * every role for a password. With `tls`, it has a self-signed certificate for `localhost`.
 */
export async function startPostgres({ tls = false } = {}) {
  const bin = findPostgres();
  if (!bin) throw new Error("PostgreSQL's server is missing. Run: node scripts/setup.mjs postgres");
  const folder = mkdtempSync(join(tmpdir(), "snappy-postgres-"));
  // PostgreSQL refuses to run as root.
  const owner = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (owner) chownSync(folder, NOBODY, NOBODY);
  const options = { ...owner, cwd: folder, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  const run = (program: string, args: string) => promisify(execFile)(program, args.split(" "), options);

  writeFileSync(join(folder, "password"), ADMIN.password);
  const locale = process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8";
  await run(join(bin, "initdb"), `-D data -U admin --pwfile=password -A scram-sha-256 -E UTF8 --lc-ctype=${locale} -N`);
  if (tls) {
    const key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout data/server.key";
    await run("openssl", `req -x509 ${key} -out data/server.crt -subj /CN=localhost -days 2`);
  }
  const port = await freePort();
  const settings = { listen_addresses: "127.0.0.1", port, unix_socket_directories: "", fsync: "off", ssl: tls };
  const flags = Object.entries(settings).flatMap(([name, value]) => ["-c", `${name}=${value}`]);

  async function launch() {
    const child = spawn(join(bin, "postgres"), ["-D", "data", ...flags], {
      ...options,
      stdio: ["ignore", "ignore", "pipe"],
    });
    const kill = () => child.kill("SIGQUIT");
    process.once("exit", kill);
    const exited = once(child, "exit").then(() => process.off("exit", kill));
    let log = "";
    await new Promise((resolve, reject) => {
      child.stderr.on("data", (chunk) => {
        log = (log + chunk).slice(-4_000);
        if (log.includes("ready to accept connections")) resolve(undefined);
      });
      exited.then(() => reject(new Error(`PostgreSQL did not start:\n${log}`)), reject);
    });
    return () => child.kill("SIGINT") && exited;
  }
  let halt = await launch();

  /** Runs statements as the superuser, and gives the rows of the last. */
  async function admin(sql: string, database = "postgres") {
    const client = new pg.Client({ ...ADMIN, host: "127.0.0.1", port, database, ssl: false });
    await client.connect();
    try {
      return [await client.query(sql)].flat().at(-1).rows;
    } finally {
      await client.end();
    }
  }

  return {
    port,
    admin,
    certificate: tls ? readFileSync(join(folder, "data/server.crt"), "utf8") : "",
    /** The superuser's, unless another role is given. */
    url: (database = "postgres", { user, password } = ADMIN) =>
      `postgres://${user}${password && `:${encodeURIComponent(password)}`}@127.0.0.1:${port}/${database}`,
    /** `meanwhile` runs while the server is down. */
    async restart(meanwhile = async () => {}) {
      await halt();
      try {
        await meanwhile();
      } finally {
        halt = await launch();
      }
    },
    async stop() {
      await halt();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
