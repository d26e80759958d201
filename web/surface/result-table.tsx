import { type ReactElement, useMemo } from "react";
import type { ReadResult } from "../../src/contract/read.ts";
import type { Column } from "../../src/contract/source.ts";
import { isCurrency } from "../../src/lang/formats.ts";
import { useFormats } from "./reader.ts";
import { describeColumn, type Sort } from "./table/columns.ts";
import { Grid } from "./table/grid.tsx";

export type { Sort };

type Props = {
  result: Pick<ReadResult, "rows" | "columns">;
  sort?: Sort | null;
  /** When given, sorting is the caller's: it reads the rows again in that order. Undefined clears the sort. */
  onSort?: (sort: Sort | undefined) => void;
  /** The most that it takes before it scrolls: pixels, or any CSS length. */
  height?: number | string;
};

/** These rows are the data itself, so they keep far more digits than a surface shows. */
const MOST_DECIMALS = 8;

function formatOf({ format }: Column): string | undefined {
  if (format?.startsWith("epoch")) return "date";
  return format === "percent" || isCurrency(format) ? format : undefined;
}

/** A read's rows under their own column names. */
export function ResultTable({ result, ...grid }: Props): ReactElement {
  const formats = useFormats();
  const columns = useMemo(
    () =>
      result.columns.map((column) => {
        const { name, type } = column;
        const values = result.rows.map((row) => row[name]);
        const numeric = type === "integer" || type === "real";
        const described = { key: name, label: name, values, numeric, format: formatOf(column) };
        return describeColumn(described, formats, MOST_DECIMALS);
      }),
    [result.columns, result.rows, formats],
  );
  return <Grid {...grid} columns={columns} rowCount={result.rows.length} blank={<p>No rows</p>} />;
}
