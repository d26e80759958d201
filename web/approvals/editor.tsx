import { type ReactElement, useEffect, useRef, useState } from "react";
import type { Approval } from "../../src/contract/approval.ts";
import type { Args } from "../../src/contract/read.ts";
import { useAction } from "../queries.ts";
import { ErrorNote, Note } from "../ui/states.tsx";
import { type Field, fieldsOf, parseArgs, withFields } from "./edit-args.ts";

type Props = {
  approval: Approval /** With the approval that now stands for this write. */;
  onDone: (id: string) => void;
};
type Draft = { args: Args; fields: Field[] } | { json: string };

const asJson = (args: Args): Draft => ({ json: JSON.stringify(args, null, 2) });

/** Saving sends nothing: it stages a new payload in this one's place. */
export function Editor({ approval: { id, args, changes }, onDone }: Props): ReactElement {
  const edit = useAction("approvals.edit", "approvals");
  const names = changes.map(({ field }) => field);
  function asFields(given: Args): Draft {
    const fields = fieldsOf(given, names);
    return fields.length > 0 ? { args: given, fields } : asJson(given);
  }
  const [draft, setDraft] = useState(() => asFields(args));
  const [mistake, setMistake] = useState<string>();
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => form.current?.querySelector("textarea")?.focus(), []);

  function withArgs(use: (edited: Args) => void): void {
    setMistake(undefined);
    try {
      use("json" in draft ? parseArgs(draft.json) : withFields(draft.args, draft.fields));
    } catch (error) {
      setMistake((error as Error).message);
    }
  }
  async function save(edited: Args): Promise<void> {
    const saved = await edit.mutateAsync({ id, args: edited }).catch(() => undefined);
    if (saved) onDone(saved.approval.id);
  }

  return (
    <form
      ref={form}
      className="stack write-editor"
      onSubmit={(event) => {
        event.preventDefault();
        if (!edit.isPending) withArgs(save);
      }}
    >
      {"json" in draft ? (
        <label className="field">
          Arguments
          <textarea
            className="input"
            data-json
            spellCheck={false}
            value={draft.json}
            onChange={({ target }) => setDraft({ json: target.value })}
          />
        </label>
      ) : (
        draft.fields.map((field, at) => (
          <label key={JSON.stringify(field.path)} className="field">
            <span>
              {field.name} {!field.isText && <small>as JSON</small>}
            </span>
            <textarea
              className="input"
              data-json={!field.isText || undefined}
              dir="auto"
              value={field.text}
              onChange={({ target }) =>
                setDraft({ ...draft, fields: draft.fields.with(at, { ...field, text: target.value }) })
              }
            />
          </label>
        ))
      )}
      {mistake ? <Note tone="bad" title={mistake} /> : <ErrorNote error={edit.error} />}
      <div className="cluster write-actions">
        {names.length > 0 && (
          <button
            type="button"
            className="button quiet"
            onClick={() => withArgs((edited) => setDraft("json" in draft ? asFields(edited) : asJson(edited)))}
          >
            {"json" in draft ? "Edit as fields" : "Edit as JSON"}
          </button>
        )}
        <span className="write-gap" />
        <button type="button" className="button" onClick={() => onDone(id)}>
          Cancel
        </button>
        <button type="submit" className="button primary" aria-busy={edit.isPending}>
          Save and review
        </button>
      </div>
    </form>
  );
}
