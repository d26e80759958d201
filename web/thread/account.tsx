import type { ReactElement } from "react";
import type { Account, Verdict } from "../../src/contract/thread.ts";
import { counted } from "../ui/words.tsx";

const NAMED_TABLES = 3;
const NO_SCREEN = "No screen shown";
const SHOWN: Record<Verdict, string> = {
  painted: "Screen painted with its data",
  emitted: "Screen sent, paint not confirmed",
  paint_failed: "Screen failed to paint",
  static: "Static screen, no proof of data owed",
  answered: NO_SCREEN,
  needs_input: NO_SCREEN,
  failed: NO_SCREEN,
};

/** What the ledger says that a turn did. The model has no say in this line. */
export function AccountLine({ account, verdict }: { account: Account; verdict: Verdict }): ReactElement {
  const { loaded, failedReads, staged, refusals, paintFault } = account;
  const tables = loaded.length > NAMED_TABLES ? counted(loaded.length, "table") : loaded.join(", ");
  const facts = [
    tables ? `Loaded ${tables}` : "No data loaded",
    failedReads > 0 && `${counted(failedReads, "read")} failed`,
    staged > 0 ? `${counted(staged, "change")} staged` : "Nothing staged",
    refusals > 0 && `${counted(refusals, "draft")} refused`,
    paintFault ? `${SHOWN[verdict]}: ${paintFault}` : SHOWN[verdict],
  ];
  return (
    <p className="account" data-verdict={verdict} title="From the activity ledger, whatever the model says">
      <svg className="icon" viewBox="0 0 16 16" role="img" aria-label="From the ledger">
        <path d="M3.5 2h9v12l-2.25-1.25L8 14l-2.25-1.25L3.5 14zM6 5.5h4M6 8.5h4" />
      </svg>
      <span>{facts.filter(Boolean).join(" · ")}</span>
    </p>
  );
}
