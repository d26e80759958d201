import type { ReactElement, ReactNode } from "react";
import { useVerb } from "../queries.ts";
import { ImportProgress, Meter } from "../sources/import-progress.tsx";
import { Note, ProblemNote } from "../ui/states.tsx";
import type { Importing } from "./use-import.ts";

const ENCODINGS = {
  "windows-1252": "Western European (Windows-1252)",
  "windows-1250": "Central European (Windows-1250)",
  "windows-1251": "Cyrillic (Windows-1251)",
  "windows-1253": "Greek (Windows-1253)",
  "windows-1254": "Turkish (Windows-1254)",
  "windows-1255": "Hebrew (Windows-1255)",
  "windows-1256": "Arabic (Windows-1256)",
  macintosh: "Mac Roman",
  shift_jis: "Japanese (Shift JIS)",
  gb18030: "Simplified Chinese (GB 18030)",
  big5: "Traditional Chinese (Big5)",
  "euc-kr": "Korean (EUC-KR)",
  "utf-16le": "UTF-16, little-endian",
  "utf-16be": "UTF-16, big-endian",
};

export const isBusy = ({ state }: Importing): boolean => state === "uploading" || state === "importing";

/** The encoding to try next: the person's choice, or else the one that the refusal names. */
export function encodingFor(importing: Importing, chosen: string | undefined): string | undefined {
  if (chosen || importing.state !== "failed" || importing.problem.code !== "bad_encoding") return chosen;
  return Object.keys(ENCODINGS).find((name) => importing.problem.hint.includes(name)) ?? "windows-1252";
}

type Props = { importing: Importing; encoding: string | undefined; onEncoding: (encoding: string) => void };

export function ImportStatus({ importing, encoding, onEncoding }: Props): ReactNode {
  switch (importing.state) {
    case "idle":
      return null;
    case "uploading":
      return <Meter label={`Copying ${importing.file}`} fraction={importing.fraction} />;
    case "importing":
      return <ServerProgress />;
    case "failed":
      if (importing.problem.code !== "bad_encoding") return <ProblemNote problem={importing.problem} />;
      return (
        <>
          <Note tone="warn" title={importing.problem.message} detail="Choose the encoding that it was saved in." />
          <label className="field">
            Encoding
            <select className="input" value={encoding} onChange={(event) => onEncoding(event.target.value)}>
              {Object.entries(ENCODINGS).map(([value, label]) => (
                <option key={value} value={value}>
                  {label}
                </option>
              ))}
            </select>
          </label>
        </>
      );
  }
}

function ServerProgress(): ReactElement {
  const source = useVerb("sources", {}).data?.sources.find((each) => each.progress && !each.remote);
  return source ? <ImportProgress source={source} /> : <Meter label="Importing" fraction={null} />;
}
