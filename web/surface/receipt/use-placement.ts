import { type RefObject, useLayoutEffect } from "react";
import { boxOf, type Spot, targetOf } from "./targets.ts";

const GAP = 12;
/** The page's own bars lie over its top and its foot. */
const BARS = { top: 48, foot: 72 };
const ABOVE_SHEET = 0.4;
const SHEET = "(max-width: 760px)";

const within = (value: number, least: number, most: number): number => Math.max(least, Math.min(value, most));

/** Beside the value, where it hides neither that nor its column. Failing that, on the roomier side of its line. */
function place(panel: HTMLElement, box: DOMRect): void {
  const { innerWidth, innerHeight } = window;
  const lastLeft = innerWidth - panel.offsetWidth - GAP;
  const beside = [box.right + GAP, box.left - GAP - panel.offsetWidth].find((left) => left >= GAP && left <= lastLeft);
  const [above, below] = [box.top, innerHeight - box.bottom];
  const room = beside === undefined ? Math.min(Math.max(above, below), innerHeight) : innerHeight;
  panel.style.maxHeight = `${room - 2 * GAP}px`;

  const height = panel.offsetHeight;
  const top = beside !== undefined ? box.top - GAP : below > above ? box.bottom + GAP : box.top - GAP - height;
  panel.style.left = `${beside ?? within(box.left, GAP, lastLeft)}px`;
  panel.style.top = `${within(top, GAP, innerHeight - height - GAP)}px`;
}

/** Scrolls as little as brings a value between the page's top bar and `floor`. A chart may be taller than that. */
function reveal(spot: Spot, page: Element | null, floor: number): void {
  const holder = spot.node instanceof Text ? spot.node.parentElement : spot.node;
  if (!targetOf(spot.node)?.chart) holder?.scrollIntoView({ block: "nearest", inline: "nearest" });
  const { top, bottom } = boxOf(spot);
  page?.scrollBy({ top: Math.min(top - BARS.top, Math.max(0, bottom + GAP - floor)) });
}

/** Keeps a panel by its value as the page scrolls. On a phone it is a sheet, and the value is kept above it. */
export function usePlacement(panel: RefObject<HTMLElement | null>, spot: Spot): void {
  useLayoutEffect(() => {
    const element = panel.current;
    if (!element) return undefined;
    if (!element.matches(":popover-open")) element.showPopover();
    const isSheet = (): boolean => matchMedia(SHEET).matches;
    const follow = (): void => (isSheet() ? element.removeAttribute("style") : place(element, boxOf(spot)));

    reveal(
      spot,
      element.closest("main"),
      isSheet() ? window.innerHeight * ABOVE_SHEET : window.innerHeight - BARS.foot,
    );
    follow();
    const resized = new ResizeObserver(follow);
    resized.observe(element);
    const listening = new AbortController();
    for (const type of ["scroll", "resize"])
      addEventListener(type, follow, { capture: true, signal: listening.signal });
    return () => {
      resized.disconnect();
      listening.abort();
    };
  }, [panel, spot]);
}
