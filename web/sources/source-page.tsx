import "./sources.css";
import { Fragment, type ReactElement } from "react";
import { call } from "../api.ts";
import { AppRow } from "../apps/app-row.tsx";
import { pickFiles } from "../intake/intake.ts";
import { useVerb } from "../queries.ts";
import { NotFound } from "../shell/not-found.tsx";
import { Icon } from "../ui/icon.tsx";
import { Page } from "../ui/page.tsx";
import { RemoveButton } from "../ui/remove-button.tsx";
import { Loaded, ProblemNote } from "../ui/states.tsx";
import { counted } from "../ui/words.tsx";
import { State } from "./freshness.tsx";
import { ImportProgress } from "./import-progress.tsx";
import { SyncButton } from "./sync-button.tsx";
import { TableNotes } from "./table-notes.tsx";
import { TableRow } from "./table-row.tsx";
import { Terms } from "./terms.tsx";

export default function SourcePage({ slug }: { slug: string }): ReactElement {
  const connected = useVerb("sources", {});
  const readers = useVerb("apps.list", {}).data?.apps.filter((app) => app.sources.includes(slug)) ?? [];
  const source = connected.data?.sources.find((each) => each.slug === slug);
  if (connected.data && !source && !connected.isFetching) return <NotFound what="source" />;

  const orphaned = readers.length > 0 ? ` ${counted(readers.length, "saved app")} will have no data to show.` : "";
  const actions = source && (
    <>
      {source.kind !== "sqlite" && (
        <button type="button" className="button quiet" aria-label="Add files" onClick={pickFiles}>
          <Icon name="plus" /> <span className="desk-only">Add files</span>
        </button>
      )}
      <SyncButton slug={slug} />
      <RemoveButton
        label="Remove source"
        name={slug}
        consequence={`Its imported copy is deleted. Your own files are untouched.${orphaned}`}
        remove={() => call("disconnect", { slug })}
        topic="sources"
        after="/sources"
      />
    </>
  );
  return (
    <Page title={slug} trail={[{ href: "/sources", label: "Sources" }]} width="narrow" actions={actions}>
      <Loaded query={connected}>
        {() =>
          source && (
            <>
              <dl className="facts">
                <dt>State</dt>
                <dd>
                  <State state={source.state} />
                </dd>
                <dt>From</dt>
                <dd>{source.credit ?? source.location}</dd>
                <dt>Access</dt>
                <dd>{source.writable ? "Read, and write with your approval" : "Read only"}</dd>
              </dl>
              {source.progress && <ImportProgress progress={source.progress} />}
              {source.problem && <ProblemNote problem={source.problem} />}
              <section className="table-list" hidden={!!source.problem}>
                <h2 className="section-title">{counted(source.tables.length, "table")}</h2>
                {source.tables.map((table) => (
                  <Fragment key={table.name}>
                    <TableRow slug={slug} table={table} />
                    <TableNotes slug={slug} table={table} />
                  </Fragment>
                ))}
              </section>
              {source.warnings && (
                <section>
                  <h2 className="section-title flag">Not imported</h2>
                  {source.warnings.map(({ message }) => (
                    <p key={message} className="small">
                      {message}
                    </p>
                  ))}
                </section>
              )}
              {source.tables.length > 0 && <Terms slug={slug} />}
              {readers.length > 0 && (
                <section>
                  <h2 className="section-title">Apps that read it</h2>
                  {readers.map((app) => (
                    <AppRow key={app.slug} app={app} />
                  ))}
                </section>
              )}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
