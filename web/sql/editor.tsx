import { createElement, type ReactElement, type Ref } from "react";
import { tokenize } from "./tokens.ts";

type Props = { ref: Ref<HTMLTextAreaElement>; sql: string; placeholder: string; onChange: (sql: string) => void };

/** A plain textarea, with its undo and selection intact, over a coloured copy of its text that also sizes it. */
export function Editor({ ref, sql, placeholder, onChange }: Props): ReactElement {
  const coloured = tokenize(sql).map(({ kind, text }) =>
    kind === "plain" ? text : createElement("span", { className: `sql-${kind}` }, text),
  );
  return (
    <div className="sql-editor">
      {createElement("pre", { "aria-hidden": true }, ...coloured, "\n")}
      <textarea
        ref={ref}
        aria-label="SQL"
        data-main-input
        // biome-ignore lint/a11y/noAutofocus: an empty editor is there to be typed in
        autoFocus={sql === ""}
        spellCheck={false}
        autoCapitalize="off"
        autoCorrect="off"
        placeholder={placeholder}
        value={sql}
        onChange={(event) => onChange(event.target.value)}
      />
    </div>
  );
}
