import { statSync } from "node:fs";

/** The change time catches a rewrite that keeps the size and restores the modified time, and mended permissions. */
export function fileFingerprint(path: string): string {
  const { size, mtimeNs, ctimeNs, ino } = statSync(path, { bigint: true });
  return `${size}:${mtimeNs}:${ctimeNs}:${ino}`;
}
