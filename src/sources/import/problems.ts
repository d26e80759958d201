import { basename } from "node:path";
import { describeBytes } from "../../contract/bytes.ts";
import type { Problem } from "../../contract/problem.ts";
import { Unreadable } from "../../mirror/incoming.ts";

/** Why a file could not be reached or read. Any other error is a bug, and is thrown on. */
export function fileProblem(path: string, error: unknown): Problem {
  if (error instanceof Unreadable) {
    return { ...error.problem, message: `${basename(path)} cannot be imported: ${error.message}` };
  }
  if (!(error instanceof Error && "syscall" in error && "code" in error)) throw error;
  if (error.code === "ENOENT" || error.code === "ENOTDIR") {
    return { code: "not_found", message: `${path} does not exist.`, hint: "Check the path, or put the file back." };
  }
  return {
    code: "bad_file",
    message: `${path} cannot be read: ${error.message.split(",")[0]}.`,
    hint: "Check that you may read it and that its disk is connected.",
  };
}

export const tooLarge = (limit: number): Unreadable =>
  new Unreadable(
    "too_large",
    `it is larger than the limit of ${describeBytes(limit)}.`,
    "Split it, or raise the fileBytes limit in Settings.",
  );
