import type { Job } from "./job.ts";
import { runJob } from "./run-job.ts";

const parent = process.ppid;
let rows = 0;

/** A build never yields to the event loop, so it looks for itself whether anyone still waits for it. */
function stopIfOrphaned(): void {
  if (++rows % 10_000 === 0 && process.ppid !== parent) process.exit(1);
}

process.once("message", (job: Job) => process.send?.(runJob(job, stopIfOrphaned), () => process.exit(0)));
