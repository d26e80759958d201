import "./access.css";
import { type ReactElement, useEffect, useState } from "react";
import { Link } from "wouter";
import type { Output } from "../../src/contract/api.ts";
import type { Access, Grant } from "../../src/contract/authority.ts";
import type { Problem } from "../../src/contract/problem.ts";
import { address } from "../address.ts";
import { refresh, useAction, useVerb } from "../queries.ts";
import { useFormats } from "../surface/reader.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { Page } from "../ui/page.tsx";
import { pageWording } from "../ui/page-wording.ts";
import { ErrorNote, Loaded } from "../ui/states.tsx";
import { ability } from "./ability.tsx";
import { GrantDialog } from "./grant-dialog.tsx";

type Listed = Output<"grants">["grants"][number];

const LONGEST_WAIT_MS = 3_600_000;

export default function AccessPage(): ReactElement {
  const grants = useVerb("grants", { all: true });
  const access = useVerb("access", {});
  const [giving, setGiving] = useState<Partial<Grant>>();
  const callers = [...new Set(grants.data?.grants.map(({ caller }) => caller))];
  const sources = access.data?.access ?? [];

  // Nothing is written when a grant runs out, so no news of it comes.
  useEffect(() => {
    const ends = grants.data?.grants.flatMap((each) =>
      each.expiresAt && !each.expired ? Date.parse(each.expiresAt) : [],
    );
    const wait = Math.min(LONGEST_WAIT_MS, ...(ends ?? []).map((end) => Math.max(1_000, end - Date.now())));
    const timer = setInterval(() => refresh("grants"), wait);
    return () => clearInterval(timer);
  }, [grants.data]);

  const give = (
    <button
      type="button"
      className="button primary compact"
      disabled={sources.length === 0}
      onClick={() => setGiving({})}
    >
      <Icon name="plus" /> Give a grant
    </button>
  );
  return (
    <Page title="Access" width="narrow" actions={give}>
      <section aria-label="Built in">
        <h2 className="section-title">Built in</h2>
        <dl className="access">
          <div>
            <dt>You</dt>
            <dd>Can do everything. Only you can approve a write, give a grant, connect a source or enter a secret.</dd>
          </div>
          <div>
            <dt>The assistant</dt>
            <dd>
              Can read every source, and stage writes for you to approve. When it works for an outside caller, it has
              only what that caller has.
            </dd>
          </div>
        </dl>
      </section>

      <section aria-label="Outside callers">
        <h2 className="section-title">Outside callers</h2>
        <Loaded query={grants}>
          {({ grants: all }) => (
            <dl className="access">
              {callers.map((caller) => (
                <div key={caller}>
                  <dt>
                    {caller}
                    <Link href={address("/activity", { caller })} className="link" aria-label={`Activity of ${caller}`}>
                      Activity
                    </Link>
                  </dt>
                  <dd>
                    {all
                      .filter((grant) => grant.caller === caller)
                      .map((grant) => (
                        <GrantLine key={grant.id} grant={grant} all={all} onRenew={() => setGiving(grant)} />
                      ))}
                  </dd>
                </div>
              ))}
              <div>
                <dt className="muted">{callers.length > 0 ? "Anyone else" : "Any other AI"}</dt>
                <dd className="muted">Can do nothing, and cannot see which sources you have.</dd>
              </div>
            </dl>
          )}
        </Loaded>
      </section>

      <section aria-label="Sources">
        <h2 className="section-title">Sources</h2>
        <Loaded query={access}>
          {() => (
            <dl className="access">
              {sources.map((each) => (
                <SourceLine key={each.source} access={each} />
              ))}
              {sources.length === 0 && (
                <div>
                  <dt className="muted">None yet</dt>
                  <dd>
                    <Link href="/sources" className="link">
                      Connect a source
                    </Link>
                  </dd>
                </div>
              )}
            </dl>
          )}
        </Loaded>
      </section>
      {giving && (
        <GrantDialog start={giving} callers={callers} sources={sources} onClose={() => setGiving(undefined)} />
      )}
    </Page>
  );
}

const Trouble = ({ problem }: { problem: Problem }): ReactElement => (
  <small className="trouble">
    {problem.message} {pageWording(problem.hint)}
  </small>
);

function GrantLine({ grant, all, onRenew }: { grant: Listed; all: Listed[]; onRenew: () => void }): ReactElement {
  const { caller, source, mode, handle, expiresAt, expired, problem } = grant;
  const { date } = useFormats();
  const [asking, setAsking] = useState(false);
  const revoke = useAction("revoke", "grants");
  const others = all.filter(
    (each) => each !== grant && !each.expired && each.caller === caller && each.source === source && each.mode === mode,
  );
  const covered = handle && others.some((each) => !each.handle);
  return (
    <div className="grant">
      <p className={expired ? "muted" : undefined}>
        {expired ? "Could" : "Can"} {ability(grant)}
        {expiresAt && `, until ${date(expiresAt)}`}.{problem && <Trouble problem={problem} />}
      </p>
      {expired ? (
        <button type="button" className="button quiet compact" onClick={onRenew}>
          Renew
        </button>
      ) : null}
      <button type="button" className="button quiet compact" onClick={() => setAsking(true)}>
        {expired ? "Remove" : "Revoke"}
      </button>
      {asking && (
        <FormDialog
          title={`Revoke this grant of ${caller}?`}
          action="Revoke"
          danger
          pending={revoke.isPending}
          onSubmit={() => revoke.mutate({ caller, slug: source, mode, handle })}
          onClose={() => setAsking(false)}
        >
          <p className="muted">
            It can {covered ? "still" : "no longer"} {ability(grant)}
            {covered && `, under its grant for all of ${source}`}.
            {!handle && others.length > 0 && ` Its ${mode} grants for single handles of ${source} go too.`}
            {!covered && mode === "stage" && " What it has staged under this grant can no longer be sent."}
          </p>
          <ErrorNote error={revoke.error} />
        </FormDialog>
      )}
    </div>
  );
}

const READINESS = { ready: "Ready", unsynced: "Not all synced", unusable: "Needs mending" };
const CREDENTIAL = {
  not_needed: "",
  present: " · Signed in",
  missing: " · Not signed in",
  unset: " · Its variable is not set",
  expired: " · Sign-in expired",
};

function SourceLine({ access: { source, readiness, credential, read, stage } }: { access: Access }): ReactElement {
  const inPart = read.problem ? "Only its mirror can be read." : "Only what needs no sign-in can be read.";
  const reading = read.operable
    ? read.problem || credential === "missing"
      ? inPart
      : "Can be read."
    : "Cannot be read now.";
  const writing = stage.operable
    ? `Writes can be staged${stage.problem ? ", but not sent" : ""}.`
    : readiness !== "unusable" && "Takes no writes.";
  return (
    <div>
      <dt>
        <Link href={`/sources/${source}`}>{source}</Link>
      </dt>
      <dd>
        {reading} {writing}
        <small className="muted">
          {READINESS[readiness]}
          {CREDENTIAL[credential]}
        </small>
        {read.problem && <Trouble problem={read.problem} />}
      </dd>
    </div>
  );
}
