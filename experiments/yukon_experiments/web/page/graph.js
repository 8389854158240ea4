// The chance of winning, move by move. The stretch from step n to n + 1 is move n + 1.

import { shape } from "./dom.js";

/**
 * `length` is the number of moves. `curves` has, for each class, the chance at each step or null, and `uprights` a step
 * or null. `kinds` has a class, or null, for each move of the first curve.
 */
export function drawGraph(svg, { length, curves, uprights, kinds = [] }) {
  const width = Math.max(1, length);
  const x = (n) => `${(100 * n) / width}%`;
  const y = (chance) => `${100 - 100 * chance}%`;
  const lines = Object.entries(curves).map(([className, chances]) => {
    const points = chances.flatMap((chance, n) => (chance === null ? [] : [`${n},${1 - chance}`]));
    return shape("polyline", { class: className, points: points.join(" ") });
  });
  const [chances] = Object.values(curves);
  const marks = kinds.flatMap((kind, n) => {
    if (!kind) return [];
    const stretch = shape("line", { class: kind, x1: x(n), y1: y(chances[n]), x2: x(n + 1), y2: y(chances[n + 1]) });
    return [stretch, shape("circle", { class: kind, cx: x(n), cy: y(chances[n]), r: 3.5 })];
  });
  svg.replaceChildren(
    shape("svg", { viewBox: `0 0 ${width} 1`, preserveAspectRatio: "none" }, ...lines),
    ...Object.entries(uprights)
      .filter(([, step]) => step !== null)
      .map(([className, step]) => shape("line", { class: className, x1: x(step), x2: x(step), y1: 0, y2: "100%" })),
    ...marks,
  );
}
