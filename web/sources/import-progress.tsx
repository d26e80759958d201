import type { ReactElement, ReactNode } from "react";
import type { Source } from "../../src/contract/source.ts";
import { counted } from "../ui/words.tsx";

type Props = { label: string; fact?: string /** Null when unknown. */; fraction: number | null };

export function Meter({ label, fact, fraction }: Props): ReactElement {
  return (
    <label className="field">
      <span className="meter-line">
        <span className="clip">{label}</span>
        <span className="row-facts">{fact ?? (fraction !== null && `${Math.floor(fraction * 100)}%`)}</span>
      </span>
      <progress className="progress" value={fraction ?? undefined} />
    </label>
  );
}

/** Draws nothing while no rows are arriving. */
export function ImportProgress({ source: { progress, remote } }: { source: Source }): ReactNode {
  if (!progress) return null;
  const label = `${remote ? "Syncing" : "Importing"} ${progress.table}`;
  return <Meter label={label} fact={counted(progress.rows, "row")} fraction={progress.fraction} />;
}
