import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import Database from "better-sqlite3";
import { fail, type Outcome, ok } from "../../../contract/outcome.ts";
import type { Row } from "../../../contract/read.ts";
import type { Column } from "../../../contract/source.ts";
import { type Incoming, Unreadable } from "../../../mirror/incoming.ts";
import { loadTable } from "../../../mirror/load.ts";
import { decodeValue } from "../../../mirror/sandbox/values.ts";
import { newId } from "../../../workspace/ids.ts";
import type { Host } from "../../remote/kind.ts";
import type { ApiOperation } from "../connector.ts";
import type { HttpReply } from "../exchange.ts";
import { charsetOf, complaintOf, describeRequest, isWebPage, mediaTypeOf } from "./decode.ts";
import { refusalOf, reportsError } from "./refusal.ts";

/** A reply that is a file of rows. Each is also the file's extension. */
export type Tabular = "csv" | "tsv" | "ndjson";

const DAY_MS = 86_400_000;

export function tabularFormat(mediaType = ""): Tabular | undefined {
  if (/csv|comma-separated/.test(mediaType)) return "csv";
  if (/tsv|tab-separated/.test(mediaType)) return "tsv";
  return /ndjson|jsonl|json-?lines/.test(mediaType) ? "ndjson" : undefined;
}

/** Files are often served under a vague type, so the description counts unless JSON came in place of delimited text. */
export function formatOfReply({ reply }: ApiOperation, served: string): Tabular | undefined {
  const declared = tabularFormat(reply.mediaType);
  return tabularFormat(served) ?? (served.includes("json") && declared !== "ndjson" ? undefined : declared);
}

/** A new path under the home. Files that a killed process left there go after a day. */
export function downloadPath({ workspace }: Host, format: Tabular): string {
  const folder = join(workspace.home, "downloads");
  mkdirSync(folder, { recursive: true });
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
    if (changed && Date.now() - changed > DAY_MS) rmSync(path, { force: true });
  }
  return join(folder, `${newId("reply")}.${format}`);
}

/** Opens a saved reply with the reader for files of its format, unless it is an error in disguise. */
export async function openTabular(
  host: Host,
  operation: ApiOperation,
  reply: HttpReply,
  path: string,
): Promise<Outcome<Incoming>> {
  const what = describeRequest(operation.method, reply);
  const start = { ...reply, bytes: reply.bytes.subarray(0, 64 * 1024) };
  const complaint = complaintOf(start);
  if (reply.status >= 300 || reportsError(complaint, false)) return refusalOf(host.slug, what, reply.status, complaint);
  const lines = path.endsWith(".ndjson");
  const isPage = isWebPage(new TextDecoder().decode(start.bytes));
  if (isPage || (!lines && (typeof complaint === "object" || mediaTypeOf(reply).includes("json")))) {
    const message = `${host.slug} answered ${what} with ${isPage ? "a web page" : "JSON"}, not a table.`;
    return fail("source_error", message, "Check that the address still gives the file, without a sign-in.");
  }
  const open = lines
    ? (await import("../../files/json.ts")).openJsonLines
    : (await import("../../files/csv.ts")).openCsv;
  return readable(host, async () => {
    const { members } = await open(path, { encoding: charsetOf(reply) }, host.workspace.settings.limits());
    return members[0] as Incoming;
  });
}

/** The rows of a reply, named and typed exactly as a mirror would have them. */
export async function tabularRows(
  host: Host,
  operation: ApiOperation,
  reply: HttpReply,
  format: Tabular,
): Promise<Outcome<{ rows: Row[]; columns: Column[] }>> {
  if (reply.status === 204) return ok({ rows: [], columns: [] });
  const path = downloadPath(host, format);
  const db = new Database(":memory:");
  try {
    await writeFile(path, reply.bytes, { mode: 0o600 });
    const incoming = await openTabular(host, operation, reply, path);
    if (!incoming.ok) return incoming;
    return await readable(host, async () => {
      const maxColumns = host.workspace.settings.limits().fileColumns;
      const loaded = await loadTable(db, incoming.value, { reading: {}, maxColumns, earlier: [], onProgress() {} });
      const columns = loaded.columns.map(({ name, type, format }) => ({ name, type, format }));
      const stored = db.prepare<[], unknown[]>(`SELECT * FROM ${loaded.staging}`).safeIntegers().raw().all();
      const rowOf = (cells: unknown[]): Row =>
        Object.fromEntries(columns.map(({ name, type }, at) => [name, decodeValue(cells[at], type)]));
      return { columns, rows: stored.map(rowOf) };
    });
  } finally {
    db.close();
    rmSync(path, { force: true });
  }
}

async function readable<T>({ slug }: Host, read: () => Promise<T>): Promise<Outcome<T>> {
  try {
    return ok(await read());
  } catch (error) {
    // A RangeError is a charset that no decoder knows.
    if (!(error instanceof Unreadable || error instanceof RangeError)) throw error;
    const hint = "Download it, and connect it as a file: there you can mend it or give its encoding.";
    return fail("source_error", `The table from ${slug} cannot be read: ${error.message}`, hint);
  }
}
