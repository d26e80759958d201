import type { ReactNode } from "react";
import type { Table } from "../../src/contract/source.ts";
import { plainText } from "../../src/lang/formats.ts";

/** What a table's sync was confined to. */
export function Scope({ table: { scope = {} }, lead = "" }: { table: Table; lead?: string }): ReactNode {
  const words = Object.entries(scope)
    .map(([name, value]) => `${name} = ${[value].flat().map(plainText).join(", ")}`)
    .join("; ");
  return (
    words && (
      <span className="small clip scope" title={`Synced with ${words}`}>
        {lead}
        {words}
      </span>
    )
  );
}
