import "./sources.css";
import { useIsMutating, useMutation } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { call } from "../api.ts";
import { pickFiles, startIntake } from "../intake/intake.ts";
import { refresh, useVerb } from "../queries.ts";
import { Icon } from "../ui/icon.tsx";
import { ErrorNote } from "../ui/states.tsx";

/** True with no sources, and for as long as the samples are arriving, so the page does not change under the click. */
export function useFirstRun(): boolean {
  const sampling = useIsMutating({ mutationKey: ["samples"] }) > 0;
  return useVerb("sources", {}).data?.sources.length === 0 || sampling;
}

/** The first run: the ways to get data in. */
export function FirstSource(): ReactElement {
  const noModel = useVerb("settings.show", {}).data?.model === null;
  const samples = useMutation({
    mutationKey: ["samples"],
    mutationFn: () => call("samples", {}),
    onSuccess({ surface }) {
      navigate(`/s/${surface.id}`);
      void refresh("sources");
    },
  });

  return (
    <section className="first-source">
      <header>
        <h2>Start with your data</h2>
        <p className="muted">
          Add a file or an API, ask about it in plain words, and get a live screen that you can keep.
        </p>
      </header>
      <div className="drop-zone">
        <Icon name="upload" />
        <strong>Drop files or a folder anywhere</strong>
        <p className="small">CSV, TSV, JSON, JSON Lines, Excel or SQLite</p>
        <div className="cluster">
          <button type="button" className="button primary" onClick={pickFiles}>
            Choose files
          </button>
          <button type="button" className="button" onClick={() => startIntake({ by: "path" })}>
            Connect by path
          </button>
        </div>
      </div>
      <div className="offer">
        <div>
          <h3>Is it in a service or a database?</h3>
          <p className="small">
            Pick a service such as GitHub or Stripe, or paste the address of any API or PostgreSQL database.
          </p>
        </div>
        <Link href="/connect" className="button">
          Connect an API or database
        </Link>
      </div>
      <div className="offer">
        <div>
          <h3>No file at hand?</h3>
          <p className="small">
            Airports, flight routes and bird strikes: public-domain data from the US Federal Aviation Administration and
            Bureau of Transportation Statistics. Remove them whenever you like.
          </p>
        </div>
        <button
          type="button"
          className="button"
          aria-busy={samples.isPending}
          onClick={() => samples.isPending || samples.mutate()}
        >
          Try the aviation samples
        </button>
      </div>
      <ErrorNote error={samples.error} />
      {noModel && (
        <div className="offer">
          <div>
            <h3>No model is set</h3>
            <p className="small">Explore, the table browser and SQL work without one. Open-ended questions need one.</p>
          </div>
          <Link href="/settings" className="button">
            Set a model
          </Link>
        </div>
      )}
    </section>
  );
}
