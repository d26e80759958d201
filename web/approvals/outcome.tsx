import type { ReactElement } from "react";
import { Link } from "wouter";
import type { Approval } from "../../src/contract/approval.ts";
import { address } from "../address.ts";
import { useAction } from "../queries.ts";
import { pageWording } from "../ui/page-wording.ts";
import { ErrorNote } from "../ui/states.tsx";
import { Decide } from "./decide.tsx";
import { Plain, State } from "./facts.tsx";
import { restaged } from "./follow.ts";
import { PROOF_WORDS } from "./words.ts";

type Props = { approval: Approval; onShow: (id: string) => void };

function sentenceOf({ state, source, problem, proof, replacedBy, contradicted }: Approval): string {
  if (state === "executing") return `It is being sent to ${source}, once.`;
  if (state === "rejected") return replacedBy ? "An edit took its place. This one was not sent." : "Nothing was sent.";
  if (state === "expired") return "It was not approved in time. Nothing was sent.";
  if (state === "outcome_unknown")
    return `${problem?.message ?? ""} It is never sent again: check ${source} yourself, then say what you found.`;
  if (problem) return `${problem.message} ${pageWording(problem.hint)}`;
  if (contradicted) return `${source} accepted it, but a read does not show it.`;
  return state === "executed" && proof !== "by_hand" ? `${source} accepted it, but no read has confirmed it.` : "";
}

/** What became of a write that no longer waits, and what can still be done about it. Nothing here sends. */
export function Outcome({ approval, onShow }: Props): ReactElement {
  const { id, state, handle, args, surface, note, proof, receipt, replacedBy, contradicted } = approval;
  const look = useAction("approvals.show", "approvals");
  const settle = useAction("settle", "approvals");
  const stage = useAction("stage", "approvals");
  const unknown = state === "outcome_unknown";

  async function stageAgain(): Promise<void> {
    const staged = await stage.mutateAsync({ handle, args, surface: surface?.id }).catch(() => undefined);
    if (!staged) return;
    restaged.set({ from: id, to: staged.approval.id });
    onShow(staged.approval.id);
  }

  return (
    <div className="write-outcome" data-state={state} data-contradicted={contradicted}>
      <p role={unknown || contradicted || state === "failed" ? "alert" : "status"}>
        <State approval={approval} />{" "}
        <Plain
          text={[sentenceOf(approval), state !== "rejected" && state !== "expired" && note].filter(Boolean).join(" ")}
        />
      </p>
      <p className="small">
        {proof && `Proof: ${PROOF_WORDS[proof]} · `}
        <Link className="link" href={address("/activity", { id: receipt })}>
          Receipt
        </Link>
        {look.isSuccess && (unknown || state === "executed") && (
          <span role="status"> · Looked again, and it is still not confirmed</span>
        )}
      </p>
      <ErrorNote error={look.error ?? settle.error ?? stage.error} />
      <div className="cluster">
        {(unknown || (state === "executed" && proof !== "by_hand")) && (
          <button
            type="button"
            className="button compact"
            aria-busy={look.isPending}
            onClick={() => look.mutate({ id })}
          >
            Look again
          </button>
        )}
        {unknown &&
          (["executed", "failed"] as const).map((outcome) => (
            <Decide
              key={outcome}
              className="compact"
              disabled={settle.isPending}
              onDecide={() => settle.mutate({ id, outcome })}
            >
              {outcome === "executed" ? "It took effect" : "It had no effect"}
            </Decide>
          ))}
        {(state === "failed" || state === "expired") && (
          <Decide className="compact" busy={stage.isPending} onDecide={stageAgain}>
            Stage again
          </Decide>
        )}
        {replacedBy && (
          <button type="button" className="button compact" onClick={() => onShow(replacedBy)}>
            Show the edit
          </button>
        )}
      </div>
    </div>
  );
}
