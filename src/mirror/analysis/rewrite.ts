import { quoteName } from "../../contract/sql-text.ts";
import { soleBlock } from "./origin.ts";
import type { Block, Input, Statement } from "./resolve.ts";
import type { Expr, Span } from "./syntax.ts";

/** Builds a new statement from pieces of an old one, with changes. */
export type Rewrite = {
  replace(span: Span, text: string): void;
  insert(at: number, text: string): void;
  /** A piece of the statement, with the changes inside it. */
  text(span: Span): string;
  expression(expr: Expr): string;
  /** A SELECT under the WITH clauses that a block sees. */
  under(block: Block, select: string): string;
  /** Makes a value of a subquery's or CTE's own block a further column of it, and gives that column. */
  expose(input: Input, value: string): string;
  freshName(): string;
};

export function columnSql(input: Input, column: string): string {
  const source = input.kind === "table" && !input.item.alias ? input.table.source : undefined;
  return [source, input.name, column].flatMap((name) => (name === undefined ? [] : quoteName(name))).join(".");
}

export function rewrite({ sql }: Statement): Rewrite {
  const edits: (Span & { text: string })[] = [];
  let names = 0;

  const self: Rewrite = {
    replace: ({ start, end }, text) => void edits.push({ start, end, text }),
    insert: (at, text) => self.replace({ start: at, end: at }, text),
    text({ start, end }) {
      let [text, at] = ["", start];
      for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
        if (edit.start < at || edit.end > end) continue;
        text += sql.slice(at, edit.start) + edit.text;
        at = edit.end;
      }
      return text + sql.slice(at, end);
    },
    // A column that a `*` stands for has no text of its own.
    expression: (expr) =>
      expr.kind === "column" && expr.start === expr.end ? expr.path.map(quoteName).join(".") : self.text(expr),
    under: ({ withs }, select) =>
      withs.reduceRight(
        (inner, ctes, level) =>
          `WITH ${ctes.map(self.text).join(", ")} ${level === withs.length - 1 ? inner : `SELECT * FROM (${inner})`}`,
        select,
      ),
    expose(input, value) {
      const block = input.kind === "query" ? soleBlock(input.query) : undefined;
      if (input.kind !== "query" || !block) throw new TypeError("Only a plain subquery can take another column");
      const name = self.freshName();
      self.insert(block.core.itemsEnd, `, ${value} AS ${name}`);
      if (input.query.cte?.columns) self.insert(input.query.cte.columns.end, `, ${name}`);
      return columnSql(input, name);
    },
    freshName: () => `_snappy_${++names}`,
  };
  return self;
}
