import type { ReactElement } from "react";
import type { ColumnType, Table } from "../../src/contract/source.ts";

const TYPES: Record<ColumnType, string> = {
  text: "Text",
  integer: "Whole number",
  real: "Decimal number",
  boolean: "True or false",
  date: "Date",
  datetime: "Date and time",
  json: "JSON",
};

export function Columns({ table }: { table: Table }): ReactElement {
  return (
    <table className="columns">
      <thead>
        <tr>
          <th>Column</th>
          <th>Type</th>
          <th>Notes</th>
        </tr>
      </thead>
      <tbody>
        {table.columns.map(({ name, type, format }) => (
          <tr key={name}>
            <th scope="row">{name}</th>
            <td>{TYPES[type]}</td>
            <td>
              {[table.primaryKey.includes(name) && "Primary key", format?.replaceAll("_", " ")]
                .filter(Boolean)
                .join(", ")}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
