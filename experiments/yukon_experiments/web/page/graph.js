// A review's chance of winning, move by move. The stretch from step n to n + 1 is move n + 1, marked by its kind.

import { shape } from "./dom.js";

export function drawGraph(svg, { start_chance, moves, fatal }, step) {
  const chances = [start_chance, ...moves.map((move) => move.win_chance)];
  const x = (n) => `${(100 * n) / moves.length}%`;
  const y = (chance) => `${100 - 100 * chance}%`;
  const points = chances.map((chance, n) => `${n},${1 - chance}`).join(" ");
  const stretched = { viewBox: `0 0 ${moves.length} 1`, preserveAspectRatio: "none" };
  const upright = (n, className) => shape("line", { class: className, x1: x(n), x2: x(n), y1: 0, y2: "100%" });
  const marks = moves.flatMap(({ kind }, n) => {
    if (!kind) return [];
    const stretch = shape("line", { class: kind, x1: x(n), y1: y(chances[n]), x2: x(n + 1), y2: y(chances[n + 1]) });
    return [stretch, shape("circle", { class: kind, cx: x(n), cy: y(chances[n]), r: 3.5 })];
  });
  svg.replaceChildren(
    shape("svg", stretched, shape("polygon", { points: `0,1 ${points} ${moves.length},1` }), shape("polyline", { points })),
    ...[0, 0.5, 1].flatMap((chance) => [
      shape("line", { class: "level", x1: 0, x2: "100%", y1: y(chance), y2: y(chance) }),
      shape("text", { x: -5, y: y(chance) }, `${100 * chance}%`),
    ]),
    ...(fatal ? [upright(fatal - 1, "fatal")] : []),
    upright(step, "now"),
    ...marks,
  );
}
