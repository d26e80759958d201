import type { ReactElement } from "react";

const MODIFIER = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

/** Shows a shortcut such as "mod K" or "G S". */
export function Keys({ keys }: { keys: string }): ReactElement {
  return (
    <span className="keys" aria-hidden="true">
      {keys.split(" ").map((key) => (
        <kbd key={key}>{key === "mod" ? MODIFIER : key}</kbd>
      ))}
    </span>
  );
}
