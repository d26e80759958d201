import { parentPort, workerData } from "node:worker_threads";
import Database from "better-sqlite3";
import { type Failure, fail, type Outcome, ok } from "../../contract/outcome.ts";
import { type CatalogChange, commitChanges, openMirror, readCatalog } from "../../mirror/catalog.ts";
import { dropStaging } from "../../mirror/staging.ts";
import type { Db } from "../../workspace/database.ts";
import type { OpenFile } from "../kind.ts";
import type { Job, WorkerMessage } from "./job.ts";
import { fileProblem } from "./problems.ts";
import { recordFailure, type Session, stageFile } from "./stage-file.ts";

const PROGRESS_MS = 200;

/** The body of an import's worker thread: stages every file of its job, then commits them all at once. */
export async function runImport(open: OpenFile): Promise<void> {
  const job: Job = workerData;
  const opened = openMirror(job.mirror);
  const outcome = opened.ok ? await importInto(opened.value, job, open) : opened;
  send({ type: "done", outcome });
}

const send = (message: WorkerMessage): void => parentPort?.postMessage(message);

async function importInto(db: Db, job: Job, open: OpenFile): Promise<Outcome<void>> {
  try {
    dropStaging(db);
    const changes = await stageAll(db, job, open);
    if (changes.ok) commitChanges(db, changes.value);
    dropStaging(db);
    // Gives the log's disk space back, unless a reader is using it.
    db.pragma("busy_timeout = 0");
    db.pragma("wal_checkpoint(TRUNCATE)");
    return changes.ok ? ok(undefined) : changes;
  } catch (error) {
    if (!(error instanceof Database.SqliteError)) throw error;
    return unwritable(job, error);
  } finally {
    db.close();
  }
}

function unwritable({ slug, home }: Job, error: Error): Failure {
  const message = `The mirror of ${slug} could not be written: ${error.message}.`;
  return fail("source_error", message, `Check that the disk of ${home} has room, then sync or connect again.`);
}

async function stageAll(db: Db, job: Job, open: OpenFile): Promise<Outcome<CatalogChange[]>> {
  const catalog = readCatalog(db);
  let reportedAt = Number.NEGATIVE_INFINITY;
  const session: Session = {
    db,
    job,
    open,
    catalog,
    changes: [],
    report(progress) {
      if (performance.now() - reportedAt < PROGRESS_MS) return;
      reportedAt = performance.now();
      send({ type: "progress", progress });
    },
  };

  let failures = 0;
  for (const file of job.files) {
    send({ type: "reading", path: file.path });
    const before = session.changes.length;
    // A full disk is recorded like a broken file, so that the old rows do not pass for current.
    const explain = (error: unknown) =>
      error instanceof Database.SqliteError ? unwritable(job, error).problem : fileProblem(file.path, error);
    const problem = file.problem ?? (await stageFile(session, file).catch(explain));
    if (!problem) continue;

    if (db.inTransaction) db.exec("ROLLBACK");
    session.changes.length = before;
    failures++;
    const bearable = job.aim === "refresh" || (job.aim === "add_folder" && failures < job.files.length);
    if (!bearable) return { ok: false, problem };
    recordFailure(session, file, problem);
  }
  return ok(session.changes);
}
