import { keepPreviousData } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { Link, useLocation } from "wouter";
import { Outline } from "../../src/contract/explore.ts";
import type { Source } from "../../src/contract/source.ts";
import { address, parseJson, useQueryString } from "../address.ts";
import { problemOf } from "../api.ts";
import { SaveApp } from "../apps/save-app.tsx";
import { Suggestions } from "../ask/suggestions.tsx";
import { useVerb } from "../queries.ts";
import { NoSources } from "../sources/no-sources.tsx";
import { nothingHeld, readableTables } from "../sources/readable-tables.ts";
import { SurfaceView } from "../surface/surface-view.tsx";
import { Icon } from "../ui/icon.tsx";
import { Page } from "../ui/page.tsx";
import { SearchField } from "../ui/search-field.tsx";
import { ErrorNote, Loaded, Loading, Note } from "../ui/states.tsx";
import { counted } from "../ui/words.tsx";
import { OutlineChips } from "./outline-chips.tsx";

const NO_CHOICES = { measures: [], groups: [], times: [], values: {} };

export default function ExplorePage(): ReactElement {
  const connected = useVerb("sources", {});
  const noModel = useVerb("settings.show", {}).data?.model === null;
  const notice = noModel && (
    <Link href="/settings" className="button quiet">
      No model is set
    </Link>
  );
  return (
    <Page title="Explore" actions={notice}>
      <Loaded query={connected}>
        {({ sources }) => (nothingHeld(sources) ? <NoSources to="explore" /> : <Explorer sources={sources} />)}
      </Loaded>
    </Page>
  );
}

function Explorer({ sources }: { sources: Source[] }): ReactElement {
  const [, navigate] = useLocation();
  const query = useQueryString();
  const words = query.get("q")?.trim() ?? "";
  const edited = Outline.safeParse(parseJson(query.get("outline"))).data;
  const asked = Boolean(edited || words);
  const explored = useVerb("explore", edited ? { outline: edited } : { words }, {
    enabled: asked,
    placeholderData: keepPreviousData,
    // What words mean depends on the tables, so an old reading is not kept for later.
    gcTime: 0,
  });
  const found = asked ? explored.data : undefined;
  const outline = edited ?? found?.outline;
  // The refusal's own hint lists suggestions and tables, which the page shows as links.
  const unmatched = !edited && problemOf(explored.error).code === "bad_input" && explored.error;
  const explore = (q: string): void => navigate(address("/explore", { q }));

  return (
    <>
      <div className="stack tight">
        <SearchField
          label="Words to explore"
          icon="explore"
          placeholder="Name a table, a measure, and how to break it down"
          words={words}
          onSubmit={explore}
        />
        {outline && (
          <OutlineChips
            outline={outline}
            choices={found?.choices ?? NO_CHOICES}
            sources={sources}
            onChange={(next) => navigate(address("/explore", { q: words, outline: next }))}
          />
        )}
        {found && !edited && found.ignored.length > 0 && (
          <p className="small" role="status">
            Ignored: {found.ignored.map((word) => `“${word}”`).join(", ")}
          </p>
        )}
      </div>
      {unmatched ? (
        <Note
          tone="warn"
          title={unmatched.message}
          detail="Use the name of a table or column, or start from one of these."
        />
      ) : (
        <ErrorNote error={explored.error} />
      )}
      {explored.isLoading && <Loading />}
      {found && (
        <div className={explored.isPlaceholderData ? "outgoing" : undefined}>
          <SurfaceView key={found.surface.id} surface={found.surface} actions={<SaveApp surface={found.surface} />} />
        </div>
      )}
      {(!asked || explored.isError) && (
        <>
          <Suggestions onPick={explore} />
          <Tables sources={sources} />
        </>
      )}
    </>
  );
}

function Tables({ sources }: { sources: Source[] }): ReactElement {
  return (
    <section>
      <h2 className="section-title">Start from a table</h2>
      {readableTables(sources).map(({ id, source: slug, name, rows }) => (
        <Link key={id} className="row" href={address("/explore", { outline: { source: slug, table: name } })}>
          <Icon name="table" />
          <span className="clip">
            <span className="muted">{slug}.</span>
            {name}
          </span>
          <span className="row-facts">{counted(rows, "row")}</span>
        </Link>
      ))}
    </section>
  );
}
