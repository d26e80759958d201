/** Where something stands in the statement's text. */
export type Span = { start: number; end: number };

export type Constant = string | number | null;

export type ExprBody =
  | { kind: "literal"; value: Constant; real?: boolean }
  | { kind: "parameter"; name: string }
  /** `[column]`, `[table, column]` or `[source, table, column]`, in lower case. */
  | { kind: "column"; path: string[] }
  | { kind: "call"; name: string; args: Expr[]; distinct: boolean; order: Expr[]; filter?: Expr; over?: Window }
  /** Unary and binary operators, BETWEEN, IN, LIKE and row values. */
  | { kind: "operation"; operator: string; args: Expr[] }
  | { kind: "cast"; type: string; arg: Expr }
  /** `CASE x WHEN y` is kept as the test `x = y`. ELSE is a last branch with no test. */
  | { kind: "case"; branches: { test?: Expr; result: Expr }[] }
  | { kind: "subquery"; select: Select; exists: boolean };

export type Expr = Span & ExprBody;
export type Call = Extract<Expr, { kind: "call" }>;

/** `base` names the entry of the WINDOW clause that it extends. */
export type Window = { base?: string; partition: Expr[]; order: Expr[] };

export type Item = { expr: Expr; alias?: string } | { star: true; of?: string };

export type Relation =
  | { kind: "table"; path: string[] }
  | { kind: "function"; name: string; args: Expr[] }
  | { kind: "select"; select: Select };

/** One entry of FROM. Its span is the relation without its alias. */
export type FromItem = Span & {
  relation: Relation;
  alias?: string;
  join: "inner" | "left" | "right" | "full";
  natural: boolean;
  on?: Expr;
  using: string[];
};

/** One SELECT … FROM … of a compound, or one row of VALUES. */
export type Core = Span & {
  /** How it joins the cores before it. */
  operator: "union" | "intersect" | "except";
  isValues: boolean;
  distinct: boolean;
  items: Item[];
  itemsEnd: number;
  from: FromItem[];
  fromSpan?: Span;
  where?: Expr;
  groupBy: Expr[];
  having?: Expr;
  windows: Map<string, Window>;
};

export type Cte = Span & { name: string; columns?: { names: string[]; end: number }; select: Select };

export type Select = Span & { ctes: Cte[]; cores: Core[]; orderBy: Expr[]; limit?: Expr };

/** The expressions directly inside one, a subquery's aside. */
export function partsOf(expr: Expr): Expr[] {
  switch (expr.kind) {
    case "call": {
      const { args, order, filter, over } = expr;
      return [...args, ...order, ...(filter ? [filter] : []), ...(over ? [...over.partition, ...over.order] : [])];
    }
    case "operation":
      return expr.args;
    case "cast":
      return [expr.arg];
    case "case":
      return expr.branches.flatMap(({ test, result }) => (test ? [test, result] : [result]));
    default:
      return [];
  }
}

/** An expression and all that is inside it, each once. */
export function within(expr: Expr): Expr[] {
  const found = new Set([expr]);
  for (const each of found) for (const part of partsOf(each)) found.add(part);
  return [...found];
}

/** The conditions that AND joins. */
export function conjuncts(expr: Expr | undefined): Expr[] {
  if (!expr) return [];
  return expr.kind === "operation" && expr.operator === "and" ? expr.args.flatMap(conjuncts) : [expr];
}

const AGGREGATES = new Set(
  `count sum total avg min max group_concat string_agg median percentile percentile_cont percentile_disc
   json_group_array json_group_object jsonb_group_array jsonb_group_object`.split(/\s+/),
);

/** A call that folds many rows into one value, over a group or a window. With two arguments, min and max do not. */
export const folds = ({ name, args }: Call): boolean =>
  AGGREGATES.has(name) && !((name === "min" || name === "max") && args.length > 1);
