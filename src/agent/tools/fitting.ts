export const bytes = (value: unknown): number => Buffer.byteLength(JSON.stringify(value) ?? "");

/** As many of the first items as fit in `room` bytes. */
export function fitting<T>(items: T[], room: number): T[] {
  let left = room;
  return items.filter((item) => {
    left -= bytes(item) + 1;
    return left >= 0;
  });
}
