import { type ReactElement, useState } from "react";
import { useVerb } from "../queries.ts";

/**
 * Whether to connect a database as writable, and the checkbox that says so. Connecting sets this anew each time, so
 * under the name of a connected database it starts as that one has it.
 */
export function useWritable(name: string, looksLikeDatabase: boolean): [true | undefined, ReactElement | null] {
  const [ticked, setTicked] = useState<boolean>();
  const earlier = useVerb("sources", {}).data?.sources.find(
    ({ slug, kind }) => slug === name && (kind === "sqlite" || kind === "postgres"),
  );
  if (!looksLikeDatabase && !earlier) return [undefined, null];
  const writable = ticked ?? earlier?.writable ?? false;
  return [
    writable || undefined,
    <label key="writable" className="choice">
      <input type="checkbox" checked={writable} onChange={({ target }) => setTicked(target.checked)} />
      Allow approved writes
      <small>Screens and the agent may propose changes to rows. Each waits for you to approve it.</small>
    </label>,
  ];
}
