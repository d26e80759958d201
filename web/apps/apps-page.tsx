import type { ReactElement } from "react";
import { Link } from "wouter";
import { useVerb } from "../queries.ts";
import { Page } from "../ui/page.tsx";
import { Empty, Loaded } from "../ui/states.tsx";
import { counted } from "../ui/words.tsx";
import { AppRow } from "./app-row.tsx";

export default function AppsPage(): ReactElement {
  const listed = useVerb("apps.list", {});
  return (
    <Page title="Apps" width="narrow">
      <Loaded query={listed}>
        {({ apps }) =>
          apps.length === 0 ? (
            <Empty
              icon="app"
              title="No apps yet"
              detail="Choose Save as app on any screen worth keeping. It reopens with current data and needs no model."
            >
              <Link href="/" className="button primary">
                Ask for a screen
              </Link>
            </Empty>
          ) : (
            <section>
              <h2 className="section-title">{counted(apps.length, "saved app")}</h2>
              {apps.map((app) => (
                <AppRow key={app.slug} app={app} />
              ))}
            </section>
          )
        }
      </Loaded>
    </Page>
  );
}
