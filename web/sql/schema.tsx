import type { ReactElement } from "react";
import { Link } from "wouter";
import type { Source } from "../../src/contract/source.ts";
import { connectPath } from "../address.ts";
import { isMirrored, readableTables } from "../sources/readable-tables.ts";
import { Icon } from "../ui/icon.tsx";
import { selectAll, sqlName, sqlTable } from "./names.ts";

type Props = {
  sources: Source[] /** With no SQL yet, a table brings a whole statement. */;
  blank: boolean;
  onInsert: (text: string) => void;
};

export function Schema({ sources, blank, onInsert }: Props): ReactElement {
  return (
    <aside className="schema" aria-label="Tables">
      <h2 className="section-title">Tables</h2>
      {readableTables(sources).map(({ id, source: slug, name, columns }) => (
        <details key={id}>
          <summary title={id}>
            <Icon name="right" />
            <span className="clip">
              <span className="muted">{slug}.</span>
              {name}
            </span>
          </summary>
          <button type="button" onClick={() => onInsert(blank ? selectAll(slug, name) : sqlTable(slug, name))}>
            <span className="link">{blank ? "Select all rows" : "Insert its name"}</span>
          </button>
          {columns.map((column) => (
            <button
              key={column.name}
              type="button"
              title={`Insert ${column.name}`}
              onClick={() => onInsert(sqlName(column.name))}
            >
              <span className="clip">{column.name}</span>
              <small>{column.type}</small>
            </button>
          ))}
        </details>
      ))}
      {sources
        .filter(({ remote, tables }) => remote && !(tables.length > 0 && tables.every(isMirrored)))
        .map(({ slug }) => (
          <p key={slug} className="small">
            <Link className="link" href={connectPath(slug, "tables")}>
              Mirror tables of {slug}
            </Link>{" "}
            to query them here.
          </p>
        ))}
    </aside>
  );
}
