import type { ReactElement } from "react";
import { call } from "../api.ts";
import { useVerb } from "../queries.ts";
import { isMirrored } from "../sources/readable-tables.ts";
import { Modal } from "../ui/dialog.tsx";
import { Loaded } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import { SignInForm } from "./sign-in-form.tsx";

export default function ReconnectDialog({ slug, onClose }: { slug: string; onClose: () => void }): ReactElement {
  const setup = useVerb("profile.show", { slug });
  const source = useVerb("sources", {}).data?.sources.find((each) => each.slug === slug);
  function onDone(): void {
    onClose();
    toast(`${slug} is signed in.`);
    // Its rows catch up on what they missed. A table that fails says so itself.
    if (source?.tables.some(isMirrored)) call("sync", { slug }).catch(() => undefined);
  }
  return (
    <Modal label={`Reconnect ${slug}`} busy onClose={onClose}>
      <div className="stack dialog-body">
        <h2>Reconnect {slug}</h2>
        <Loaded query={setup}>
          {(shown) => (
            <SignInForm setup={shown} again onDone={onDone}>
              <button type="button" className="button" onClick={onClose}>
                Cancel
              </button>
            </SignInForm>
          )}
        </Loaded>
      </div>
    </Modal>
  );
}
