import type { ReactElement } from "react";
import type { Progress } from "../../src/contract/source.ts";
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

export function ImportProgress({ progress }: { progress: Progress }): ReactElement {
  return (
    <Meter label={`Importing ${progress.table}`} fact={counted(progress.rows, "row")} fraction={progress.fraction} />
  );
}
