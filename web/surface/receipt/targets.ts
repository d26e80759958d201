import { createStore } from "../../store.ts";
import type { Origin } from "./origin.ts";

/** A value as the reader sees it, and where it came from. */
export type Bound = { text: string; label?: string; origin: Origin };

/** A chart is one node with many marks. Anything else has the one mark 0. */
export type Target = { boundAt: (mark: number) => Bound; chart?: { count: number; boxOf: (mark: number) => DOMRect } };
export type Spot = { node: Element | Text; mark: number };

/** Filed by the node itself. Markup has no way to put a node here, whatever attributes and classes it types. */
const targets = new WeakMap<Node, Target>();

/** The value whose receipt is open. A page shows one at a time. */
export const selection = createStore<Spot | undefined>(undefined);

export const targetOf = (node: Node): Target | undefined => targets.get(node);

export function setTarget(node: Node | null, target: Target | undefined): void {
  if (node && target) targets.set(node, target);
  else if (node) targets.delete(node);
}

/** A ref for an element that shows one value. */
export const showing =
  (bound: Bound | undefined) =>
  (node: Node | null): void =>
    setTarget(node, bound?.origin && { boundAt: () => bound });

export function rangeOf(node: Node): Range {
  const range = new Range();
  range.selectNodeContents(node);
  return range;
}

export function boxOf({ node, mark }: Spot): DOMRect {
  return targets.get(node)?.chart?.boxOf(mark) ?? (node instanceof Text ? rangeOf(node) : node).getBoundingClientRect();
}

export function isWithin(stage: Element | null, node: Node): boolean {
  const root = node.getRootNode();
  return root instanceof ShadowRoot ? isWithin(stage, root.host) : Boolean(stage?.contains(node));
}

/** The bound values that are drawn under an element, in reading order. */
export function targetsIn(node: Node): Spot["node"][] {
  if (targets.has(node)) {
    const shown = node as Spot["node"];
    return boxOf({ node: shown, mark: 0 }).height > 0 ? [shown] : [];
  }
  if (!(node instanceof Element)) return [];
  const children = node instanceof HTMLSlotElement ? node.assignedNodes() : (node.shadowRoot ?? node).childNodes;
  return [...children].flatMap(targetsIn);
}

/** Opens the receipt of the first value that is in view under an element. */
export function selectFirstIn(holder: Element, below = 0): void {
  const spots = targetsIn(holder).map((node) => ({ node, mark: 0 }));
  selection.set(spots.find((spot) => boxOf(spot).top >= below) ?? spots[0]);
}

const CONTROLS = "a[href], button, input, select, textarea, label, summary";

/** The bound value under a pointer. A link or a control keeps its own clicks. */
export function targetAt(event: MouseEvent): Spot["node"] | undefined {
  const path = event.composedPath().filter((node) => node instanceof Element);
  if (path.some((element) => element.matches(CONTROLS))) return undefined;
  const { clientX: x, clientY: y } = event;
  const isHit = ({ left, right, top, bottom }: DOMRect): boolean => x >= left && x <= right && y >= top && y <= bottom;
  const text = [...(path[0]?.childNodes ?? [])].find(
    (child): child is Text =>
      child instanceof Text && targets.has(child) && [...rangeOf(child).getClientRects()].some(isHit),
  );
  return text ?? path.find((element) => targets.has(element));
}
