import { Fragment, type ReactElement } from "react";
import type { Source, Table } from "../../src/contract/source.ts";
import { TableNotes } from "./table-notes.tsx";
import { TableRow } from "./table-row.tsx";

/** Each table, with what went wrong for it beneath. */
export function TableList({ source, tables = source.tables }: { source: Source; tables?: Table[] }): ReactElement {
  const progress = source.remote && source.progress;
  return (
    <div className="table-list">
      {tables.map((table) => (
        <Fragment key={table.name}>
          <TableRow slug={source.slug} table={table} progress={progress?.table === table.name ? progress : undefined} />
          <TableNotes source={source} table={table} />
        </Fragment>
      ))}
    </div>
  );
}
