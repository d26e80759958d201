import "./chips.css";
import { type ReactElement, type ReactNode, useState } from "react";
import { Icon } from "./icon.tsx";

type ChipProps = { name: string; onRemove?: () => void; children: ReactNode };

/** One editable clause, made of pickers and values. */
export function Chip({ name, onRemove, children }: ChipProps): ReactElement {
  return (
    <fieldset className="chip" aria-label={name}>
      {children}
      {onRemove && (
        <button type="button" className="chip-remove" aria-label={`Remove ${name}`} onClick={onRemove}>
          <Icon name="close" />
        </button>
      )}
    </fieldset>
  );
}

export const ChipLabel = ({ children }: { children: string }): ReactElement => (
  <span className="chip-label">{children}</span>
);

export type Option<T extends string> = T | { value: T; label: string };
type PickProps<T extends string> = { label: string; options: readonly Option<T>[]; onPick: (value: T) => void };

const labelled = <T extends string>(option: Option<T>) =>
  typeof option === "string" ? { value: option, label: option } : option;

/** A native select lies unseen over the text, so the keyboard, screen readers and phones all get their own picker. */
function UnseenSelect<T extends string>({ label, value, options, onPick }: PickProps<T> & { value: string }) {
  const choices = options.map(labelled);
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => onPick(event.target.value as T)}
      onKeyDown={(event) => {
        // On Windows and Linux an arrow picks the next option unseen, and each pick runs a query.
        if (!/^Arrow(Up|Down)$/.test(event.key) || !event.currentTarget.showPicker) return;
        event.preventDefault();
        event.currentTarget.showPicker();
      }}
    >
      {!choices.some((choice) => choice.value === value) && (
        <option value={value} disabled>
          {value || label}
        </option>
      )}
      {choices.map((choice) => (
        <option key={choice.value} value={choice.value}>
          {choice.label}
        </option>
      ))}
    </select>
  );
}

export function ChipPick<T extends string>(props: PickProps<T> & { value: T }): ReactElement {
  const chosen = props.options.map(labelled).find(({ value }) => value === props.value);
  return (
    <span className="chip-pick">
      <span className="clip" aria-hidden="true">
        {chosen?.label ?? props.value}
      </span>
      <UnseenSelect {...props} />
    </span>
  );
}

/** Adds a clause by picking its first part. */
export function AddChip<T extends string>({ text, ...props }: PickProps<T> & { text: string }): ReactNode {
  if (props.options.length === 0) return null;
  return (
    <span className="chip-pick chip-add">
      <Icon name="plus" />
      <span aria-hidden="true">{text}</span>
      <UnseenSelect {...props} value="" />
    </span>
  );
}

type ValueProps = {
  label: string;
  value: string;
  placeholder?: string;
  /** The id of a datalist. */
  list?: string;
  autoFocus?: boolean;
  onCommit: (text: string) => void;
};

/** Commits on Enter, on leaving, or on a pick from its list; never on each key. */
export function ChipValue({
  label,
  value,
  placeholder = "value",
  list,
  autoFocus,
  onCommit,
}: ValueProps): ReactElement {
  const [typed, setTyped] = useState<string>();
  const text = typed ?? value;
  function commit(next: string): void {
    setTyped(undefined);
    if (next !== value) onCommit(next);
  }
  return (
    <input
      className="chip-value"
      aria-label={label}
      placeholder={placeholder}
      list={list}
      // biome-ignore lint/a11y/noAutofocus: the person has just asked for this clause
      autoFocus={autoFocus}
      size={Math.max((text || placeholder).length, 4)}
      value={text}
      onChange={({ target, nativeEvent }) => {
        const { inputType = "insertReplacementText" } = nativeEvent as Partial<InputEvent>;
        if (list && inputType === "insertReplacementText") commit(target.value);
        else setTyped(target.value);
      }}
      onBlur={() => commit(text)}
      onKeyDown={({ key }) => {
        if (key === "Enter") commit(text);
        if (key === "Escape") setTyped(undefined);
      }}
    />
  );
}
