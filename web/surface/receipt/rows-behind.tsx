import type { ReactElement } from "react";
import { Link } from "wouter";
import type { ReadResult, Row } from "../../../src/contract/read.ts";
import { useVerb } from "../../queries.ts";
import { Modal } from "../../ui/dialog.tsx";
import { Loaded } from "../../ui/states.tsx";
import { extent } from "../../ui/words.tsx";
import { tableName } from "../chrome/notices.ts";
import { parametersOf, useOpening } from "../chrome/opening.ts";
import { ResultTable } from "../result-table.tsx";

export type Behind = { result: ReadResult; row: Row; figure: string };

/** The rows that were counted or summed into one row of a result, over the screen so that its filters are kept. */
export function RowsBehind({
  result,
  row,
  figure,
  surface,
  onClose,
}: Behind & { surface: string; onClose: () => void }): ReactElement {
  const drill = useVerb("drill", { binding: result.binding, row, surface }, { gcTime: 0 });
  const { sql = "", params } = drill.data ?? {};
  const read = useVerb("sql", { sql, params, surface }, { enabled: sql !== "", gcTime: 0 });
  const opening = useOpening(read.data?.binding, read.data, surface);

  return (
    <Modal label="The rows behind it" className="sf-dialog sf-behind" onClose={onClose}>
      <h2>The rows behind {figure}</h2>
      {drill.data ? (
        <Loaded query={read}>
          {(rows) => (
            <>
              <p>
                {extent(rows, "row")} from {rows.sources.map(tableName).join(", ")}
                {rows.asOf !== result.asOf && ", which has been read again since that figure"}
              </p>
              <pre>
                {[sql, ...parametersOf(rows.binding).map(([name, value]) => `-- ${name} is ${value}`)].join("\n")}
              </pre>
              <ResultTable result={rows} height="max(160px, 100dvh - 420px)" />
            </>
          )}
        </Loaded>
      ) : (
        <Loaded query={drill}>{() => null}</Loaded>
      )}
      <div className="sf-buttons">
        {opening && (
          <Link href={opening.href} className="sf-button" data-variant="secondary">
            {opening.label}
          </Link>
        )}
        <button type="button" className="sf-button" data-variant="primary" data-autofocus onClick={onClose}>
          Close
        </button>
      </div>
    </Modal>
  );
}
