import { choicesHint } from "../contract/nearest.ts";
import { fail, type Outcome, ok } from "../contract/outcome.ts";
import type { TableArgs } from "../contract/read.ts";

export type TableTerms = {
  where: [column: string, test: NonNullable<TableArgs["where"]>[string]][];
  order: { name: string; direction: string }[];
};

/** What a table's read handle is asked, in any dialect, once every column is known to exist. */
export function tableTerms(table: string, shape: readonly { name: string }[], args: TableArgs): Outcome<TableTerms> {
  const columns = shape.map(({ name }) => name);
  const order = [args.orderBy ?? []].flat().map((term) => {
    const [, name = term, direction = "asc"] = (columns.includes(term) ? null : /^(.*) (asc|desc)$/is.exec(term)) ?? [];
    return { name, direction: direction.toUpperCase() };
  });
  const where = Object.entries(args.where ?? {});
  const unknown = [...where.map(([name]) => name), ...order.map(({ name }) => name)].find(
    (name) => !columns.includes(name),
  );
  if (unknown === undefined) return ok({ where, order });
  return fail("bad_arguments", `${table} has no column "${unknown}".`, choicesHint(unknown, columns, "columns"));
}
