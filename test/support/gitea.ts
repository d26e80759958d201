import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { findGitea } from "../../scripts/test-parts.mjs";
import { freePort } from "./free-port.ts";

const NOBODY = 65_534;
const [USER, PASSWORD] = ["tester", "a-password-for-tests"];

const settings = (folder, port, user) => `RUN_USER = ${user}
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[repository]
DISABLE_MIGRATIONS = true
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

/** A real Gitea on loopback, with the one user `tester`. The caller stops it. */
export async function startGitea() {
  const installed = findGitea();
  if (!installed) throw new Error("Gitea is missing, so this suite cannot run. Run: node scripts/setup.mjs gitea");
  const folder = mkdtempSync(join(tmpdir(), "snappy-gitea-"));
  const port = await freePort();
  // Gitea refuses to run as root, and another user may not be able to reach the checkout.
  const isRoot = process.getuid?.() === 0;
  const program = isRoot ? join(folder, "gitea") : installed;
  const config = join(folder, "app.ini");
  writeFileSync(config, settings(folder, port, isRoot ? "nobody" : userInfo().username));
  if (isRoot) {
    copyFileSync(installed, program);
    for (const path of [folder, config]) chownSync(path, NOBODY, NOBODY);
  }
  const options = {
    cwd: folder,
    env: { PATH: process.env.PATH, HOME: folder, ...(isRoot && { USER: "nobody" }) },
    ...(isRoot && { uid: NOBODY, gid: NOBODY }),
  };
  const run = (...args) => promisify(execFile)(program, ["--config", config, ...args], options);
  await run("migrate");
  await run("admin", "user", "create", "--username", USER, "--password", PASSWORD, "--email", "tester@example.test");

  const child = spawn(program, ["--config", config, "web"], { ...options, stdio: ["ignore", "ignore", "inherit"] });
  const origin = `http://127.0.0.1:${port}`;
  while (
    !(await fetch(`${origin}/api/healthz`).then(
      ({ ok }) => ok,
      () => false,
    ))
  ) {
    if (child.exitCode !== null) throw new Error("Gitea ended before it answered.");
    await sleep(100);
  }

  async function send(authorization, method, path, body) {
    const headers = { authorization, "content-type": "application/json" };
    const response = await fetch(`${origin}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response.status === 204 ? undefined : response.json();
  }
  const basic = `Basic ${btoa(`${USER}:${PASSWORD}`)}`;
  const newToken = async (name) => (await send(basic, "POST", `/users/${USER}/tokens`, { name, scopes: ["all"] })).sha1;
  const own = await newToken("set-up");

  return {
    origin,
    specUrl: `${origin}/swagger.v1.json`,
    user: USER,
    newToken,
    revoke: (name) => send(basic, "DELETE", `/users/${USER}/tokens/${name}`, undefined),
    /** Calls the API directly, as the user. */
    api: (method, path, body = undefined) => send(`token ${own}`, method, path, body),
    async stop() {
      if (child.kill("SIGKILL")) await once(child, "exit");
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
