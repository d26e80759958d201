import type { Outcome } from "../../contract/outcome.ts";
import type { Column } from "../../contract/source.ts";
import type { Reactions } from "./side-effects.ts";

/** A value as its database is sent it and gives it back. It survives JSON, so it can stand in a payload. */
export type Param = string | number | null;
export type Statement = { sql: string; params: Param[] };

/** `name` and `type` are as a read gives them, and `key` is the database's own name. */
export type RowColumn = Column & {
  key: string;
  notNull: boolean;
  /** The database fills it when an insert leaves it out. */
  filled: boolean;
  /** Why it cannot be set, in words that follow its name. */
  fixed?: string;
  /** Its type was told from its values alone, and the database takes any text. */
  loose?: boolean;
};

/** One open transaction. Its methods throw what the database refuses. */
export type Session = {
  run(statement: Statement): Promise<{ rows: Param[][]; changed: number }>;
  /** Raises what would otherwise wait for COMMIT, and names the transaction if the database remembers those. */
  ready?(): Promise<string>;
  /** Fails with `outcome_unknown` unless it is certain that nothing was committed. */
  commit(): Promise<Outcome<void>>;
};

/** A table of a database as it is now, and how that database spells things. */
export type RowTable = {
  /** For people: a path or an address. */
  database: string;
  /** As SQL names it. `reactions` know it by this too. */
  spelling: string;
  columns: RowColumn[];
  primaryKey: RowColumn[];
  /** Finds a new row again when there is no primary key. */
  rowId?: RowColumn;
  reactions: Reactions;
  /** What makes a SELECT hold its row until the transaction ends. */
  lock?: string;
  /** What follows INSERT and UPDATE, so that a clash is an error. */
  onConflict?: string;
  /** `at` counts from 1. */
  placeholder(column: RowColumn, param: Param, at: number): string;
  /** Takes what `checkValue` gave. A failure's message follows the column's name. */
  encode(column: RowColumn, value: string): Outcome<Param> | Promise<Outcome<Param>>;
  decode(column: RowColumn, param: Param): unknown;
  /** Runs `work` in a transaction, which is rolled back unless `work` commits it. Refusals become failures. */
  transact<T>(mode: "read" | "write", work: (session: Session) => Promise<Outcome<T>>): Promise<Outcome<T>>;
  committed?(transaction: string): Promise<Outcome<boolean | undefined>>;
};
