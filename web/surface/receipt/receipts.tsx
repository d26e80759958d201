import { lazy, type ReactNode, type RefObject, Suspense, useEffect } from "react";
import { useStore } from "../../store.ts";
import type { Query } from "../runtime/frame.ts";
import { highlight } from "./highlights.ts";
import { isWithin, selection, targetAt, targetOf } from "./targets.ts";
import "./marks.css";

const Inspector = lazy(() => import("./inspector.tsx"));

/** A press that moves further than this is selecting text. */
const CLICK_PIXELS = 4;

type Props = { stage: RefObject<HTMLElement | null>; surface: string; queries: Query[] };

/** Lets the reader pick any bound value on a stage. Until they do, it draws nothing and loads nothing. */
export function Receipts({ stage, ...shown }: Props): ReactNode {
  const selected = useStore(selection);
  useEffect(() => (stage.current ? followPointer(stage.current) : undefined), [stage]);

  const spot = selected && isWithin(stage.current, selected.node) ? selected : undefined;
  return <Suspense>{spot && stage.current && <Inspector spot={spot} stage={stage.current} {...shown} />}</Suspense>;
}

function followPointer(stage: HTMLElement): () => void {
  const listening = new AbortController();
  const on = (type: "pointerdown" | "pointermove" | "pointerleave" | "click", listener: (event: MouseEvent) => void) =>
    stage.addEventListener(type, listener, { signal: listening.signal });
  let pressed = { x: 0, y: 0 };
  let pointed: { text: Text; clear: () => void } | undefined;

  // Elements have :hover for this.
  function point(node?: Node): void {
    const text = node instanceof Text ? node : undefined;
    if (text === pointed?.text) return;
    pointed?.clear();
    pointed = text && { text, clear: highlight("pointed", [text]) };
    stage.style.cursor = text ? "pointer" : "";
  }

  on("pointermove", (event) => point(event.buttons ? undefined : targetAt(event)));
  on("pointerleave", () => point());
  on("pointerdown", ({ clientX: x, clientY: y }) => {
    pressed = { x, y };
  });
  on("click", (event) => {
    const node = targetAt(event);
    // A chart knows which of its marks was meant.
    if (node && targetOf(node)?.chart) return;
    const dragged = Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) > CLICK_PIXELS;
    const selectsText = dragged || event.detail > 1 || event.shiftKey;
    selection.set(node && !selectsText && node !== selection.get()?.node ? { node, mark: 0 } : undefined);
  });
  return () => {
    listening.abort();
    point();
  };
}
