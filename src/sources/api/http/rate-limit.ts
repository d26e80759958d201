/** A header that names a time far ahead must not silence a source until the process ends. */
const LONGEST_MS = 3_600_000;

const first = (headers: Headers, ...names: string[]): string | undefined =>
  names.map((name) => headers.get(name)).find((value) => value !== null) ?? undefined;

/** The reply says that no request is left. */
export function isExhausted(headers: Headers): boolean {
  const remaining = first(headers, "x-ratelimit-remaining", "ratelimit-remaining", "x-rate-limit-remaining");
  return (
    Number.parseFloat(remaining ?? /\b(?:r|remaining)=(\d+)/.exec(headers.get("ratelimit") ?? "")?.[1] ?? "") === 0
  );
}

/** How many milliseconds the reply asks for. A moment is measured on the server's own clock, where it gives one. */
export function askedWait(headers: Headers): number | undefined {
  const text =
    first(headers, "retry-after", "x-ratelimit-reset-after", "x-ratelimit-reset", "ratelimit-reset") ??
    first(headers, "x-rate-limit-reset", "x-ratelimit-requests-reset") ??
    /\b(?:t|reset)=(\d+)/.exec(headers.get("ratelimit") ?? "")?.[1];
  if (!text) return undefined;
  const now = Date.parse(headers.get("date") ?? "") || Date.now();
  const number = Number(text);
  let wait = number * 1000;
  if (Number.isNaN(number)) wait = Date.parse(text) - now;
  else if (number > 1e12) wait = number - now;
  else if (number > 1e9) wait -= now;
  return Number.isNaN(wait) ? undefined : Math.min(Math.max(wait, 0), LONGEST_MS);
}
