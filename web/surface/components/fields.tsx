import { type ReactElement, useRef } from "react";
import { MISSING } from "../../../src/lang/formats.ts";
import { LOADING } from "../../../src/lang/withheld.ts";
import { type Drawn, partsOf, textOf, withheldIn, wordOf } from "./props.ts";
import { useField } from "./use-field.ts";

export function Input({ props }: Drawn<"Input">): ReactElement {
  const field = useField(props);
  const type = wordOf(props.type) ?? "text";
  const typed = useRef("");
  // A cleared number goes back to the kind of blank that the program began with, since its SQL tests for that.
  const blank = useRef<"" | null>(null);
  if (field.value === "") blank.current = "";

  // SQLite orders any text after every number, so a number must reach it as one, unless that would round it.
  function stateFor(text: string): unknown {
    if (type !== "number") return text;
    if (text === "") return blank.current;
    return Math.abs(Number(text)) > Number.MAX_SAFE_INTEGER ? text : Number(text);
  }

  return (
    <input
      {...field.attributes}
      className="sf-field"
      type={type}
      step={type === "number" ? "any" : undefined}
      autoComplete="off"
      placeholder={textOf(props.placeholder)}
      // "1.0" is on its way to "1.05", and must not be tidied to "1".
      value={field.draft ?? (stateFor(typed.current) === field.value ? typed.current : textOf(field.value))}
      onChange={({ target }) => {
        typed.current = target.value;
        field.type(target.value, stateFor(target.value));
      }}
      onKeyDown={({ key }) => key === "Enter" && field.flush()}
    />
  );
}

export function TextArea({ props }: Drawn<"TextArea">): ReactElement {
  const field = useField(props);
  return (
    <textarea
      {...field.attributes}
      className="sf-field"
      rows={typeof props.rows === "number" ? props.rows : 3}
      placeholder={textOf(props.placeholder)}
      value={field.draft ?? textOf(field.value)}
      onChange={({ target }) => field.type(target.value, target.value)}
    />
  );
}

export function Select({ props }: Drawn<"Select">): ReactElement {
  const field = useField(props);
  const items = partsOf(props.items, "SelectItem");
  const reason = withheldIn([props.items, ...items.flatMap(({ value, label }) => [value, label])], true);
  const current = textOf(field.value);
  // An option's value is text, but the state gets the item's own, so a year stays a number.
  const choices = new Map(items.map((item) => [textOf(item.value), item]));
  const prompt = textOf(props.placeholder) || "Choose…";

  return (
    <span className="sf-select" data-size={wordOf(props.size)}>
      <select
        {...field.attributes}
        className="sf-field"
        value={current}
        onChange={({ target }) => field.set(choices.get(target.value)?.value ?? null)}
      >
        {!choices.has(current) && (
          <option value={current} disabled>
            {current || prompt}
          </option>
        )}
        {[...choices].map(([value, { label }]) => (
          <option key={value} value={value}>
            {textOf(label) || value || MISSING}
          </option>
        ))}
        {reason && <option disabled>{reason === LOADING ? "Loading…" : "The choices could not be read"}</option>}
      </select>
    </span>
  );
}

export function DatePicker({ props }: Drawn<"DatePicker">): ReactElement {
  const field = useField(props);
  const shared = { ...field.attributes, className: "sf-field", type: "date" };
  if (props.mode !== "range") {
    return (
      <input
        {...shared}
        value={field.draft ?? textOf(field.value).slice(0, 10)}
        onChange={({ target }) => field.type(target.value, target.value)}
      />
    );
  }

  const range = (field.draft ? JSON.parse(field.draft) : (field.value ?? {})) as { from?: unknown; to?: unknown };
  const change = (next: typeof range): void => field.type(JSON.stringify(next), next);
  const { name } = field.attributes;
  return (
    <span className="sf-range">
      <input
        {...shared}
        aria-label={`${name}, from`}
        value={textOf(range.from)}
        max={textOf(range.to)}
        onChange={({ target }) => change({ from: target.value || null, to: range.to ?? null })}
      />
      to
      <input
        {...shared}
        id={undefined}
        aria-label={`${name}, to`}
        value={textOf(range.to)}
        min={textOf(range.from)}
        onChange={({ target }) => change({ from: range.from ?? null, to: target.value || null })}
      />
    </span>
  );
}
