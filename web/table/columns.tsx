import { type ReactElement, useState } from "react";
import type { Column, ColumnType, Table } from "../../src/contract/source.ts";
import { parseUnit } from "../../src/contract/unit.ts";
import { useDefinitions } from "../sources/use-definitions.ts";
import { UnitDialog } from "./unit-dialog.tsx";
import { unitWords } from "./unit-words.ts";

const TYPES: Record<ColumnType, string> = {
  text: "Text",
  integer: "Whole number",
  real: "Decimal number",
  boolean: "True or false",
  date: "Date",
  datetime: "Date and time",
  json: "JSON",
};

export function Columns({ slug, table }: { slug: string; table: Table }): ReactElement {
  const { unitOf } = useDefinitions(slug);
  const [editing, setEditing] = useState<Column>();
  return (
    <>
      <table className="columns">
        <thead>
          <tr>
            <th>Column</th>
            <th>Type</th>
            <th>Unit</th>
          </tr>
        </thead>
        <tbody>
          {table.columns.map((column) => {
            const { name, type, format } = column;
            const defined = unitOf(table.name, name);
            return (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td>
                  {TYPES[type]}
                  {table.primaryKey.includes(name) && ", primary key"}
                </td>
                <td>
                  {type === "integer" || type === "real" ? (
                    <button
                      type="button"
                      className="link"
                      title={`Set the unit of ${name}`}
                      onClick={() => setEditing(column)}
                    >
                      {format || defined ? unitWords(format) : "Set a unit"}
                    </button>
                  ) : (
                    format && unitWords(format)
                  )}
                  {parseUnit(format) && !defined && " (detected)"}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {editing && (
        <UnitDialog
          slug={slug}
          table={table}
          column={editing}
          defined={!!unitOf(table.name, editing.name)}
          onClose={() => setEditing(undefined)}
        />
      )}
    </>
  );
}
