import "./sources.css";
import type { ReactElement } from "react";
import { Link } from "wouter";
import type { Source } from "../../src/contract/source.ts";
import { pickFiles, startIntake } from "../intake/intake.ts";
import { useVerb } from "../queries.ts";
import { SourceProblem } from "../remote/source-problem.tsx";
import { Icon } from "../ui/icon.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { counted } from "../ui/words.tsx";
import { FirstSource, useFirstRun } from "./first-source.tsx";
import { ImportProgress } from "./import-progress.tsx";
import { byName } from "./readable-tables.ts";
import { TableRow } from "./table-row.tsx";

/** A database may have hundreds of tables, so only the largest are listed here. */
const REMOTE_TABLES_SHOWN = 8;

export default function SourcesPage(): ReactElement {
  const connected = useVerb("sources", {});
  const firstRun = useFirstRun();
  const actions = connected.data && !firstRun && (
    <>
      <button type="button" className="button quiet desk-only" onClick={() => startIntake({ by: "path" })}>
        Connect by path
      </button>
      <Link href="/connect" className="button quiet" aria-label="Connect an API or database">
        <Icon name="plug" />{" "}
        <span>
          Connect<span className="desk-only"> an API or database</span>
        </span>
      </Link>
      <button type="button" className="button primary compact" onClick={pickFiles}>
        <Icon name="plus" /> Add files
      </button>
    </>
  );
  return (
    <Page title="Sources" width="narrow" actions={actions}>
      <Loaded query={connected}>
        {({ sources }) =>
          firstRun ? <FirstSource /> : sources.map((source) => <Listed key={source.slug} source={source} />)
        }
      </Loaded>
    </Page>
  );
}

function Listed({ source }: { source: Source }): ReactElement {
  const { slug, location, credit, remote, tables, warnings } = source;
  const shown = remote
    ? [...tables]
        .sort((a, b) => b.rows - a.rows)
        .slice(0, REMOTE_TABLES_SHOWN)
        .sort(byName)
    : tables;
  return (
    <section className="source" aria-label={slug}>
      <Link href={`/sources/${slug}`} className="row source-head">
        <h2 className="clip">{slug}</h2>
        <span className="small clip" title={location}>
          {credit ? "Sample data" : location}
        </span>
        {warnings && <span className="flag">Parts skipped</span>}
        <Icon name="right" />
      </Link>
      {shown.map((table) => (
        <TableRow key={table.name} slug={slug} table={table} />
      ))}
      {shown.length < tables.length && (
        <Link href={`/sources/${slug}`} className="row small">
          <Icon name="plus" /> {counted(tables.length - shown.length, "more table")}
        </Link>
      )}
      {remote && tables.length === 0 && !source.problem && (
        <p className="small">No tables are synced. Its {counted(remote.operations, "operation")} can be read live.</p>
      )}
      <SourceProblem source={source} />
      <ImportProgress source={source} />
    </section>
  );
}
