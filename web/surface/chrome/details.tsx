import type { ReactElement } from "react";
import { Link } from "wouter";
import type { Formats } from "../../../src/lang/formats.ts";
import { useFormats } from "../reader.ts";
import type { Query } from "../runtime/frame.ts";
import { extent, SERVED_WORDS, STATE_WORDS, tableName } from "./notices.ts";
import { parametersOf, sqlOf, useOpening } from "./opening.ts";

/** Each query of a surface, exactly as it was sent. */
export function Details({ id, surface, queries }: { id: string; surface: string; queries: Query[] }): ReactElement {
  return (
    <ul id={id} className="sf-details" aria-label="Queries">
      {queries.map((query) => (
        <QueryDetails key={query.name} query={query} surface={surface} />
      ))}
    </ul>
  );
}

function outcome({ state, binding }: Query, formats: Formats): string {
  if (state.status === "loading") return binding ? "Reading…" : "Waiting for another query";
  if (state.status === "failed") return state.problem.message;
  const { rows, truncated, limited } = state.result;
  if (truncated) return extent(state.result, formats);
  return `${formats.number(rows.length)} ${rows.length === 1 ? "row" : "rows"}${limited ? ", the query's own limit" : ""}`;
}

function QueryDetails({ query, surface }: { query: Query; surface: string }): ReactElement {
  const formats = useFormats();
  const { name, binding, state } = query;
  const result = state.status === "ready" ? state.result : undefined;
  const opening = useOpening(binding, result, surface);

  return (
    <li>
      <div className="sf-query-head">
        <strong>{name}</strong>
        <span data-failed={state.status === "failed"}>{outcome(query, formats)}</span>
        {opening && <Link href={opening.href}>{opening.label}</Link>}
      </div>
      {binding && <pre>{sqlOf(binding) ?? binding.handle}</pre>}
      <dl>
        {(binding ? parametersOf(binding) : []).map(([key, value]) => (
          <div key={key}>
            <dt>{key}</dt>
            <dd>{value}</dd>
          </div>
        ))}
        {result?.served && (
          <div>
            <dt>served</dt>
            <dd>{SERVED_WORDS[result.served]}</dd>
          </div>
        )}
        {result?.sources.map((table) => (
          <div key={tableName(table)}>
            <dt>{tableName(table)}</dt>
            <dd>
              {STATE_WORDS[table.state]}, {table.complete ? "complete" : "incomplete"}, read {formats.date(table.asOf)}
            </dd>
          </div>
        ))}
        {result?.joins?.map(({ sentence }) => (
          <div key={sentence}>
            <dt>join</dt>
            <dd>{sentence}</dd>
          </div>
        ))}
      </dl>
    </li>
  );
}
