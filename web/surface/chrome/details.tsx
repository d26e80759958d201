import type { ReactElement } from "react";
import { Link } from "wouter";
import type { DataState } from "../../../src/contract/source.ts";
import type { Formats } from "../../../src/lang/formats.ts";
import { useFormats } from "../reader.ts";
import type { Query } from "../runtime/frame.ts";
import { extent, tableName } from "./notices.ts";

const STATE_WORDS: Record<DataState, string> = {
  auth_expired: "signed out",
  error: "failing",
  stale: "out of date",
  cached: "local copy",
  live: "live",
  empty: "empty",
};

/** Each query of a surface, exactly as it was sent. */
export function Details({ id, queries }: { id: string; queries: Query[] }): ReactElement {
  return (
    <ul id={id} className="sf-details" aria-label="Queries">
      {queries.map((query) => (
        <QueryDetails key={query.name} query={query} />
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

function QueryDetails({ query }: { query: Query }): ReactElement {
  const formats = useFormats();
  const { name, binding, state } = query;
  const sql = binding?.handle === "sql" ? String(binding.args.sql) : undefined;
  const params = (sql === undefined ? binding?.args : binding?.args.params) ?? {};

  return (
    <li>
      <div className="sf-query-head">
        <strong>{name}</strong>
        <span data-failed={state.status === "failed"}>{outcome(query, formats)}</span>
        {sql !== undefined && (
          <Link href={`/sql?q=${encodeURIComponent(sql)}&params=${encodeURIComponent(JSON.stringify(params))}`}>
            Open in the SQL editor
          </Link>
        )}
      </div>
      {binding && <pre>{sql ?? binding.handle}</pre>}
      <dl>
        {Object.entries(params).map(([key, value]) => (
          <div key={key}>
            <dt>{sql === undefined ? key : `:${key}`}</dt>
            <dd>{JSON.stringify(value)}</dd>
          </div>
        ))}
        {state.status === "ready" &&
          state.result.sources.map((table) => (
            <div key={tableName(table)}>
              <dt>{tableName(table)}</dt>
              <dd>
                {STATE_WORDS[table.state]}, {table.complete ? "complete" : "incomplete"}, read{" "}
                {formats.date(table.asOf)}
              </dd>
            </div>
          ))}
      </dl>
    </li>
  );
}
