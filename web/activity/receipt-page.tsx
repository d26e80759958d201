import type { ReactElement, ReactNode } from "react";
import { Link } from "wouter";
import type { Receipt } from "../../src/contract/authority.ts";
import { address } from "../address.ts";
import { useVerb } from "../queries.ts";
import { useFormats } from "../surface/reader.ts";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { counted } from "../ui/words.tsx";
import { linksOf, Sentence } from "./sentence.tsx";

const AUTHORITIES = new Map([
  ["person", "Your own authority"],
  ["agent", "The assistant's built-in access"],
  ["system", "Snappy OS's own upkeep"],
]);

export function ReceiptPage({ id }: { id: string }): ReactElement {
  const found = useVerb("activity", { id }, { gcTime: 0 });
  return (
    <Page title="Receipt" trail={[{ href: "/activity", label: "Activity" }]} width="narrow">
      <Loaded query={found}>
        {({ receipts: [receipt] }) =>
          receipt ? (
            <Details receipt={receipt} />
          ) : (
            <Empty
              icon="activity"
              title="There is no such receipt"
              detail="Old reads are pruned, or the link is cut short. The receipts of writes and grants are kept."
            />
          )
        }
      </Loaded>
    </Page>
  );
}

function Details({ receipt }: { receipt: Receipt }): ReactElement {
  const { id, at, lastAt, count, outcome, grant, detail } = receipt;
  const { date } = useFormats();
  const { sql } = Object(detail.args);
  const json = JSON.stringify(detail, null, 2);
  const facts: [string, ReactNode][] = [
    ["When", count > 1 ? `${counted(count, "time")}, first ${date(at)} and last ${date(lastAt)}` : date(at)],
    ["Outcome", outcome === "ok" ? "Done" : <code key="code">{outcome}</code>],
    ["Allowed by", grant && (AUTHORITIES.get(grant) ?? <code key="code">{grant}</code>)],
    ["Lasts until", typeof detail.expiresAt === "string" && date(detail.expiresAt)],
    ["Receipt", <code key="code">{id}</code>],
  ];
  const steps = typeof detail.approval === "string" && {
    label: "All its steps",
    href: address("/activity", { approval: detail.approval }),
  };
  const links = [...linksOf(receipt), ...(steps ? [steps] : [])];
  return (
    <article className="stack ledger-entry">
      <h2>
        <Sentence receipt={receipt} />
      </h2>
      {links.length > 0 && (
        <div className="cluster">
          {links.map(({ label, href }) => (
            <Link key={label} href={href} className="button compact">
              {label}
            </Link>
          ))}
        </div>
      )}
      <dl>
        {facts.map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt className="muted">{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {typeof sql === "string" && <Block title="Statement" text={sql} />}
      {json !== "{}" && <Block title="As recorded" text={json} />}
    </article>
  );
}

const Block = ({ title, text }: { title: string; text: string }): ReactElement => (
  <section>
    <h3 className="section-title">{title}</h3>
    <pre className="code">{text}</pre>
  </section>
);
