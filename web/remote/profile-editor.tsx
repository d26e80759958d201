import { type ReactElement, useEffect, useState } from "react";
import type { Setup } from "../../src/contract/remote.ts";
import { refresh, useAction } from "../queries.ts";
import { ErrorNote, Note } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";

/** The profile's own text. A text that cannot be used is refused, and stays here to be mended. */
export function ProfileEditor({ setup: { slug, path, text } }: { setup: Setup }): ReactElement {
  const [draft, setDraft] = useState<{ text: string; from: string }>();
  const save = useAction("profile.set", "sources");
  const edited = draft !== undefined && draft.text !== text;
  // An edit in another program is in no change log, and must not be overwritten unseen.
  useEffect(() => {
    const reread = (): void => void refresh("sources");
    reread();
    addEventListener("focus", reread);
    return () => removeEventListener("focus", reread);
  }, []);

  function submit(): void {
    if (!edited || save.isPending) return;
    const onSuccess = (): void => {
      setDraft((now) => (now === draft ? undefined : now));
      toast("The profile is saved.");
    };
    save.mutate({ slug, text: draft.text }, { onSuccess });
  }
  function discard(): void {
    setDraft(undefined);
    save.reset();
  }

  return (
    <div className="stack tight">
      <label className="field">
        <small>
          This is the file <code>{path}</code>
        </small>
        <textarea
          className="input profile-text"
          aria-label="Profile"
          spellCheck={false}
          autoCapitalize="off"
          wrap="off"
          value={draft?.text ?? text}
          onChange={({ target }) => setDraft({ text: target.value, from: draft?.from ?? text })}
          onKeyDown={({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && submit()}
        />
      </label>
      {edited && draft.from !== text && !save.isPending && (
        <Note tone="warn" title="The file has changed since you began." detail="Saving replaces those changes." />
      )}
      <ErrorNote error={save.error} />
      <div className="cluster">
        <button type="button" className="button primary" disabled={!edited} aria-busy={save.isPending} onClick={submit}>
          Save
        </button>
        <button type="button" className="button quiet" disabled={!edited} onClick={discard}>
          Discard changes
        </button>
      </div>
    </div>
  );
}
