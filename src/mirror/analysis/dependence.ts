import {
  armsOf,
  type Block,
  columnOf,
  type Field,
  type Input,
  once,
  type Query,
  type Statement,
  textOf,
} from "./resolve.ts";
import { type Call, type Constant, type Expr, folds, partsOf } from "./syntax.ts";

/** What a value, or the number of some rows, depends on. */
export type Dependence = {
  /** Present when no table column, count or clock bears on it: the parameters that do. */
  fixedBy?: string[];
  /** Its one value, when literals alone give that away. */
  value?: Constant;
  type?: "integer" | "real" | "text";
  /** A row of literals put a number into it, which no sum washes out. */
  pasted?: boolean;
  /** It takes several literal values, so its average depends on how often each comes. */
  several?: boolean;
  byModel?: boolean;
};

export type Dependences = { of(expr: Expr): Dependence; ofColumn(query: Query, index: number): Dependence };

export const NOTES_SCHEMA = "notes";
/** The place of the time among the arguments of each date function. */
export const TIME_ARGUMENT = new Map(
  Object.entries({ date: 0, time: 0, datetime: 0, julianday: 0, unixepoch: 0, strftime: 1 }),
);

const words = (text: string): Set<string> => new Set(text.split(/\s+/));
/** Aggregates and windows that give one of their values back, however many rows there are. */
const PICKS = words(
  "min max avg median percentile percentile_cont percentile_disc first_value last_value nth_value lag lead",
);
const KEEPS_TYPE = words("sum min max abs coalesce ifnull nullif first_value last_value lag lead");
const GIVES = {
  integer: words("count length unixepoch row_number rank dense_rank instr"),
  real: words("avg total round major julianday median"),
  text: words("date time datetime strftime upper lower casefold trim substr replace printf format concat group_concat"),
};
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "=": (a, b) => Number(a === b),
  "<": (a, b) => Number(a < b),
  ">": (a, b) => Number(a > b),
};

const literal = (value: Constant, type?: Dependence["type"]): Dependence => ({ fixedBy: [], value, type });

function combine(parts: Dependence[]): Dependence {
  const fixed = parts.every(({ fixedBy }) => fixedBy);
  return {
    fixedBy: fixed ? [...new Set(parts.flatMap(({ fixedBy }) => fixedBy ?? []))] : undefined,
    pasted: fixed && parts.some(({ pasted }) => pasted),
    several: parts.some(({ several }) => several),
    byModel: parts.some(({ byModel }) => byModel),
  };
}

function commonType(parts: Dependence[]): Dependence["type"] {
  const types = new Set(parts.filter(({ value }) => value !== null).map(({ type }) => type));
  if (types.size === 1) return [...types][0];
  return types.has("real") && !types.has("text") ? "real" : undefined;
}

/** `given` names the parameters that the caller gave, and so tells the host's :today and :now from a look-alike. */
export function dependences(statement: Statement, given: readonly string[]): Dependences {
  const homes = new Map(statement.blocks.flatMap((block) => block.folds.map((call) => [call, block] as const)));

  const of = once((expr: Expr): Dependence => {
    switch (expr.kind) {
      case "literal": {
        const { value, real } = expr;
        return literal(
          value,
          typeof value === "string" ? "text" : real ? "real" : value === null ? undefined : "integer",
        );
      }
      case "parameter":
        return ["today", "now"].includes(expr.name) && !given.includes(expr.name) ? {} : { fixedBy: [expr.name] };
      case "column": {
        const [field, alias] = [statement.fields.get(expr), statement.aliases.get(expr)];
        if (field) return ofField(field);
        const truth = ["false", "true"].indexOf(expr.path.join("."));
        return alias ? of(alias) : truth < 0 ? {} : literal(truth, "integer");
      }
      case "cast": {
        const { value, ...inner } = of(expr.arg);
        const type = /int/.test(expr.type) ? "integer" : /real|floa|doub/.test(expr.type) ? "real" : undefined;
        const kept = value === null || (Number.isInteger(value) && type !== undefined);
        return { ...inner, type: /char|text|clob/.test(expr.type) ? "text" : type, ...(kept && { value }) };
      }
      case "case":
        return ofCase(expr.branches);
      case "operation":
        return ofOperation(expr.operator, expr.args);
      case "call":
        return ofCall(expr);
      case "subquery": {
        const query = statement.subqueries.get(expr);
        if (!query) return {};
        return expr.exists ? combine(query.blocks.map(rowsInto)) : ofColumn(query, 0);
      }
    }
  });

  function ofField(field: Field): Dependence {
    const { input, index } = field;
    if (input.kind === "query") return ofColumn(input.query, index);
    if (input.kind === "function") return { ...rowsOf(input), several: true };
    const type = columnOf(field)?.type;
    return {
      ...rowsOf(input),
      type: type === "integer" || type === "real" ? type : type === "text" ? type : undefined,
    };
  }

  function ofCase(branches: { test?: Expr; result: Expr }[]): Dependence {
    const open = branches.filter(({ test }) => !test || (of(test).value !== 0 && of(test).value !== null));
    const reached = open.slice(0, open.findIndex(({ test }) => !test || typeof of(test).value === "number") + 1);
    const results = reached.map(({ result }) => of(result));
    const [first = {}] = results;
    if (results.every(({ value }) => value !== undefined && value === first.value)) return first;
    const tests = reached.flatMap(({ test }) => (test ? of(test) : []));
    return { ...combine([...tests, ...results]), type: commonType(results) };
  }

  function ofOperation(operator: string, args: Expr[]): Dependence {
    const parts = args.map(of);
    const all = combine(parts);
    if (operator === "||") return { ...all, type: "text" };
    const compute = ARITHMETIC[operator];
    if (!compute) return operator === "collate" ? (parts[0] ?? all) : all;

    const type = "=<>".includes(operator) ? "integer" : commonType(parts);
    const [a, b] = parts.length === 1 ? [0, parts[0]?.value] : parts.map(({ value }) => value);
    if (typeof a === "number" && typeof b === "number" && !(operator === "/" && b === 0)) {
      return literal(type === "integer" ? Math.trunc(compute(a, b)) : compute(a, b), type);
    }
    // A column that is cancelled out bears on nothing.
    if ((operator === "*" && (a === 0 || b === 0)) || (operator === "/" && a === 0)) return literal(0, type);
    const [left, right] = args.map((arg) => textOf(statement.sql, arg));
    if (left === right && (operator === "-" || operator === "/")) return literal(operator === "-" ? 0 : 1, type);
    const [first] = args;
    if (operator === "-" && first?.kind === "operation" && first.operator === "+" && first.args.length === 2) {
      const cancelled = first.args.findIndex((arg) => textOf(statement.sql, arg) === right);
      const kept = cancelled < 0 ? undefined : first.args[1 - cancelled];
      if (kept) return of(kept);
    }
    return { ...all, type };
  }

  function ofCall(call: Call): Dependence {
    const { name, over } = call;
    const args = call.args.map(of);
    const [first] = args;
    const given = (["integer", "real", "text"] as const).find((each) => GIVES[each].has(name));
    const type = given ?? (KEEPS_TYPE.has(name) ? commonType(args) : undefined);
    const all = { ...combine(partsOf(call).map(of)), type };
    const varying = { byModel: all.byModel, type };

    if (folds(call) || over) {
      const weighs = name === "avg" && first?.several && !first.pasted;
      const home = homes.get(call);
      if (PICKS.has(name) && !weighs) return { ...combine(args), byModel: all.byModel, type };
      if (name === "sum" || name === "total") {
        if (first?.value === 0) return literal(0, type);
        const takenOnce = call.distinct || (first?.value !== 1 && home?.inputs.every(givesOneRow));
        if (first?.pasted || (takenOnce && first?.fixedBy)) return { ...combine(args), type };
      }
      if (!home) return varying;
      const rows = combine([rowsInto(home), ...home.keys.map(of)]);
      // A count of rows is the model's when a note chose them.
      const byModel = all.byModel || (rows.byModel && args.every(({ fixedBy }) => fixedBy));
      return { ...combine([all, rows]), byModel, type };
    }

    const time = TIME_ARGUMENT.get(name);
    const readsClock =
      (time !== undefined && args.length <= time) || args.some(({ value }) => /^now$/i.test(`${value}`));
    if (name.startsWith("random") || ((time !== undefined || name === "timediff") && readsClock)) return varying;
    if (name === "coalesce" || name === "ifnull") {
      const present = args.find(({ value }) => value !== null);
      if (present?.value !== undefined) return present;
    }
    return first?.value === 0 && (name === "round" || name === "abs") ? literal(0, type) : all;
  }

  function givesOneRow(input: Input): boolean {
    const limit = input.kind === "query" ? input.query.select.limit : undefined;
    return limit !== undefined && of(limit).value === 1;
  }

  const rowsOf = once((input: Input): Dependence => {
    if (input.kind === "table") return { byModel: input.table.source === NOTES_SCHEMA };
    if (input.kind === "function") return combine(input.args.map(of));
    const { recursive, blocks } = input.query;
    return recursive ? {} : combine(blocks.map(rowsFrom));
  });

  /** The rows that reach a block's aggregates. An outer join to a note leaves them as they were. */
  const rowsInto = once((block: Block): Dependence => {
    const kept = block.inputs.filter(({ item }) => item.join !== "left").map(rowsOf);
    const { byModel } = combine([...kept, ...(block.core.where ? [of(block.core.where)] : [])]);
    return { ...combine([...block.inputs.map(rowsOf), ...block.conditions.map(of)]), pasted: false, byModel };
  });

  const rowsFrom = (block: Block): Dependence =>
    block.grouped && block.keys.length === 0 && !block.core.having ? literal(1) : rowsInto(block);

  const columnsOf = once((query: Query) =>
    once((index: number): Dependence => {
      // A series is counted out, not pasted. Its arms name each other, so only their tables are looked at.
      if (query.recursive) {
        const inputs = query.blocks.flatMap((block) => block.inputs);
        return { byModel: inputs.some((input) => rowsOf(input).byModel) };
      }
      const arms = armsOf(query).map((block) => {
        const expr = block.outputs[index]?.expr;
        return { block, ...(expr && of(expr)) };
      });
      const [only] = arms;
      if (only && arms.length === 1) return only;

      const type = commonType(arms);
      const amongNumbers = arms.some((arm) => arm.type === "integer" || arm.type === "real");
      const numbers = arms.filter(({ fixedBy, value, type }) => {
        if (fixedBy?.length !== 0) return false;
        if (value === undefined) return type ? type !== "text" : amongNumbers;
        return Number.isFinite(Number(value)) && Number(value) !== 0 && (type !== "text" || amongNumbers);
      });
      const all = { ...combine(arms), type, several: true };
      if (numbers.length === 0 || arms.some(({ block }) => block.core.operator === "intersect")) return all;
      if (all.fixedBy) return all;
      return { ...all, fixedBy: [], pasted: numbers.some(({ block, pasted }) => pasted || rowsFrom(block).fixedBy) };
    }),
  );
  const ofColumn: Dependences["ofColumn"] = (query, index) => columnsOf(query)(index);

  return { of, ofColumn };
}
