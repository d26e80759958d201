import type { ReactElement } from "react";
import { Page } from "../ui/page.tsx";
import { Missing } from "../ui/states.tsx";

export function NotFound({ what = "page" }: { what?: string }): ReactElement {
  return (
    <Page title="Not found">
      <Missing title={`There is no such ${what}.`} />
    </Page>
  );
}
