import type { ReactElement } from "react";
import { Icon } from "./icon.tsx";

type Props = { label: string; words: string; autoFocus?: boolean; onChange: (words: string) => void };

/** The items whose text holds every word. */
export function matching<T>(items: T[], words: string, textOf: (item: T) => string): T[] {
  const wanted = words.toLowerCase().split(/\s+/);
  return items.filter((item) => {
    const text = textOf(item).toLowerCase();
    return wanted.every((word) => text.includes(word));
  });
}

/** Narrows a list with each key. Enter submits no form around it. */
export function FilterField({ label, words, autoFocus, onChange }: Props): ReactElement {
  return (
    <div className="search-field filter-field">
      <Icon name="search" />
      <input
        className="input"
        type="search"
        aria-label={label}
        placeholder={label}
        data-main-input
        // biome-ignore lint/a11y/noAutofocus: it is asked for only where finding is the first thing to do
        autoFocus={autoFocus}
        spellCheck={false}
        value={words}
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
      />
    </div>
  );
}
