import "./sources.css";
import type { ReactElement } from "react";
import { Link } from "wouter";
import { pickFiles, startIntake } from "../intake/intake.ts";
import { useVerb } from "../queries.ts";
import { Icon } from "../ui/icon.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded, ProblemNote } from "../ui/states.tsx";
import { FirstSource, useFirstRun } from "./first-source.tsx";
import { ImportProgress } from "./import-progress.tsx";
import { TableRow } from "./table-row.tsx";

export default function SourcesPage(): ReactElement {
  const connected = useVerb("sources", {});
  const firstRun = useFirstRun();
  const actions = connected.data && !firstRun && (
    <>
      <button type="button" className="button quiet" onClick={() => startIntake({ by: "path" })}>
        Connect by path
      </button>
      <button type="button" className="button primary compact" onClick={pickFiles}>
        <Icon name="plus" /> Add files
      </button>
    </>
  );
  return (
    <Page title="Sources" width="narrow" actions={actions}>
      <Loaded query={connected}>
        {({ sources }) =>
          firstRun ? (
            <FirstSource />
          ) : (
            sources.map(({ slug, location, credit, tables, progress, problem, warnings }) => (
              <section key={slug} className="source" aria-label={slug}>
                <Link href={`/sources/${slug}`} className="row source-head">
                  <h2 className="clip">{slug}</h2>
                  <span className="small clip" title={location}>
                    {credit ? "Sample data" : location}
                  </span>
                  {warnings && <span className="flag">Parts skipped</span>}
                  <Icon name="right" />
                </Link>
                {tables.map((table) => (
                  <TableRow key={table.name} slug={slug} table={table} />
                ))}
                {problem && <ProblemNote problem={problem} />}
                {progress && <ImportProgress progress={progress} />}
              </section>
            ))
          )
        }
      </Loaded>
    </Page>
  );
}
