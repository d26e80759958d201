import type { Args } from "../../contract/read.ts";

const DAY_MS = 86_400_000;

/**
 * A table's arguments with each `{today}`, `{today-90d}` or `{today+365d}` written as that date, in UTC. They give a
 * sync a window that moves: `timeMin: "{today-90d}T00:00:00Z"`.
 */
export const withDates = (args: Args, now: Date): Args =>
  JSON.parse(
    JSON.stringify(args).replace(/\{today(?:([+-]\d{1,5})d)?\}/g, (_, days = 0) =>
      new Date(now.getTime() + days * DAY_MS).toISOString().slice(0, 10),
    ),
  );
