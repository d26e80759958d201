import "./home.css";
import type { ReactElement } from "react";
import { Link } from "wouter";
import type { Source } from "../../src/contract/source.ts";
import { AppRow } from "../apps/app-row.tsx";
import { useVerb } from "../queries.ts";
import { FirstSource, useFirstRun } from "../sources/first-source.tsx";
import { ImportProgress } from "../sources/import-progress.tsx";
import { Icon } from "../ui/icon.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { Ago, counted } from "../ui/words.tsx";
import { AskBox } from "./ask-box.tsx";
import { Suggestions } from "./suggestions.tsx";
import { orToast, useAsk } from "./use-ask.ts";

const RECENT = 5;
const SUGGESTED = 4;

export default function HomePage(): ReactElement {
  const connected = useVerb("sources", {});
  const firstRun = useFirstRun();
  return (
    <Page title="Ask" width="narrow">
      <Loaded query={connected}>
        {({ sources }) => (
          <div className="home">
            {firstRun ? <FirstSource /> : <Asking sources={sources} />}
            <Recent />
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Asking({ sources }: { sources: Source[] }): ReactElement {
  const ask = useAsk();
  const model = useVerb("settings.show", {}).data?.model;
  const tables = sources.flatMap((source) => source.tables.filter(({ asOf, inPlace }) => asOf || inPlace));
  const caption =
    model === null ? (
      <>
        No model is set, so Explore matches your words to tables and columns.{" "}
        <Link href="/settings" className="link">
          Set a model
        </Link>
      </>
    ) : (
      [model?.model, `${counted(tables.length, "table")} in ${counted(sources.length, "source")}`]
        .filter(Boolean)
        .join(" · ")
    );
  const credits = new Set(sources.flatMap((source) => source.credit ?? []));
  return (
    <>
      <AskBox placeholder="Ask about your data" ask={ask} caption={caption} autoFocus />
      {sources.map((source) => (
        <ImportProgress key={source.slug} source={source} />
      ))}
      <Suggestions most={SUGGESTED} onPick={orToast(ask)} />
      {credits.size > 0 && <p className="credit">Samples: {[...credits].join(" ")}</p>}
    </>
  );
}

function Recent(): ReactElement {
  const apps = useVerb("apps.list", {}).data?.apps.slice(0, RECENT) ?? [];
  const threads = useVerb("threads.list", {}).data?.threads.slice(0, RECENT) ?? [];
  return (
    <>
      {apps.length > 0 && (
        <section>
          <h2 className="section-title">Recent apps</h2>
          {apps.map((app) => (
            <AppRow key={app.slug} app={app} />
          ))}
        </section>
      )}
      {threads.length > 0 && (
        <section>
          <h2 className="section-title">Recent threads</h2>
          {threads.map((thread) => (
            <Link key={thread.id} href={`/t/${thread.id}`} className="row">
              <Icon name="ask" />
              <span className="clip">{thread.title}</span>
              <span className="row-facts">{thread.running ? "Working…" : <Ago at={thread.updatedAt} />}</span>
            </Link>
          ))}
        </section>
      )}
    </>
  );
}
