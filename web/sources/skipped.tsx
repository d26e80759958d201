import type { ReactNode } from "react";
import type { Source } from "../../src/contract/source.ts";
import { pageWording } from "../ui/page-wording.ts";

/** What a source holds that was left out. */
export function Skipped({ title, source: { warnings } }: { title: string; source: Source }): ReactNode {
  if (!warnings?.length) return null;
  return (
    <section>
      <h2 className="section-title flag">{title}</h2>
      {warnings.map(({ message }) => (
        <p key={message} className="small">
          {pageWording(message)}
        </p>
      ))}
    </section>
  );
}
