import { type KeyboardEvent, type ReactElement, useEffect, useRef, useState } from "react";
import type { Query } from "../runtime/frame.ts";
import { type Basis, basesOf } from "./basis.ts";
import { highlight } from "./highlights.ts";
import { type Move, neighbour } from "./moves.ts";
import { QueryReceipt } from "./query-receipt.tsx";
import { type Behind, RowsBehind } from "./rows-behind.tsx";
import { type Bound, type Spot, selection, targetOf } from "./targets.ts";
import { usePlacement } from "./use-placement.ts";
import "./receipt.css";

type Props = { spot: Spot; stage: HTMLElement; surface: string; queries: Query[] };
type Receipt = Bound & { bases: Basis[] };

const MOVES: Record<string, Move> = { ArrowLeft: "previous", ArrowRight: "next", ArrowUp: "up", ArrowDown: "down" };
const close = (): void => selection.set(undefined);

function receiptAt({ node, mark }: Spot, queries: Query[]): Receipt | undefined {
  const target = node.isConnected ? targetOf(node) : undefined;
  const bound = target && mark < (target.chart?.count ?? 1) ? target.boundAt(mark) : undefined;
  return bound && { ...bound, bases: basesOf(bound.origin, queries) };
}

function markSelected(node: Spot["node"]): () => void {
  if (node instanceof Text) return highlight("selected", [node]);
  node.setAttribute("data-selected", "");
  return () => node.removeAttribute("data-selected");
}

/** The receipt of the selected value. It lies in the browser's top layer, which nothing in a canvas can reach. */
export default function Inspector({ spot, stage, surface, queries }: Props): ReactElement {
  const panel = useRef<HTMLElement>(null);
  const [receipt, setReceipt] = useState<Receipt>();
  const [behind, setBehind] = useState<Behind>();
  usePlacement(panel, spot);

  // Read once the stage has drawn these very queries, so that a value is never set against another read's rows.
  useEffect(() => {
    const found = receiptAt(spot, queries);
    if (!found) return close();
    setReceipt(found);
    return markSelected(spot.node);
  }, [spot, queries]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: each value that is picked brings the keys here.
  useEffect(() => panel.current?.focus({ preventScroll: true }), [spot]);

  const [opener] = useState(document.activeElement);
  useEffect(() => {
    const outside = (event: MouseEvent): void => {
      if (!event.composedPath().some((node) => node === stage.parentElement)) close();
    };
    addEventListener("pointerdown", outside);
    return () => removeEventListener("pointerdown", outside);
  }, [stage]);

  function dismiss(): void {
    if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    close();
  }
  const go = (move: Move): void => selection.set(neighbour(stage, spot, move) ?? spot);

  function onKeyDown(event: KeyboardEvent): void {
    const move = event.altKey || event.metaKey || event.shiftKey ? undefined : MOVES[event.key];
    if (event.key === "Escape") dismiss();
    if (!move) return;
    event.preventDefault();
    go(move);
  }

  return (
    <>
      <section
        ref={panel}
        className="sf-receipt"
        popover="manual"
        role="dialog"
        aria-label="Receipt"
        tabIndex={-1}
        onKeyDown={onKeyDown}
      >
        <header>
          <div aria-live="polite">
            <p className="sf-receipt-label">{receipt?.label || "Receipt"}</p>
            <p className="sf-receipt-value">{receipt?.text}</p>
          </div>
          <Tool label="Previous value" shortcut="←" path="m9.5 4.5-3.5 3.5 3.5 3.5" onClick={() => go("previous")} />
          <Tool label="Next value" shortcut="→" path="m6.5 4.5 3.5 3.5-3.5 3.5" onClick={() => go("next")} />
          <Tool label="Close" shortcut="Esc" path="m4.5 4.5 7 7m0-7-7 7" onClick={dismiss} />
        </header>
        {receipt && receipt.bases.length > 1 && (
          <p className="sf-receipt-lead">Worked out on this screen from {receipt.bases.length} queries.</p>
        )}
        {receipt?.bases.map((basis) => (
          <QueryReceipt
            key={basis.query}
            basis={basis}
            surface={surface}
            onDrill={(row) =>
              setBehind({
                result: basis.result,
                row,
                figure: receipt.label ? `${receipt.label}: ${receipt.text}` : receipt.text,
              })
            }
          />
        ))}
      </section>
      {behind && <RowsBehind {...behind} surface={surface} onClose={() => setBehind(undefined)} />}
    </>
  );
}

type ToolProps = { label: string; shortcut: string; path: string; onClick: () => void };

function Tool({ label, shortcut, path, onClick }: ToolProps): ReactElement {
  return (
    <button type="button" className="sf-tool" aria-label={label} title={`${label} (${shortcut})`} onClick={onClick}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={path} />
      </svg>
    </button>
  );
}
