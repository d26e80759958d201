import type { Column, ColumnType } from "../../contract/source.ts";
import type { Stored } from "../../mirror/typing/convert.ts";
import { fitsInteger } from "../../mirror/typing/numbers.ts";
import type { Transaction } from "./transaction.ts";

/** How one of PostgreSQL's types is held. Reads in place and mirrors both go through it, and so agree. */
export type Holder = Omit<Column, "name"> & {
  /** Undefined when the type would lose digits of this value. Its column is then held as text. */
  store(text: string): Stored | undefined;
  /** Whether `store` drops the far end of this value's fraction. */
  rounds?(text: string): boolean;
};
export type TypeRef = { oid: number; modifier: number };

const holder = (type: ColumnType, store: Holder["store"] = (text) => text): Holder => ({ type, store });
export const TEXT = holder("text");

/** SQLite would store NaN as NULL. */
const float = (text: string): Stored => (text === "NaN" ? text : Number(text));
const integer = (text: string): Stored => (text.length < 16 ? Number(text) : BigInt(text));

const MOMENT = /^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)(\.\d+)?(?:([-+])([\d:]+))?$/;

/** An instant is given in UTC. Infinity, and years before 1 or after 9999, keep PostgreSQL's spelling. */
function moment(text: string): string {
  const [, day, time, fraction = "", sign, offset = ""] = MOMENT.exec(text) ?? [];
  if (!day) return text;
  if (!sign || offset === "00") return `${day}T${time}${fraction}${sign ? "Z" : ""}`;
  const seconds = offset.split(":").reduce((sum, part, at) => sum + Number(part) * 60 ** (2 - at), 0);
  const utc = new Date(Date.parse(`${day}T${time}Z`) - Number(`${sign}${seconds}`) * 1000);
  return `${utc.toISOString().slice(0, -5)}${fraction}Z`;
}

const significant = (number: string): string => number.replace(/e.*|\D/g, "").replace(/^0+|(?<!0)0+$/g, "");
const isExact = (text: string): boolean =>
  text.length < 16 ||
  (Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER && significant(String(Number(text))) === significant(text));
/** Below this, a float is right to well under a cent. */
const KEEPS_CENTS = 1e12;

/** A declared scale says that every digit counts. Without one, a long fraction is most often a quotient's. */
function numeric(modifier: number): Holder {
  if (modifier < 0) {
    const store = (text: string) => (Math.abs(Number(text)) < KEEPS_CENTS || isExact(text) ? float(text) : undefined);
    return { type: "real", store, rounds: (text) => !isExact(text) };
  }
  const scale = (modifier - 4) & 0x7ff;
  if (scale > 0) return holder("real", (text) => (isExact(text) ? float(text) : undefined));
  return holder("integer", (text) => (text === "NaN" ? text : fitsInteger(BigInt(text)) ? integer(text) : undefined));
}

const OID = { numeric: 1700, textArray: 1009 };
/** By OID, which never changes for a built-in type. */
const BUILT_IN = new Map<number, Holder>(
  (
    [
      [[16], holder("boolean", (text) => (text === "t" ? 1n : 0n))],
      [[17], { ...holder("text", (text) => text.slice(2).toUpperCase()), format: "hex" }],
      [[20, 21, 23, 26], holder("integer", integer)],
      [[700, 701], holder("real", float)],
      [[1082], holder("date")],
      [[1114, 1184], holder("datetime", moment)],
      [[114, 3802], holder("json")],
      [[19, 25, 1042, 1043, 2950], TEXT],
    ] as const
  ).flatMap(([oids, held]) => oids.map((oid) => [oid, held] as const)),
);

type Nested = string | null | Nested[];

function arrayOf(element: Holder, parse: (text: string) => Nested): Holder {
  function json(item: Nested): string {
    if (item === null) return "null";
    if (Array.isArray(item)) return `[${item.map(json).join(",")}]`;
    if (element.type === "json") return item;
    const value = element.store(item) ?? item;
    if (element.type === "boolean") return String(value === 1n);
    return typeof value === "bigint" || Number.isFinite(value) ? item : JSON.stringify(String(value));
  }
  return holder("json", (text) => json(parse(text)));
}

/** A domain leads to its base type and an array to its elements', until neither is left. */
const DERIVED = `
  WITH RECURSIVE step AS NOT MATERIALIZED (
    SELECT oid, typtype <> 'd' AS "isArray", typtypmod AS modifier,
      CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END AS inner
    FROM pg_catalog.pg_type WHERE typtype = 'd' OR (typinput = 'pg_catalog.array_in'::regproc AND typdelim = ',')
  ), reached AS (
    SELECT * FROM step WHERE oid = ANY($1::oid[]) UNION SELECT step.* FROM step JOIN reached ON step.oid = reached.inner
  ) SELECT * FROM reached`;
type Derived = TypeRef & { isArray: boolean; inner: number };

/** Finds out how to hold these types. Any that has no counterpart here is text. */
export async function holders(transaction: Transaction, oids: number[]): Promise<(type: TypeRef) => Holder> {
  const { default: pg } = await import("pg");
  const unknown = [...new Set(oids)].filter((oid) => !BUILT_IN.has(oid) && oid !== OID.numeric);
  const found = unknown.length > 0 ? (await transaction.query<Derived>({ text: DERIVED, values: [unknown] })).rows : [];
  const derived = new Map(found.map((type) => [type.oid, type]));

  return function holderOf({ oid, modifier }): Holder {
    const type = derived.get(oid);
    if (!type) return oid === OID.numeric ? numeric(modifier) : (BUILT_IN.get(oid) ?? TEXT);
    const inner = holderOf({ oid: type.inner, modifier: type.isArray ? modifier : type.modifier });
    return type.isArray ? arrayOf(inner, pg.types.getTypeParser(OID.textArray)) : inner;
  };
}

export const typeOf = ({ type, format }: Holder): Omit<Column, "name"> => ({ type, ...(format && { format }) });
