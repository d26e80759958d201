import type { ReactElement } from "react";
import { Link } from "wouter";
import type { Source, Table } from "../../src/contract/source.ts";
import { tablePath } from "../address.ts";
import { Icon } from "../ui/icon.tsx";
import { counted } from "../ui/words.tsx";
import { Freshness } from "./freshness.tsx";
import { isMirrored } from "./readable-tables.ts";
import { Scope } from "./scope.tsx";
import { useWarnings } from "./use-definitions.ts";

/** `progress` is that of a sync which is at this table now. */
type Props = { slug: string; table: Table; progress?: Source["progress"] };

export function TableRow({ slug, table, progress }: Props): ReactElement {
  const { warnings } = useWarnings(slug, table);
  return (
    <Link href={tablePath(slug, table.name)} className="row">
      <Icon name="table" />
      <span className="clip">{table.name}</span>
      {table.view && <span className="small">View</span>}
      <Scope table={table} />
      {warnings.length > 0 && <span className="flag desk-only">{counted(warnings.length, "warning")}</span>}
      {progress ? (
        <span className="row-facts">
          {counted(progress.rows, "row")} so far{!!progress.fraction && `, ${Math.floor(progress.fraction * 100)}%`}{" "}
          <span className="spinner" />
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
