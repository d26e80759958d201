import { type ReactElement, useId, useState } from "react";
import type { Access, Grant, GrantMode } from "../../src/contract/authority.ts";
import { useAction, useVerb } from "../queries.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { ErrorNote } from "../ui/states.tsx";
import { counted } from "../ui/words.tsx";
import { ability } from "./ability.tsx";

type Props = { start: Partial<Grant>; callers: string[]; sources: Access[]; onClose: () => void };

const SPANS = { "1h": "For an hour", "1d": "For a day", "7d": "For 7 days", "30d": "For 30 days", "": "Until revoked" };
const HANDLES_SHOWN = 30;

export function GrantDialog({ start, callers, sources, onClose }: Props): ReactElement {
  const [caller, setCaller] = useState(start.caller ?? "");
  const [slug, setSlug] = useState(start.source ?? sources[0]?.source ?? "");
  const [mode, setMode] = useState<GrantMode>(start.mode ?? "read");
  const [single, setSingle] = useState(start.handle !== undefined);
  const [picked, setPicked] = useState(start.handle);
  const [span, setSpan] = useState<keyof typeof SPANS>("7d");
  const give = useAction("grant", "grants");
  const known = useId();
  const handle = single ? picked : undefined;
  const problem = sources.find(({ source }) => source === slug)?.[mode].problem;

  return (
    <FormDialog
      title="Give a grant"
      action={single && !handle ? undefined : "Give grant"}
      pending={give.isPending}
      onSubmit={() => {
        if (!single || handle)
          give.mutate({ caller, slug, mode, handle, for: span || undefined }, { onSuccess: onClose });
      }}
      onClose={onClose}
    >
      <label className="field">
        Caller
        <input
          className="input"
          required
          pattern="[a-z][a-z0-9\-]*"
          title="Lower-case letters, digits and dashes"
          placeholder="The name that the outside AI goes by"
          autoCapitalize="none"
          list={known}
          value={caller}
          onChange={({ target }) => setCaller(target.value.toLowerCase().trim())}
        />
        <datalist id={known}>
          {callers.map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      </label>
      <div className="grant-fields">
        <Select
          label="May"
          value={mode}
          options={{ read: "Read", stage: "Stage writes" }}
          onChange={(next) => {
            setMode(next);
            setPicked(undefined);
          }}
        />
        <Select
          label="Source"
          value={slug}
          options={Object.fromEntries(sources.map(({ source }) => [source, source]))}
          onChange={(next) => {
            setSlug(next);
            setPicked(undefined);
          }}
        />
        <Select
          label="How much"
          value={single ? "one" : "all"}
          options={{ all: "The whole source", one: "One handle" }}
          onChange={(next) => setSingle(next === "one")}
        />
        <Select label="How long" value={span} options={SPANS} onChange={setSpan} />
      </div>
      {single && <HandlePicker key={slug} slug={slug} mode={mode} picked={picked} onPick={setPicked} />}
      <p className="grant-preview" aria-live="polite">
        {single && !handle ? (
          "Choose the handle."
        ) : (
          <>
            {caller ? <b>{caller}</b> : "The caller"} will be able to {ability({ source: slug, mode, handle })}{" "}
            {SPANS[span].toLowerCase()}.{mode === "stage" && " Nothing is sent until you approve it."}
          </>
        )}
        {problem && <small className="trouble">{problem.message}</small>}
      </p>
      <ErrorNote error={give.error} />
    </FormDialog>
  );
}

type SelectProps<T extends string> = {
  label: string;
  value: T;
  options: Record<T, string>;
  onChange: (value: T) => void;
};

function Select<T extends string>({ label, value, options, onChange }: SelectProps<T>): ReactElement {
  return (
    <label className="field">
      {label}
      <select className="input" value={value} onChange={({ target }) => onChange(target.value as T)}>
        {Object.entries<string>(options).map(([each, text]) => (
          <option key={each} value={each}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

type PickerProps = { slug: string; mode: GrantMode; picked: string | undefined; onPick: (handle: string) => void };

function HandlePicker({ slug, mode, picked, onPick }: PickerProps): ReactElement {
  const [words, setWords] = useState(picked ?? "");
  const { data, error } = useVerb("operations", { slug });
  const wanted = words.toLowerCase().split(/\s+/);
  const found = (data?.operations ?? []).filter(
    ({ effect, handle, summary }) =>
      (effect === "read") === (mode === "read") &&
      wanted.every((word) => `${handle} ${summary}`.toLowerCase().includes(word)),
  );
  return (
    <div className="stack tight">
      <input
        className="input"
        type="search"
        aria-label="Find a handle"
        placeholder="Find a handle"
        value={words}
        onChange={({ target }) => setWords(target.value)}
      />
      <fieldset className="choices handle-choices" aria-label="Handles">
        {found.slice(0, HANDLES_SHOWN).map(({ handle, summary, effect }) => (
          <label key={handle} className="choice">
            <input type="radio" name="handle" checked={handle === picked} onChange={() => onPick(handle)} />
            <code>{handle}</code>
            <small className="clip" title={summary}>
              {effect === "destructive" && <span className="danger-word">Destructive. </span>}
              {summary}
            </small>
          </label>
        ))}
        {data && found.length === 0 && <p className="small">No {mode === "read" ? "read" : "write"} handle matches.</p>}
        {found.length > HANDLES_SHOWN && (
          <p className="small">Add a word to see the other {counted(found.length - HANDLES_SHOWN, "handle")}.</p>
        )}
      </fieldset>
      <ErrorNote error={error} />
    </div>
  );
}
