import type { ReactElement } from "react";
import { Link } from "wouter";
import type { Table } from "../../src/contract/source.ts";
import { tablePath } from "../address.ts";
import { Icon } from "../ui/icon.tsx";
import { counted } from "../ui/words.tsx";
import { Freshness } from "./freshness.tsx";
import { useWarnings } from "./use-definitions.ts";

export function TableRow({ slug, table }: { slug: string; table: Table }): ReactElement {
  const { warnings } = useWarnings(slug, table);
  return (
    <Link href={tablePath(slug, table.name)} className="row">
      <Icon name="table" />
      <span className="clip">{table.name}</span>
      {table.view && <span className="small">View</span>}
      {warnings.length > 0 && <span className="flag desk-only">{counted(warnings.length, "warning")}</span>}
      <span className="row-facts">
        {table.asOf && <span>{counted(table.rows, "row")}</span>}
        <Freshness table={table} />
      </span>
    </Link>
  );
}
