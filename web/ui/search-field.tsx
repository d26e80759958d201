import { type ReactElement, useEffect, useRef } from "react";
import { Icon, type IconName } from "./icon.tsx";
import { Keys } from "./keys.tsx";

type Props = { label: string; icon: IconName; placeholder: string; words: string; onSubmit: (words: string) => void };

/** A page's main field. Its words live in the address, so Back and Forward change them too. */
export function SearchField({ label, icon, placeholder, words, onSubmit }: Props): ReactElement {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (input.current) input.current.value = words;
    if (!words) input.current?.focus();
  }, [words]);
  return (
    <form
      className="search-field"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(input.current?.value.trim() ?? "");
      }}
    >
      <Icon name={icon} />
      <input
        ref={input}
        className="input"
        aria-label={label}
        data-main-input
        enterKeyHint="go"
        placeholder={placeholder}
      />
      <Keys keys="/" />
    </form>
  );
}
