import type { ReactElement } from "react";
import type { ConnectRequest, Table } from "../../src/contract/source.ts";
import { useAction } from "../queries.ts";
import { ErrorNote, Note } from "../ui/states.tsx";

/** The doubts that the person can settle, by warning code. */
const ANSWERS: Record<string, { label: string; option: ConnectRequest }[]> = {
  ambiguous_date: [
    { label: "Day first (31/12)", option: { dateOrder: "dmy" } },
    { label: "Month first (12/31)", option: { dateOrder: "mdy" } },
  ],
  ambiguous_number: [
    { label: "Decimal point (1,234.5)", option: { decimal: "point" } },
    { label: "Decimal comma (1.234,5)", option: { decimal: "comma" } },
  ],
};

/** A warning's last sentence names the command line's flag, for which the buttons stand here. */
const withoutFlags = (message: string): string => message.replace(/(?<=\.) [^.]* --[a-z][^.]*\.$/, "");

/** Why a table's last import failed, and what the import was unsure of. */
export function TableNotes({ slug, table }: { slug: string; table: Table }): ReactElement {
  const settle = useAction("connect", "sources");
  const { problem, warnings, asOf } = table;
  return (
    <>
      {problem && (
        <Note
          tone="bad"
          title={problem.message}
          detail={`${asOf ? "The last good rows are kept. " : ""}${problem.hint}`}
        />
      )}
      {warnings.map(({ code, message }) => (
        <Note key={message} tone="warn" title={ANSWERS[code] ? withoutFlags(message) : message}>
          {ANSWERS[code]?.map(({ label, option }) => (
            <button
              key={label}
              type="button"
              className="button compact"
              disabled={settle.isPending}
              onClick={() => settle.mutate({ name: slug, into: table.name, ...option })}
            >
              {label}
            </button>
          ))}
        </Note>
      ))}
      <ErrorNote error={settle.error} />
    </>
  );
}
