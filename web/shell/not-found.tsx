import type { ReactElement } from "react";
import { Link } from "wouter";
import { Page } from "../ui/page.tsx";
import { Empty } from "../ui/states.tsx";

export function NotFound({ what = "page" }: { what?: string }): ReactElement {
  return (
    <Page title="Not found">
      <Empty
        icon="search"
        title={`There is no such ${what}`}
        detail="It may have been removed, or the link is cut short."
      >
        <Link href="/" className="button">
          Go to Ask
        </Link>
      </Empty>
    </Page>
  );
}
