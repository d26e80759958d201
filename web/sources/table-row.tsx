import type { ReactElement } from "react";
import { Link } from "wouter";
import type { Table } from "../../src/contract/source.ts";
import { tablePath } from "../address.ts";
import { Icon } from "../ui/icon.tsx";
import { counted } from "../ui/words.tsx";
import { Freshness } from "./freshness.tsx";
import { isMirrored } from "./readable-tables.ts";
import { useWarnings } from "./use-definitions.ts";

/** `arrived` counts the rows of a sync that is at this table now. */
type Props = { slug: string; table: Table; arrived?: number };

export function TableRow({ slug, table, arrived }: Props): ReactElement {
  const { warnings } = useWarnings(slug, table);
  return (
    <Link href={tablePath(slug, table.name)} className="row">
      <Icon name="table" />
      <span className="clip">{table.name}</span>
      {table.view && <span className="small">View</span>}
      {warnings.length > 0 && <span className="flag desk-only">{counted(warnings.length, "warning")}</span>}
      {arrived !== undefined ? (
        <span className="row-facts">
          {counted(arrived, "row")} so far <span className="spinner" />
        </span>
      ) : (
        <span className="row-facts">
          {isMirrored(table) && <span>{counted(table.rows, "row")}</span>}
          {table.inPlace && table.rows > 0 && <span>about {counted(table.rows, "row")}</span>}
          <Freshness table={table} />
        </span>
      )}
    </Link>
  );
}
