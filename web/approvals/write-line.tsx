import type { ReactElement, ReactNode } from "react";
import type { Approval } from "../../src/contract/approval.ts";
import { Plain, Risk } from "./facts.tsx";
import { reviewing } from "./review.tsx";
import { targetOf, titleOf } from "./words.ts";

/** A write in one line, which opens its approval. `children` go at the far end. */
export function WriteLine({ approval, children }: { approval: Approval; children?: ReactNode }): ReactElement {
  const target = targetOf(approval);
  return (
    <button
      type="button"
      className="write-line"
      aria-haspopup="dialog"
      onClick={() => reviewing.set({ id: approval.id })}
    >
      <span>
        <strong>
          <Plain text={target || titleOf(approval)} />
        </strong>{" "}
        <Risk approval={approval} />
        <small>
          {target && (
            <>
              <Plain text={titleOf(approval)} /> ·{" "}
            </>
          )}
          {approval.source}
        </small>
      </span>
      {children && <span className="row-facts">{children}</span>}
    </button>
  );
}
