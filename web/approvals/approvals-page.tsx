import { type ReactElement, useState } from "react";
import type { ApprovalState } from "../../src/contract/approval.ts";
import { useVerb } from "../queries.ts";
import { Page } from "../ui/page.tsx";
import { ErrorNote } from "../ui/states.tsx";
import { Ago } from "../ui/words.tsx";
import { Contradiction, State } from "./facts.tsx";
import { Group, Tray } from "./tray.tsx";
import { WriteLine } from "./write-line.tsx";

const OVER: ApprovalState[] = ["verified", "executed", "failed", "rejected", "expired"];
const [FIRST, MOST] = [50, 1_000];

export default function ApprovalsPage(): ReactElement {
  const [limit, setLimit] = useState(FIRST);
  const history = useVerb("approvals.list", { states: OVER, limit }, { placeholderData: (last) => last });
  const over = history.data?.approvals ?? [];
  const more =
    limit < MOST ? (
      <button type="button" className="button" onClick={() => setLimit(Math.min(limit * 4, MOST))}>
        Show more
      </button>
    ) : (
      <p className="small">The receipts of older writes are in Activity.</p>
    );

  return (
    <Page title="Approvals" width="narrow">
      <Tray />
      <ErrorNote error={history.error} />
      {over.length > 0 && (
        <Group title="History" foot={over.length === limit && more}>
          {over.map((approval) => (
            <li key={approval.id}>
              <WriteLine approval={approval}>
                <span className="desk-only">
                  <Ago at={approval.updatedAt} />
                </span>
                <State approval={approval} />
              </WriteLine>
              <Contradiction approval={approval} />
            </li>
          ))}
        </Group>
      )}
    </Page>
  );
}
