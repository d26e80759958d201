import type { Warning } from "../../contract/problem.ts";
import { quoteName } from "../../contract/sql-text.ts";
import { nameOf, repeatedKeyProbes } from "./joins.ts";
import type { Lineage } from "./lineage.ts";
import { originOf, sameOrigin, soleBlock } from "./origin.ts";
import { type Block, type Input, quoteOf, type Statement } from "./resolve.ts";
import { columnSql, type Rewrite, rewrite } from "./rewrite.ts";
import { type Call, type Expr, folds, partsOf, type Window, within } from "./syntax.ts";

/** A doubt about one total, which only the rows can settle: `sql` gives a row when it is founded. */
export type Doubt = {
  sql: string;
  /** Cheaper statements that dispel it when none of them gives a row. */
  shortcut?: string[];
  founded: Warning;
  unchecked: Warning;
};

const ADDS = ["sum", "total", "avg"];
const ARITHMETIC = ["+", "-", "*", "/", "%", "||", "->", "->>", "collate"];

/** Each total that a join may inflate, or that may span currencies. */
export function doubtsOf(lineage: Lineage): Doubt[] {
  return lineage.statement.blocks
    .flatMap((block) =>
      block.folds.flatMap((call) => [
        repeatedRows(lineage.statement, block, call),
        mixedCurrencies(lineage, block, call),
      ]),
    )
    .filter((doubt) => doubt !== undefined);
}

function mixedCurrencies({ statement, units }: Lineage, block: Block, call: Call): Doubt | undefined {
  const [arg] = call.args;
  const unit = arg && ADDS.includes(call.name) ? units.of(arg, block, call).unit : undefined;
  if (unit?.kind !== "money" || unit.code || !unit.column) return undefined;
  if (
    !call.over &&
    block.keys.some((key) => key.kind === "column" && sameOrigin(originOf(statement, key), unit.column))
  )
    return undefined;

  const edit = rewrite(statement);
  const { input, index, via } = unit.column;
  const name = input.fields[index] ?? "";
  const currency = via.reduceRight((value, through) => edit.expose(through, value), columnSql(input, name));
  const rows = `${counted(edit, call)} ${call.over ? `OVER (${partition(edit, block, call.over, [])})` : ""}`;
  const total = quoteOf(statement, call);
  return {
    sql: flagged(
      statement,
      edit,
      block,
      `min(${currency} COLLATE NOCASE) ${rows} <> max(${currency} COLLATE NOCASE) ${rows}`,
    ),
    founded: {
      code: "mixed_currency",
      message: `${total} adds up amounts in different currencies. Group by ${name}, or keep to one.`,
    },
    unchecked: { code: "currency_unchecked", message: `Whether ${total} spans several currencies was not checked.` },
  };
}

function repeatedRows(statement: Statement, block: Block, call: Call): Doubt | undefined {
  const { name, distinct, args, over } = call;
  if (distinct || !(ADDS.includes(name) || name === "count") || (over && block.grouped)) return undefined;
  const edit = rewrite(statement);
  const owners = ownersOf(statement, edit, block, args);
  if (!owners?.joined || owners.ids.length === 0) return undefined;
  // Counting a column of a LEFT JOIN's optional side is how one counts the rows that found a match.
  if (name === "count" && owners.inputs.every(({ item }) => item.join === "left")) return undefined;

  const id =
    owners.ids.length === 1 ? `${owners.ids[0]}` : owners.ids.map((each) => `quote(${each})`).join(" || ',' || ");
  const rows = counted(edit, call);
  // The average of one row is right however often that row repeats.
  const flag = over
    ? `count(${id}) ${rows} OVER (${partition(edit, block, over, [id])}) > 1`
    : `count(DISTINCT ${id}) ${rows} BETWEEN ${name === "avg" ? 2 : 1} AND count(${id}) ${rows} - 1`;
  const [total, tables] = [quoteOf(statement, call), [...new Set(owners.names)].join(" and ")];
  const advice =
    name === "count"
      ? "Use count(DISTINCT …) of its key, or count(*) for the joined rows."
      : "Unless it is a rate for each joined row, aggregate each side before joining.";
  return {
    sql: flagged(statement, edit, block, flag),
    shortcut: owners.inputs.every(({ kind }) => kind === "table")
      ? repeatedKeyProbes(statement, block, owners.inputs)
      : undefined,
    founded: {
      code: "join_multiplies",
      message: `The join repeats rows of ${tables}, so ${total} counts some of them more than once. ${advice}`,
    },
    unchecked: {
      code: "join_unchecked",
      message: `Whether the join repeats rows of ${tables} in ${total} was not checked.`,
    },
  };
}

/**
 * The rows that some values belong to. `ids` together tell one such row from another, so `qty * price` belongs to a
 * pair of rows. `joined` says that some other input could repeat them.
 */
type Owners = { inputs: Input[]; ids: string[]; names: string[]; joined: boolean };

function ownersOf(statement: Statement, edit: Rewrite, block: Block, values: Expr[]): Owners | undefined {
  const used = new Map<Input, Set<number>>();
  const pending = new Set(values);
  for (const expr of pending) {
    if (expr.kind === "subquery" || (expr.kind === "call" && (expr.over || folds(expr)))) return undefined;
    const field = statement.fields.get(expr);
    if (field) used.set(field.input, (used.get(field.input) ?? new Set()).add(field.index));
    // The elements of a JSON list belong to the row that holds the list.
    for (const part of field?.input.kind === "function" ? field.input.args : amountsIn(expr)) pending.add(part);
  }

  const owners: Owners = {
    inputs: [...used.keys()],
    ids: [],
    names: [],
    joined: block.inputs.some((input) => !used.has(input)),
  };
  for (const [input, indexes] of used) {
    if (!block.inputs.includes(input)) return undefined;
    const inner = input.kind === "query" ? soleBlock(input.query) : undefined;
    if (inner && inner.inputs.length > 0 && !inner.grouped && !inner.core.distinct) {
      const deeper = ownersOf(
        statement,
        edit,
        inner,
        [...indexes].flatMap((index) => inner.outputs[index]?.expr ?? []),
      );
      if (!deeper) return undefined;
      owners.ids.push(...deeper.ids.map((id) => edit.expose(input, id)));
      owners.names.push(...deeper.names);
      owners.joined ||= deeper.joined;
    } else {
      owners.ids.push(rowId(edit, input));
      owners.names.push(nameOf(input));
    }
  }
  return owners;
}

/** The parts of an expression that bear on its size. A test only picks rows, as a filter does. */
function amountsIn(expr: Expr): Expr[] {
  if (expr.kind === "case") return expr.branches.map(({ result }) => result);
  return expr.kind === "operation" && !ARITHMETIC.includes(expr.operator) ? [] : partsOf(expr);
}

function rowId(edit: Rewrite, input: Input): string {
  if (input.kind === "function") return columnSql(input, "fullkey");
  if (input.kind === "table")
    return columnSql(input, ["rowid", "oid"].find((name) => !input.fields.includes(name)) ?? "_rowid_");
  const [name, { item }] = [edit.freshName(), input];
  edit.insert(item.start, ` (SELECT *, row_number() OVER () AS ${name} FROM `);
  edit.insert(item.end, input.name && !item.alias ? `) AS ${quoteName(input.name)}` : ")");
  return columnSql(input, name);
}

/** The FILTER that keeps the rows which bear on a total. */
function counted(edit: Rewrite, { name, args, filter }: Call): string {
  const tests = args.map((arg) => `(${edit.text(arg)}) ${name === "sum" || name === "total" ? "<> 0" : "IS NOT NULL"}`);
  return `FILTER (WHERE ${[...tests, ...(filter ? [`(${edit.text(filter)})`] : [])].join(" AND ")})`;
}

function partition(edit: Rewrite, block: Block, { base = "", partition }: Window, more: string[]): string {
  const keys = [...(block.core.windows.get(base)?.partition ?? partition).map(edit.text), ...more];
  return keys.length > 0 ? `PARTITION BY ${keys.join(", ")}` : "";
}

/** The block itself, with its filters and grouping, asked for one row in which `flag` holds. */
function flagged(statement: Statement, edit: Rewrite, block: Block, flag: string): string {
  const name = edit.freshName();
  edit.insert(block.core.itemsEnd, `, ${flag} AS ${name}`);
  let sql = edit.under(block, `SELECT 1 FROM (${edit.text(block.core)}) WHERE ${name} LIMIT 1`);

  // A subquery that names the rows around it is asked for each of them.
  const { start, end } = block.core;
  const named = [...statement.fields].flatMap(([expr, { input }]) =>
    expr.start >= start && expr.end <= end ? input : [],
  );
  const plain = rewrite(statement);
  for (let outer = block.outer; outer; outer = outer.outer) {
    const { fromSpan, where } = outer.core;
    if (!fromSpan || !outer.inputs.some((input) => named.includes(input))) continue;
    const applies =
      where &&
      !within(where).some(
        (expr) => statement.aliases.has(expr) || (expr.kind === "subquery" && expr.start < start && expr.end > end),
      );
    sql = plain.under(
      outer,
      `SELECT 1 FROM ${plain.text(fromSpan)} WHERE ${applies ? `(${plain.text(where)}) AND ` : ""}EXISTS (${sql}) LIMIT 1`,
    );
  }
  return sql;
}
