import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openConnection } from "../../src/sources/api/connection.ts";
import { credentialsOf } from "../../src/sources/remote/credentials.ts";
import { openWorkspace } from "../../src/workspace/workspace.ts";
import { loopback } from "./api-server.ts";

export const TOKEN = "s3cret+token/for-tests";

/** The host of a source named `api`, signed in. `reports` has what it was told of the credential. */
export function testHost({ limits = {}, now = undefined } = {}) {
  const home = mkdtempSync(join(tmpdir(), "snappy-http-"));
  const workspace = openWorkspace({ home, env: {}, now }).value;
  onTestFinished(() => {
    workspace.close();
    rmSync(home, { recursive: true, force: true });
  });
  workspace.settings.set("limits", limits);
  const credentials = credentialsOf(workspace, "api");
  credentials.save({ token: TOKEN });
  const reports = [];
  const reportAuth = (problem) => reports.push(problem?.code ?? "accepted");
  return { slug: "api", folder: home, workspace, credentials, reportAuth, reports };
}

/** A loopback server with Node's own handler, for replies that a Response cannot express. */
export async function rawServer(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export const query = (name, more = {}) => ({ name, in: "query", schema: {}, ...more });

/** `GET /things`, a list, unless `more` says otherwise. */
export function operation({ reply = {}, ...more } = {}) {
  const { name = "list", method = "GET", path = "/things" } = more;
  const base = { id: `${method} ${path}`, name, method, path, effect: "read", summary: name, parameters: [] };
  return { ...base, ...more, reply: { shape: "list", columns: [], ...reply } };
}

export const things = (count, from = 0) => Array.from({ length: count }, (_, at) => ({ id: from + at + 1 }));

/** A connection to a loopback server that `answer` speaks for. Its table `things` is listed by the operation `list`. */
export async function testApi(answer, list = {}, { resource = {}, others = [], auth, profile = {}, ...options } = {}) {
  const server = options.origin ? options : await loopback(answer);
  const host = testHost(options);
  const connector = {
    from: "openapi",
    title: "Things",
    baseUrl: server.origin,
    auth: [auth ?? { type: "bearer" }],
    operations: [operation(list), ...others.map(operation)],
    resources: [{ table: "things", list: "list", key: ["id"], args: {}, usual: true, ...resource }],
  };
  const open = (changes = {}) => openConnection(host, { ...connector, ...changes }, profile).value;
  const connection = open();
  const [table] = connection.tables;
  const { signal } = new AbortController();

  /** All that a walk gives, or its first `most` pages. */
  async function walk(request = {}, most = Infinity) {
    const pages = [];
    let problem: unknown;
    for await (const page of table.walk({ args: {}, ...request }, signal)) {
      if (!page.ok) problem = page.problem;
      else if (pages.push(page.value) >= most) break;
    }
    const rows = pages.flatMap((page) => page.rows);
    return { pages, rows, ids: rows.map(({ id }) => id), problem, last: pages.at(-1) };
  }
  const read = async (args = {}, limit = 1000, name = "list") => {
    const result = await connection.read(name, args, { limit });
    return result.ok ? result.value : result;
  };
  return { ...server, host, connection, table, open, signal, walk, read };
}
