import "../sources/sources.css";
import "./table.css";
import type { ReactElement } from "react";
import { Link, Redirect } from "wouter";
import type { Table } from "../../src/contract/source.ts";
import { address, tablePath, useQueryString } from "../address.ts";
import { SaveApp } from "../apps/save-app.tsx";
import { useVerb } from "../queries.ts";
import { NotFound } from "../shell/not-found.tsx";
import { Freshness } from "../sources/freshness.tsx";
import { ImportProgress } from "../sources/import-progress.tsx";
import { SyncButton } from "../sources/sync-button.tsx";
import { TableNotes } from "../sources/table-notes.tsx";
import { selectAll } from "../sql/names.ts";
import { SurfaceView } from "../surface/surface-view.tsx";
import { Icon } from "../ui/icon.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Columns } from "./columns.tsx";
import { Rows } from "./rows.tsx";

const TABS = { rows: "Rows", overview: "Overview", columns: "Columns" };

export default function TablePage({ slug, name }: { slug: string; name: string }): ReactElement {
  const connected = useVerb("sources", {});
  const model = useVerb("settings.show", {}).data?.model;
  const asked = useQueryString().get("tab");
  const tab = Object.keys(TABS).find((key) => key === asked) ?? "rows";
  const source = connected.data?.sources.find((each) => each.slug === slug);
  const table = source?.tables.find((each) => each.name === name);
  if (source?.problem) return <Redirect to={`/sources/${slug}`} replace />;
  if (connected.data && !table && !connected.isFetching) return <NotFound what="table" />;

  const trail = [
    { href: "/sources", label: "Sources" },
    { href: `/sources/${slug}`, label: slug },
  ];
  const actions = (
    <>
      <SyncButton slug={slug} only={name} />
      <Link href={address("/sql", { q: selectAll(slug, name) })} className="button quiet desk-only">
        <Icon name="sql" /> SQL
      </Link>
      <Link
        href={address("/explore", { outline: { source: slug, table: name } })}
        className={model ? "button quiet" : "button primary compact"}
      >
        Explore
      </Link>
      {model && (
        <Link href="/" className="button primary compact">
          Ask
        </Link>
      )}
    </>
  );
  return (
    <Page title={name} trail={trail} width="full" actions={actions}>
      <Loaded query={connected}>
        {() =>
          table && (
            <>
              <div className="tabs table-tabs">
                {Object.entries(TABS).map(([key, label]) => (
                  <Link
                    key={key}
                    href={address(tablePath(slug, name), { tab: key === "rows" ? undefined : key })}
                    aria-current={key === tab ? "page" : undefined}
                  >
                    {label}
                  </Link>
                ))}
                <span className="row-facts">
                  <Freshness table={table} />
                </span>
              </div>
              {source?.progress?.table === name && <ImportProgress progress={source.progress} />}
              <TableNotes slug={slug} table={table} />
              {tab === "rows" && table.asOf && <Rows slug={slug} table={table} />}
              {tab === "overview" && table.asOf && <Overview slug={slug} table={table} />}
              {tab === "columns" && <Columns slug={slug} table={table} />}
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

function Overview({ slug, table }: { slug: string; table: Table }): ReactElement {
  const explored = useVerb("explore", { outline: { source: slug, table: table.name } }, { version: table.version });
  return (
    <div className="overview">
      <Loaded query={explored}>
        {({ surface }) => <SurfaceView surface={surface} actions={<SaveApp surface={surface} />} />}
      </Loaded>
    </div>
  );
}
