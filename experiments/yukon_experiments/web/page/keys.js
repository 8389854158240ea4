// The keyboard: shortcuts, and the arrow keys that move the focus over the table.

import { COLUMNS, FOUNDATIONS } from "./table.js";

const SHORTCUTS = { u: "undo", r: "redo", h: "hint", a: "safe", n: "new", m: "mute" };
const WITH_CONTROL = { z: "undo", y: "redo" }; // and with Shift, Z redoes too
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function neighbour(table, element, [across, down]) {
  const { pile } = element.dataset;
  if (!pile) return table.element.querySelector('[data-pile][tabindex="0"]');
  const ring = [...COLUMNS, ...FOUNDATIONS];
  const place = ring.indexOf(pile);
  if (across) return table.top(ring.at((place + across) % ring.length));
  const stops = table.stops(pile);
  const next = stops[stops.indexOf(element) + down];
  if (!next && down < 0 && COLUMNS.includes(pile)) return table.top(FOUNDATIONS[Math.max(0, place - 3)]);
  if (!next && down > 0 && FOUNDATIONS.includes(pile)) return table.stops(COLUMNS[place - 4])[0];
  return next;
}

export function listenToKeys({ table, game, hand, stage, actions }) {
  addEventListener("keydown", (event) => {
    const { key, target, repeat } = event;
    if (event.altKey || document.querySelector("dialog[open]")) return;
    const action = SHORTCUTS[key.toLowerCase()];
    if (event.ctrlKey || event.metaKey) {
      const command = WITH_CONTROL[key.toLowerCase()];
      if (!command || stage.mode) return;
      event.preventDefault();
      actions[event.shiftKey ? "redo" : command]();
    } else if (stage.mode && key === "Escape") {
      stage.close();
    } else if (key in ARROWS) {
      if (target.matches("input")) return;
      event.preventDefault();
      neighbour(table, target, ARROWS[key])?.focus();
    } else if (stage.mode && action !== "mute") {
      return; // the game is not on the table
    } else if (action) {
      if (!repeat || action === "undo" || action === "redo") actions[action]();
    } else if (key === "Escape") {
      game.inTurn(() => hand.drop());
    } else if ((key === " " || key === "Enter") && game.position?.ending) {
      if (hand.holding || target.closest("button")) return;
      event.preventDefault();
      if (!repeat) actions.new();
    }
  });
}
