const REMEMBERED = 2_000;

/** Notices a cycle of any length in bounded memory: it keeps the latest digests, and one from each doubling. */
export function repeats(): (digest: string) => boolean {
  let [older, recent] = [new Set<string>(), new Set<string>()];
  const milestones = new Set<string>();
  let count = 0;
  return (digest) => {
    if (recent.has(digest) || older.has(digest) || milestones.has(digest)) return true;
    if (recent.size >= REMEMBERED) [older, recent] = [recent, new Set()];
    recent.add(digest);
    // Pages and places come in turns, so a milestone is one of each.
    if (Number.isInteger(Math.log2(count++ >> 1))) milestones.add(digest);
    return false;
  };
}
