import { type ComponentProps, type ReactElement, useId } from "react";

type Props = ComponentProps<"input"> & { label: string; hint: string; onValue: (value: string) => void };

/** The browser is told not to remember what is typed. */
export function Field({ label, hint, onValue, ...input }: Props): ReactElement {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <input
        id={id}
        className="input"
        aria-describedby={`${id}hint`}
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        onChange={({ target }) => onValue(target.value)}
        {...input}
      />
      <small id={`${id}hint`}>{hint}</small>
    </div>
  );
}
