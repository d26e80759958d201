const UNITS = { s: "second", m: "minute", h: "hour", d: "day" };

/** "Every 15 minutes". With no interval, a source is synced by hand. */
export function scheduleWords(every: string | undefined): string {
  if (!every) return "Only when asked";
  const count = Number.parseInt(every, 10);
  const unit = UNITS[every.at(-1) as keyof typeof UNITS];
  return count === 1 ? `Every ${unit}` : `Every ${count} ${unit}s`;
}
