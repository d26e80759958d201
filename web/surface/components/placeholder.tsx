import type { ReactElement, ReactNode } from "react";
import { MISSING, plainText } from "../../../src/lang/formats.ts";
import { isWithheld, LOADING, type Withheld } from "../../../src/lang/withheld.ts";
import { extent } from "../chrome/notices.ts";
import { useFormats } from "../reader.ts";
import { useHost } from "../runtime/host.ts";
import "./placeholder.css";

/** A value in a line of text. */
export function Value({ of }: { of: unknown }): ReactNode {
  if (of === LOADING) return <span className="sf-loading" role="img" aria-label="Loading" />;
  if (isWithheld(of)) return <span className="sf-withheld">{of.description}</span>;
  return of === null || of === undefined ? MISSING : plainText(of);
}

/** Holds the place of a whole table, chart or section. */
export function Placeholder({ reason, height }: { reason: Withheld; height?: number }): ReactElement {
  if (reason === LOADING)
    return <div className="sf-block-loading" style={{ height }} role="img" aria-label="Loading" />;
  return (
    <div className="sf-blank" style={{ height }}>
      <Value of={reason} />
    </div>
  );
}

/** Says beside a component when its own data is old, or, for one that draws `rows`, cut short. */
export function Caveat({ reads = "", rows = false }: { reads?: string; rows?: boolean }): ReactNode {
  const formats = useFormats();
  const names = reads.split(" ");
  const caveats = useHost().queries.flatMap(({ name, state }) => {
    if (state.status !== "ready" || !names.includes(name)) return [];
    const { result } = state;
    return [
      rows && result.truncated && `Only ${extent(result, formats)}`,
      ["stale", "error", "auth_expired"].includes(result.state) && "Out of date",
      !result.complete && "Incomplete data",
    ].filter(Boolean);
  });
  return caveats.length > 0 && <p className="sf-caveat">{[...new Set(caveats)].join(" · ")}</p>;
}
