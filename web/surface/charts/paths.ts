export type Point = { x: number; y: number };

const at = (x: number, y: number): string => `${x.toFixed(1)} ${y.toFixed(1)}`;

/** The unbroken runs of a line. A missing value is a gap, and nothing is drawn across it. */
export function runsOf(points: (Point | null)[]): Point[][] {
  const runs: Point[][] = [[]];
  for (const point of points) {
    if (point) runs.at(-1)?.push(point);
    else runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}

/** A `natural` curve is monotone between points, so it never shows a peak or a dip that the data lacks. */
export function linePath(run: Point[], curve: unknown): string {
  const slope = (a?: Point, b?: Point): number => (a && b ? (b.y - a.y) / (b.x - a.x || 1) : 0);
  const tangent = (index: number): number => {
    const before = slope(run[index - 1], run[index]);
    const after = slope(run[index], run[index + 1]);
    if (index === 0 || index === run.length - 1) return before + after;
    return before * after > 0 ? (2 * before * after) / (before + after) : 0;
  };

  return run
    .map(({ x, y }, index) => {
      const last = run[index - 1];
      if (!last) return `M${at(x, y)}`;
      if (curve === "step") return `L${at(x, last.y)}L${at(x, y)}`;
      if (curve !== "natural") return `L${at(x, y)}`;
      const third = (x - last.x) / 3;
      return `C${at(last.x + third, last.y + third * tangent(index - 1))} ${at(x - third, y - third * tangent(index))} ${at(x, y)}`;
    })
    .join("");
}

/** A bar from `base` to `tip`, rounded at the tip. A value that is not zero gets at least a hairline. */
export function barPath(
  side: number,
  thickness: number,
  base: number,
  tip: number,
  shape: { level: boolean; round: boolean },
): string {
  const way = Math.sign(tip - base);
  const end = base + way * Math.max(1, Math.abs(tip - base));
  const radius = shape.round ? Math.min(3, thickness / 3, Math.abs(end - base)) : 0;
  const to = (across: number, along: number): string => (shape.level ? at(along, across) : at(across, along));
  const far = side + thickness;
  const shoulder = end - way * radius;
  return `M${to(side, base)}L${to(side, shoulder)}Q${to(side, end)} ${to(side + radius, end)}L${to(far - radius, end)}Q${to(far, end)} ${to(far, shoulder)}L${to(far, base)}Z`;
}

/** A slice of a ring around the origin. Angles run clockwise from the top. */
export function slicePath(from: number, to: number, inner: number, outer: number): string {
  const on = (angle: number, radius: number): string => at(Math.sin(angle) * radius, -Math.cos(angle) * radius);
  // Each edge is two arcs, since one arc cannot be a whole circle.
  const middle = (from + to) / 2;
  const arc = (radius: number, sweep: number, angle: number): string =>
    `A${radius} ${radius} 0 0 ${sweep} ${on(angle, radius)}`;
  return `M${on(from, outer)}${arc(outer, 1, middle)}${arc(outer, 1, to)}L${on(to, inner)}${arc(inner, 0, middle)}${arc(inner, 0, from)}Z`;
}

/** The index of the least distance. */
export function nearest(distances: number[]): number {
  return distances.reduce((best, distance, index) => (distance < (distances[best] ?? distance) ? index : best), 0);
}
