import { type ReactElement, useState } from "react";
import { Limits } from "../../src/contract/settings.ts";
import { useAction } from "../queries.ts";
import { ErrorNote } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";

type Name = keyof Limits;

const DEFAULTS = Limits.parse({});
const KB = 1024;

/** Sizes are edited in the unit that their default is spoken in. */
function unitOf(name: Name): { label: string; size: number } {
  if (!name.endsWith("Bytes")) return { label: "", size: 1 };
  return DEFAULTS[name] < KB * KB ? { label: "KB", size: KB } : { label: "MB", size: KB * KB };
}

export function LimitsForm({ limits }: { limits: Limits }): ReactElement {
  const [typed, setTyped] = useState<Partial<Record<Name, string>>>({});
  const save = useAction("settings.set", "settings");
  const names = Limits.keyof().options;

  function submit(changes: Partial<Limits>): void {
    save.mutate(
      { limits: changes },
      {
        onSuccess() {
          setTyped({});
          toast("Limits saved.");
        },
      },
    );
  }
  const changed = names.filter((name) => name in typed);
  return (
    <form
      className="stack"
      aria-label="Limits"
      onSubmit={(event) => {
        event.preventDefault();
        submit(Object.fromEntries(changed.map((name) => [name, Math.round(Number(typed[name]) * unitOf(name).size)])));
      }}
    >
      <div>
        {names.map((name) => {
          const { label, size } = unitOf(name);
          return (
            <label key={name} className="limit">
              <span>{Limits.shape[name].description?.replace(/bytes/i, label)}</span>
              <input
                className="input"
                type="number"
                required
                min={1 / size}
                step={size === 1 ? 1 : "any"}
                value={typed[name] ?? limits[name] / size}
                onChange={({ target }) => setTyped({ ...typed, [name]: target.value })}
              />
            </label>
          );
        })}
      </div>
      <div className="cluster">
        <button type="submit" className="button primary" disabled={changed.length === 0} aria-busy={save.isPending}>
          Save limits
        </button>
        {names.some((name) => limits[name] !== DEFAULTS[name]) && (
          <button type="button" className="button quiet" onClick={() => submit(DEFAULTS)}>
            Restore defaults
          </button>
        )}
      </div>
      <ErrorNote error={save.error} />
    </form>
  );
}
