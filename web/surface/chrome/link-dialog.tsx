import { type ReactElement, useEffect, useId, useRef } from "react";
import { linkAddress } from "../../../src/lang/render-template.ts";

/** A link can carry data out in its address, so the person sees all of it first. */
export function LinkDialog({ address, onClose }: { address: string; onClose: () => void }): ReactElement {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const href = linkAddress(address);
  const close = (): void => dialog.current?.close();
  useEffect(() => dialog.current?.showModal(), []);

  return (
    <dialog ref={dialog} className="sf-dialog" aria-labelledby={titleId} onClose={onClose}>
      <h2 id={titleId}>{href ? "Open this link?" : "This link cannot be opened"}</h2>
      <p>{href ? destination(href) : "A screen may link only to http, https and mailto addresses."}</p>
      <pre>{href ?? address}</pre>
      <div className="sf-buttons">
        <button type="button" className="sf-button" data-variant="secondary" onClick={close}>
          {href ? "Cancel" : "Close"}
        </button>
        {href && (
          <a
            className="sf-button"
            data-variant="primary"
            href={href}
            target="_blank"
            rel="noopener noreferrer"
            onClick={close}
          >
            Open link
          </a>
        )}
      </div>
    </dialog>
  );
}

function destination(href: string): string {
  const { host } = new URL(href);
  return host
    ? `It leaves Snappy OS for ${host}, which will see the whole address.`
    : "It starts an email in your mail app.";
}
