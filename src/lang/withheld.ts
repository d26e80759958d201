/**
 * What stands in for a value that cannot be shown truthfully. They are symbols, so no row can forge one and none can
 * pass for a zero or an empty list. A description is the text that a reader gets.
 */
export const LOADING = Symbol("Loading");
export const FAILED = Symbol("Unavailable");
/** A count or total of a result that holds only some of its rows. */
export const PARTIAL = Symbol("Too many rows to total");

export type Withheld = typeof LOADING | typeof FAILED | typeof PARTIAL;

export const isWithheld = (value: unknown): value is Withheld =>
  value === LOADING || value === FAILED || value === PARTIAL;
