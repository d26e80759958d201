import { type KeyboardEvent, type ReactElement, useState } from "react";
import type { TableChoice } from "../../src/contract/remote.ts";
import { FilterField, matching } from "../ui/filter-field.tsx";
import { counted } from "../ui/words.tsx";
import { withAncestors } from "./choice.ts";

type Props = { tables: TableChoice[]; chosen: ReadonlySet<string>; onChange: (chosen: ReadonlySet<string>) => void };

/** However long the list is, it is one stop for Tab, and the arrow keys move inside it. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const inputs = [...event.currentTarget.querySelectorAll("input")];
  inputs[inputs.indexOf(event.target as HTMLInputElement) + step]?.focus();
}

export function TablePicker({ tables, chosen, onChange }: Props): ReactElement {
  // The order changes only with the words, so that no row moves from under the pointer.
  const [{ words, first }, setView] = useState({ words: "", first: chosen });
  const [focused, setFocused] = useState<string>();
  const wanted = words.trim().toLowerCase();
  const rank = ({ name }: TableChoice): number =>
    4 * Number(name === wanted) + 2 * Number(first.has(name)) + Number(name.includes(wanted));
  const found = matching(tables, words, ({ name, summary }) => `${name} ${summary}`).sort((a, b) => rank(b) - rank(a));
  const stop = found.find(({ name }) => name === focused) ?? found[0];
  const reached = new Set(withAncestors(tables, chosen));

  function toggle(name: string): void {
    const next = new Set(chosen);
    if (!next.delete(name)) next.add(name);
    onChange(next);
  }

  return (
    <fieldset className="choices table-picker" aria-label="Tables" onKeyDown={moveFocus}>
      <FilterField
        label="Find a table"
        autoFocus
        words={words}
        onChange={(words) => setView({ words, first: chosen })}
      />
      <div className="table-choices" key={words} tabIndex={-1}>
        {found.map((table) => (
          <label key={table.name} className="choice">
            <input
              type="checkbox"
              aria-label={table.name}
              tabIndex={table === stop ? 0 : -1}
              checked={chosen.has(table.name)}
              onFocus={() => setFocused(table.name)}
              onChange={() => toggle(table.name)}
            />
            <span className="choice-line">
              {table.name}
              <span className="small">{remarks(table, reached.has(table) && !chosen.has(table.name))}</span>
            </span>
            <small className="clip" title={table.summary}>
              {table.summary}
            </small>
          </label>
        ))}
        {found.length === 0 && <p className="small">No table has these words.</p>}
      </div>
      <p className="small cluster spread">
        <span role="status">
          {chosen.size} of {counted(tables.length, "table")} chosen
        </span>
        {chosen.size > 0 && (
          <button type="button" className="link" onClick={() => onChange(new Set())}>
            Choose none
          </button>
        )}
      </p>
    </fieldset>
  );
}

const remarks = ({ parent, needs }: TableChoice, implied: boolean): string =>
  [
    implied && "parent of a chosen table",
    parent && `for each row of ${parent}`,
    needs.length > 0 && `needs ${needs.join(", ")}`,
  ]
    .filter(Boolean)
    .join(" · ");
