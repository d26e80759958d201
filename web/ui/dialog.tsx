import { type ReactElement, type ReactNode, useLayoutEffect, useRef } from "react";

type Props = {
  label: string;
  className?: string /** A stray click outside must not end work in progress. */;
  busy?: boolean;
  onClose: () => void;
  children: ReactNode;
};

/** Open for as long as it is mounted. Focus starts on the element marked `data-autofocus`, and returns afterwards. */
export function Modal({ label, className = "dialog", busy, onClose, children }: Props): ReactElement {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("[data-autofocus]")?.focus();
    return () => dialog?.close();
  }, []);

  return (
    <dialog
      ref={ref}
      className={className}
      aria-label={label}
      onCancel={(event) => event.target === ref.current && onClose()}
      onMouseDown={(event) => !busy && event.target === ref.current && onClose()}
    >
      {children}
    </dialog>
  );
}

type FormProps = {
  title: string;
  /** The label of the button that submits. With none, the dialog can only be closed. */
  action?: string;
  danger?: boolean;
  pending?: boolean;
  closeLabel?: string;
  onSubmit?: () => void;
  onClose: () => void;
  children: ReactNode;
};

export function FormDialog(props: FormProps): ReactElement {
  const { title, action, danger, pending, closeLabel = "Cancel", onSubmit, onClose, children } = props;
  return (
    <Modal label={title} busy={pending} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (!pending) onSubmit?.();
        }}
      >
        <h2>{title}</h2>
        {children}
        <div className="cluster dialog-actions">
          <button type="button" className="button" onClick={onClose}>
            {closeLabel}
          </button>
          {action && (
            <button type="submit" className={`button ${danger ? "danger" : "primary"}`} aria-busy={pending}>
              {action}
            </button>
          )}
        </div>
      </form>
    </Modal>
  );
}
