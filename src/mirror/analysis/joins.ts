import type { Join } from "../../contract/read.ts";
import type { ColumnType } from "../../contract/source.ts";
import { quoteName } from "../../contract/sql-text.ts";
import { tablesUnder } from "./lineage.ts";
import { type Block, columnOf, type Input, type Statement, textOf } from "./resolve.ts";
import { columnSql, rewrite } from "./rewrite.ts";
import { conjuncts, type Expr, within } from "./syntax.ts";

/** One side of an equality. */
type Key = { input: Input; sql: string; label: string /** Of a table's plain column. */; type?: ColumnType };
type Side = { input: Input; keys: Key[] };

/** `sql` gives one row: the left side's rows, those that match, and the same for the right. */
export type JoinProbe = { sql: string; report(counts: unknown[] | undefined): Join };

export const nameOf = (input: Input): string =>
  input.kind === "table"
    ? `${input.table.source}.${input.table.name}`
    : ((input.kind === "query" ? input.query.cte?.name : undefined) ?? input.name ?? "subquery");

/** For each pair of inputs that equalities tie together, the statement that counts their matches. */
export function joinProbes(statement: Statement): JoinProbe[] {
  const holdsData = (input: Input) =>
    input.kind === "table" ||
    (input.kind === "query" && !input.query.recursive && tablesUnder(statement, input.query.blocks).length > 0);

  const probes = statement.blocks.flatMap((block) => {
    const pairs = new Map<string, [Side, Side]>();
    for (const keys of equalities(statement, block, block.conditions)) {
      const place = ({ input }: Key) => block.inputs.indexOf(input);
      const [left, right] = keys.sort((a, b) => place(a) - place(b));
      if (left.input === right.input || !holdsData(left.input) || !holdsData(right.input)) continue;
      const id = keys.map(place).join();
      const pair = pairs.get(id) ?? [
        { input: left.input, keys: [] },
        { input: right.input, keys: [] },
      ];
      pair[0].keys.push(left);
      pair[1].keys.push(right);
      pairs.set(id, pair);
    }
    return [...pairs.values()].map(([left, right]) => probe(statement, block, left, right));
  });
  return [...new Map(probes.map((each) => [each.sql, each])).values()];
}

/**
 * When every other input of a block is looked up from `owners` by plain columns, the statements that find a repeated
 * key in each. If none finds one, the join cannot repeat a row of the owners, whatever its filters are.
 */
export function repeatedKeyProbes(statement: Statement, block: Block, owners: Input[]): string[] | undefined {
  if (block.inputs.some(({ item }) => item.join === "right" || item.join === "full")) return undefined;
  const reached = new Set(owners);
  const probes: string[] = [];
  for (const from of reached) {
    // A row that an outer join left empty looks nothing up, unless it is no row to count in the first place.
    if (from.item.join === "left" && (owners.length > 1 || from !== owners[0])) continue;
    for (const input of block.inputs.filter((each) => !reached.has(each))) {
      const binding = [block.core.where, from.item.on, input.item.on].filter((each) => each !== undefined);
      // Columns of two types may be equal in more than one way, as 7 is to '7' and to '07'.
      const keys = equalities(statement, block, binding)
        .filter(([a, b]) => a.type && a.type === b.type && [a, b].some((key) => key.input === from))
        .flatMap((pair) => pair.filter((key) => key.input === input).map(({ sql }) => sql));
      if (keys.length === 0) continue;
      const present = keys.map((key) => `${key} IS NOT NULL`).join(" AND ");
      const sql = `SELECT 1 ${fromSql(statement, input)} WHERE ${present} GROUP BY ${keys.join(", ")} HAVING count(*) > 1 LIMIT 1`;
      probes.push(sql);
      reached.add(input);
    }
  }
  return reached.size === block.inputs.length ? probes : undefined;
}

const fromSql = ({ sql }: Statement, { item }: Input): string =>
  `FROM ${textOf(sql, item)}${item.alias ? ` AS ${quoteName(item.alias)}` : ""}`;

function equalities(statement: Statement, block: Block, conditions: Expr[]): [Key, Key][] {
  function keyOf(expr: Expr): Key | undefined {
    const parts = within(expr);
    const inputs = new Set(
      parts.filter(({ kind }) => kind === "column").map((part) => statement.fields.get(part)?.input),
    );
    const [input] = inputs;
    if (!input || inputs.size > 1 || !block.inputs.includes(input) || parts.some(({ kind }) => kind === "subquery"))
      return undefined;
    const field = statement.fields.get(expr);
    const sql = textOf(statement.sql, expr);
    return field ? named(input, field.index) : { input, sql, label: sql.replace(/\s+/g, " ") };
  }

  function named(input: Input, index: number): Key {
    const column = columnOf({ input, index });
    const label = column?.name ?? input.fields[index] ?? "";
    return { input, label, sql: columnSql(input, label), type: column?.type };
  }

  const written = conditions.flatMap(conjuncts).flatMap((test): [Key, Key][] => {
    if (test.kind !== "operation" || test.operator !== "=") return [];
    const [left = [], right = []] = test.args.map((arg) =>
      (arg.kind === "operation" && arg.operator === "row" ? arg.args : [arg]).map(keyOf),
    );
    return left.flatMap((key, i) => (key && right[i] ? [[key, right[i]]] : []));
  });
  const shared = block.inputs.flatMap((input) =>
    input.shared.map((name): [Key, Key] => {
      const first = block.inputs.find(({ fields }) => fields.includes(name)) ?? input;
      return [named(first, first.fields.indexOf(name)), named(input, input.fields.indexOf(name))];
    }),
  );
  return [...written, ...shared];
}

function probe(statement: Statement, block: Block, left: Side, right: Side): JoinProbe {
  const from = ({ input }: Side) => fromSql(statement, input);
  const keys = (side: Side) => side.keys.map(({ sql }) => sql).join(", ");
  const counts = (side: Side, other: Side) =>
    `(SELECT count(*) ${from(side)}), (SELECT count(*) ${from(side)} WHERE (${keys(side)}) IN (SELECT ${keys(other)} ${from(other)}))`;

  return {
    sql: rewrite(statement).under(block, `SELECT ${counts(left, right)}, ${counts(right, left)}`),
    report(found) {
      const describe = ({ input, keys }: Side, at: number): Join["left"] => ({
        name: nameOf(input),
        keys: keys.map(({ label }) => label),
        rows: found ? Number(found[at]) : null,
        matched: found ? Number(found[at + 1]) : null,
      });
      const sides = { left: describe(left, 0), right: describe(right, 2) };
      // The sentence is about the side that an outer join keeps, or else the one with more rows to a key.
      const { join } = right.input.item;
      const turned = join === "right" || (join !== "left" && Number(sides.right.matched) > Number(sides.left.matched));
      return { ...sides, sentence: turned ? sentence(sides.right, sides.left) : sentence(sides.left, sides.right) };
    },
  };
}

function sentence({ name, keys, rows, matched }: Join["left"], other: Join["left"]): string {
  const on = keys.map((key, i) => (key === other.keys[i] ? key : `${key} = ${other.keys[i]}`)).join(" and ");
  if (rows === null || matched === null) return `The join of ${name} and ${other.name} on ${on} was not checked`;
  return `${matched.toLocaleString("en")} of ${rows.toLocaleString("en")} ${name} rows match ${other.name} on ${on}`;
}
