import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Profile } from "../../src/contract/profile.ts";
import type { Source } from "../../src/contract/source.ts";
import { address } from "../address.ts";
import { useAction, useVerb } from "../queries.ts";
import { isMirrored } from "../sources/readable-tables.ts";
import { Icon } from "../ui/icon.tsx";
import { ErrorNote, Note } from "../ui/states.tsx";

/** What the model thinks this source is good for, and the questions that are kept as handles. */
export function Insight({ source, profile }: { source: Source; profile: Profile }): ReactNode {
  const { slug } = source;
  const { insight } = profile;
  const questions = Object.entries(profile.questions ?? {});
  const mayPropose = !!useVerb("settings.show", {}).data?.model && source.tables.some(isMirrored);
  const propose = useAction("propose", "sources");
  if (!mayPropose && !insight && questions.length === 0) return null;

  return (
    <section className="stack tight" aria-label="Insight and questions">
      <header className="cluster spread">
        <h2 className="section-title">Insight and questions</h2>
        {mayPropose && (
          <button
            type="button"
            className="button quiet compact"
            aria-busy={propose.isPending}
            onClick={() => propose.isPending || propose.mutate({ slug })}
          >
            {insight ? "Propose again" : "Propose"}
          </button>
        )}
      </header>
      {insight ? (
        <div>
          <p>{insight}</p>
          <p className="small">Written by the model</p>
        </div>
      ) : (
        mayPropose && (
          <p className="small">
            The model can say what this data is good for, and propose questions across its tables. Only those that run
            against the mirror are kept.
          </p>
        )
      )}
      <div>
        {questions.map(([name, { summary, sql, params }]) => (
          <Link key={name} href={address("/sql", { q: sql, params })} className="row question">
            <Icon name="sql" />
            <span>{summary}</span>
            <code className="row-facts desk-only">{`${slug}_${name}`}</code>
          </Link>
        ))}
      </div>
      {propose.data?.dropped.map(({ name, reason }) => (
        <Note key={name} tone="warn" title={`${name} was not kept.`} detail={reason} />
      ))}
      <ErrorNote error={propose.error} />
    </section>
  );
}
