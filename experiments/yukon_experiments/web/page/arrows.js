// An arrow over the table, from a card to where it goes.

import { shape } from "./dom.js";

const HEAD = 13; // pixels
const BENDS = [-0.12, 0.12, 0.3, -0.3]; // of its length, so that arrows between the same cards stay apart

/** `from` and `to` are points in pixels. `plan` counts the plans that are drawn, and a `number` is written half way. */
export function arrow(from, to, className, plan, number) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const side = BENDS[plan % BENDS.length];
  const bend = { x: (from.x + to.x) / 2 + side * dy, y: (from.y + to.y) / 2 - side * dx };
  const angle = Math.atan2(to.y - bend.y, to.x - bend.x);
  const barb = (turn) => `${to.x - HEAD * Math.cos(angle + turn)},${to.y - HEAD * Math.sin(angle + turn)}`;
  const d = `M${from.x},${from.y} Q${bend.x},${bend.y} ${to.x},${to.y} M${barb(0.5)} L${to.x},${to.y} L${barb(-0.5)}`;
  const [x, y] = ["x", "y"].map((axis) => (from[axis] + 2 * bend[axis] + to[axis]) / 4);
  const label = number ? [shape("circle", { cx: x, cy: y, r: 9 }), shape("text", { x, y }, number)] : [];
  return shape("g", { class: className }, shape("path", { class: "edge", d }), shape("path", { d }), ...label);
}
