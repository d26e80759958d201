import { boxOf, type Spot, targetOf, targetsIn } from "./targets.ts";

export type Move = "previous" | "next" | "up" | "down";

const lastMark = (node: Node): number => (targetOf(node)?.chart?.count ?? 1) - 1;

/** The neighbouring value: before or after in reading order, a chart's marks included, or above or below on the page. */
export function neighbour(stage: Element, from: Spot, move: Move): Spot | undefined {
  const nodes = targetsIn(stage);
  const sign = move === "next" || move === "down" ? 1 : -1;
  const mark = from.mark + sign;
  if (mark >= 0 && mark <= lastMark(from.node)) return { node: from.node, mark };

  const entered = (node: Spot["node"]): Spot => ({ node, mark: sign > 0 ? 0 : lastMark(node) });
  if (move === "next" || move === "previous") {
    const node = nodes[nodes.indexOf(from.node) + sign];
    return node && entered(node);
  }

  const here = boxOf(from);
  let best: { spot: Spot; distance: number } | undefined;
  for (const spot of nodes.filter((node) => node !== from.node).map(entered)) {
    const box = boxOf(spot);
    const ahead = sign > 0 ? box.top - here.bottom : here.top - box.bottom;
    // Staying in the column counts for more than a short step.
    const aside = Math.max(0, box.left - here.right + 1, here.left - box.right + 1);
    const distance = ahead + 4 * aside;
    if (ahead > -here.height / 2 && distance < (best?.distance ?? Number.POSITIVE_INFINITY)) best = { spot, distance };
  }
  return best?.spot;
}
