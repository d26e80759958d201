import type { ReactElement } from "react";
import { navigate } from "wouter/use-browser-location";
import { Page } from "../ui/page.tsx";
import { ApprovalView } from "./approval-view.tsx";

export default function ApprovalPage({ id }: { id: string }): ReactElement {
  return (
    <Page title="Approval" trail={[{ href: "/approvals", label: "Approvals" }]} width="narrow">
      <ApprovalView id={id} onShow={(next) => navigate(`/approvals/${next}`)} />
    </Page>
  );
}
