import { type ReactElement, useState } from "react";
import type { Effect, OperationSummary } from "../../src/contract/source.ts";
import { useQueryString } from "../address.ts";
import { useVerb } from "../queries.ts";
import { FilterField, matching } from "../ui/filter-field.tsx";
import { Loaded } from "../ui/states.tsx";
import { counted, extent } from "../ui/words.tsx";

const AT_A_TIME = 50;
const EFFECTS: Record<Effect, string> = { read: "Read", write: "Write", destructive: "Destructive" };

const textOf = ({ handle, summary, effect, method = "", path = "" }: OperationSummary): string =>
  `${handle} ${summary} ${effect} ${method} ${path}`;

export function Operations({ slug }: { slug: string }): ReactElement {
  const listed = useVerb("operations", { slug });
  const asked = useQueryString().get("q");
  const [{ words, most }, setView] = useState({ words: asked ?? "", most: AT_A_TIME });
  return (
    <section className="stack tight" aria-label="Operations">
      <FilterField label="Find an operation" words={words} onChange={(words) => setView({ words, most: AT_A_TIME })} />
      <Loaded query={listed}>
        {({ operations }) => {
          // The handles of its tables go last.
          const found = matching(operations, words, textOf).sort((a, b) => Number(!a.method) - Number(!b.method));
          const shown = found.slice(0, most);
          const rest = found.length - shown.length;
          return (
            <>
              <p className="small" role="status">
                {extent({ rows: shown, total: found.length, truncated: rest > 0 }, "operation")}
              </p>
              <ul className="entries">
                {shown.map(({ handle, summary, effect, method, path }) => (
                  <li key={handle} className="operation">
                    <span>{summary || handle}</span>
                    <span className="small" data-effect={effect}>
                      {EFFECTS[effect]}
                    </span>
                    <code className="muted">
                      {handle}
                      {path && <span>{`${method ?? ""} ${path}`}</span>}
                    </code>
                  </li>
                ))}
              </ul>
              {rest > 0 && (
                <button type="button" className="button" onClick={() => setView({ words, most: most + AT_A_TIME })}>
                  Show {counted(Math.min(rest, AT_A_TIME), "more operation")}
                </button>
              )}
            </>
          );
        }}
      </Loaded>
    </section>
  );
}
