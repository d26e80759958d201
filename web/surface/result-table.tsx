import { type ReactElement, useMemo, useState } from "react";
import type { ReadResult } from "../../src/contract/read.ts";
import { parseUnit } from "../../src/contract/unit.ts";
import { useFormats } from "./reader.ts";
import { describeColumn, type GridColumn, type Sort } from "./table/columns.ts";
import { Grid } from "./table/grid.tsx";
import { inUnit } from "./table/units.ts";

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

/** A read's rows under their own column names, each column in its unit unless the reader asks for what is stored. */
export function ResultTable({ result: { rows, columns: served }, ...grid }: Props): ReactElement {
  const formats = useFormats();
  const [asStored, setAsStored] = useState(false);
  const columns = useMemo(
    () =>
      served.map(({ name, type, format, byModel }): GridColumn => {
        const unit = parseUnit(format);
        const values = rows.map((row) => row[name]);
        const numeric = type === "integer" || type === "real";
        const described = { key: name, label: name, values, numeric, format: unit && "plain" };
        const column = { ...describeColumn(described, formats, MOST_DECIMALS), judged: byModel };
        if (!unit || asStored) return column;

        const show = (value: unknown, row: number): string =>
          inUnit(value, rows[row] ?? {}, unit, formats) ??
          `${column.show(value, row)}${unit.kind === "money" && unit.minor ? " minor units" : ""}`;
        return { ...column, show, converted: true };
      }),
    [served, rows, formats, asStored],
  );

  const units = served.some(({ format }) => parseUnit(format)) && rows.length > 0 && (
    <label className="sf-table-foot">
      <input type="checkbox" checked={asStored} onChange={({ target }) => setAsStored(target.checked)} />
      Show values as stored
    </label>
  );
  return <Grid {...grid} columns={columns} rowCount={rows.length} blank={<p>No rows</p>} foot={units} />;
}
