import type { ReactNode } from "react";
import { useVerb } from "../queries.ts";
import { Icon } from "../ui/icon.tsx";

export function Suggestions({ most, onPick }: { most?: number; onPick: (words: string) => void }): ReactNode {
  const suggestions = useVerb("suggestions", {}).data?.suggestions.slice(0, most) ?? [];
  if (suggestions.length === 0) return null;
  return (
    <section aria-label="Suggestions">
      <h2 className="section-title">Try asking</h2>
      {suggestions.map((words) => (
        <button key={words} type="button" className="row" onClick={() => onPick(words)}>
          <Icon name="explore" />
          <span className="clip">{words}</span>
        </button>
      ))}
    </section>
  );
}
