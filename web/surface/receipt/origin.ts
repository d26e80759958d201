/** A way into a read result, such as `["rows", 3, "amount"]`. Null stands for every item of a list. */
export type Path = (string | number | null)[];

/** A part of one query's result. One that `chooses` decided which rows count, and gave no value itself. */
export type Ref = { query: string; path: Path; chooses?: boolean };

/**
 * Where an evaluated value came from, in the value's own shape. Undefined is for what no query gave. It is plain data,
 * so that OpenUI can see that a component has not changed, and a whole column takes no more room than one cell.
 */
export type Origin =
  | { kind: "read"; ref: Ref }
  | { kind: "computed"; refs: Ref[] }
  | { kind: "list"; items: Origin[]; chosenBy: Ref[] }
  | { kind: "record"; fields: Record<string, Origin> }
  | undefined;

export function refsOf(origin: Origin): Ref[] {
  if (!origin) return [];
  if (origin.kind === "read") return [origin.ref];
  if (origin.kind === "computed") return origin.refs;
  if (origin.kind === "record") return Object.values(origin.fields).flatMap(refsOf);
  return [...origin.items.flatMap(refsOf), ...origin.chosenBy];
}

export function computedFrom(origins: Origin[]): Origin {
  const refs = origins.flatMap(refsOf);
  return refs.length > 0 ? { kind: "computed", refs } : undefined;
}

/** The origin of one item of a list, or of one field of an object. */
export function partOf(origin: Origin, key: string | number): Origin {
  if (!origin || origin.kind === "computed") return origin;
  if (origin.kind === "record") return Object.hasOwn(origin.fields, key) ? origin.fields[key] : undefined;
  if (origin.kind === "list") return key === "length" ? computedFrom([origin]) : origin.items[Number(key)];

  const { query, path } = origin.ref;
  const every = path.length === 1 && path[0] === "rows" ? 1 : path.indexOf(null);
  if (every < 0) return { kind: "read", ref: { query, path: [...path, key] } };
  if (key === "length") return computedFrom([origin]);
  return { kind: "read", ref: { query, path: path.toSpliced(every, 1, Number(key)) } };
}

/** The origin of one field of every item of a list. */
export function columnOf(origin: Origin, field: string): Origin {
  if (origin?.kind === "list") return { ...origin, items: origin.items.map((item) => partOf(item, field)) };
  if (origin?.kind !== "read") return origin;
  const { query, path } = origin.ref;
  return { kind: "read", ref: { query, path: path.includes(null) ? [...path, field] : [...path, null, field] } };
}

/** No program can spell a symbol, so an object that is written to look like a component carries no origins. */
const SEAL = Symbol("Traced");

export const withOrigins = (props: object, origins: Origin): object => ({ ...props, from: [SEAL, origins] });

/** Where one prop of a component came from. */
export function originOf<P extends object>(props: P, name: keyof P & string): Origin {
  const from: unknown = Reflect.get(props, "from");
  return Array.isArray(from) && from[0] === SEAL ? partOf(from[1], name) : undefined;
}
