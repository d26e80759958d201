import { type ReactElement, type ReactNode, useEffect, useState } from "react";

const ARMING_MS = 500;

type Props = {
  /** Stands for what is being decided. When it changes, the button waits again. */
  on?: string;
  className?: string;
  label?: string;
  busy?: boolean;
  disabled?: boolean;
  onDecide: () => void;
  children: ReactNode;
};

/**
 * A button that takes only a gesture that was meant for it: not one made as it appeared, the second half of a double
 * click, or a key that is still held down.
 */
export function Decide({ on = "", className = "", label, busy, disabled, onDecide, children }: Props): ReactElement {
  const [armedOn, arm] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => arm(on), ARMING_MS);
    return () => clearTimeout(timer);
  }, [on]);
  const ready = armedOn === on && !disabled && !busy;

  return (
    <button
      type="button"
      className={`button decide ${className}`}
      aria-label={label}
      aria-disabled={!ready}
      aria-busy={busy}
      onKeyDown={(event) => event.repeat && event.key !== "Tab" && event.preventDefault()}
      onClick={({ detail }) => ready && detail < 2 && onDecide()}
    >
      {children}
    </button>
  );
}
