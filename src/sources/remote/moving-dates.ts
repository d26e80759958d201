import type { Args } from "../../contract/read.ts";

const DAY_SECONDS = 86_400;

/**
 * A table's arguments with each `{today}`, `{today-90d}` or `{today+365d}` written as that date in UTC, and each
 * `{today-90d:epoch_seconds}` as the start of that day. They give a sync a window that moves.
 */
export function withDates(args: Args, now: Date): Args {
  const today = Math.floor(now.getTime() / 1000 / DAY_SECONDS);
  const written = JSON.stringify(args).replace(/\{today(?:([+-]\d{1,5})d)?(:epoch_seconds)?\}/g, (_, days, asEpoch) => {
    const seconds = (today + Number(days ?? 0)) * DAY_SECONDS;
    return asEpoch ? String(seconds) : new Date(seconds * 1000).toISOString().slice(0, 10);
  });
  return JSON.parse(written);
}
