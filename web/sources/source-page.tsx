import "./sources.css";
import type { ReactElement } from "react";
import type { Source } from "../../src/contract/source.ts";
import { call } from "../api.ts";
import { AppRow } from "../apps/app-row.tsx";
import { pickFiles, takesFiles } from "../intake/intake.ts";
import { useVerb } from "../queries.ts";
import { RemoteSource } from "../remote/remote-source.tsx";
import { NotFound } from "../shell/not-found.tsx";
import { Icon } from "../ui/icon.tsx";
import { Page } from "../ui/page.tsx";
import { RemoveButton } from "../ui/remove-button.tsx";
import { Loaded, ProblemNote } from "../ui/states.tsx";
import { counted } from "../ui/words.tsx";
import { State } from "./freshness.tsx";
import { ImportProgress } from "./import-progress.tsx";
import { Skipped } from "./skipped.tsx";
import { SyncButton } from "./sync-button.tsx";
import { TableList } from "./table-list.tsx";
import { Terms } from "./terms.tsx";

export default function SourcePage({ slug }: { slug: string }): ReactElement {
  const connected = useVerb("sources", {});
  const readers = useVerb("apps.list", {}).data?.apps.filter((app) => app.sources.includes(slug)) ?? [];
  const source = connected.data?.sources.find((each) => each.slug === slug);
  if (connected.data && !source && !connected.isFetching) return <NotFound what="source" />;

  const orphaned = readers.length > 0 ? ` ${counted(readers.length, "saved app")} will have no data to show.` : "";
  const removed = source?.remote
    ? "Its mirror, profile and credential are deleted from this machine. Nothing changes at the source."
    : "Its imported copy is deleted. Your own files are untouched.";
  const actions = source && (
    <>
      {takesFiles(source) && (
        <button type="button" className="button quiet" aria-label="Add files" onClick={pickFiles}>
          <Icon name="plus" /> <span className="desk-only">Add files</span>
        </button>
      )}
      {(!source.remote || source.tables.some(({ inPlace }) => !inPlace)) && <SyncButton slug={slug} />}
      <RemoveButton
        label="Remove source"
        name={slug}
        consequence={removed + orphaned}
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
              {source.remote ? (
                <RemoteSource source={source} remote={source.remote} />
              ) : (
                <LocalSource source={source} />
              )}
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

function LocalSource({ source }: { source: Source }): ReactElement {
  return (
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
      <ImportProgress source={source} />
      {source.problem ? (
        <ProblemNote problem={source.problem} />
      ) : (
        <section>
          <h2 className="section-title">{counted(source.tables.length, "table")}</h2>
          <TableList source={source} />
        </section>
      )}
      <Skipped title="Not imported" source={source} />
      {source.tables.length > 0 && <Terms slug={source.slug} />}
    </>
  );
}
