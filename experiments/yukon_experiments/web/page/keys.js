// The keys that act on the table. stage.js has the shortcuts of the buttons.

import { byId, isDialogOpen } from "./dom.js";
import { FOUNDATIONS } from "./table.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function neighbour(table, element, [across, down]) {
  const { pile } = element.dataset;
  if (!pile) return table.element.querySelector('[data-pile][tabindex="0"]');
  const ring = table.piles;
  const place = ring.indexOf(pile);
  if (across) return table.top(ring.at((place + across) % ring.length));
  const stops = table.stops(pile);
  const next = stops[stops.indexOf(element) + down];
  const isColumn = !FOUNDATIONS.includes(pile);
  if (!next && down < 0 && isColumn) return table.top(ring[Math.max(place + 4, ring.length - 4)]);
  if (!next && down > 0 && !isColumn) return table.stops(ring[Math.max(0, place - 4)])[0];
  return next;
}

export function listenToKeys({ table, game, hand, stage }) {
  addEventListener("keydown", (event) => {
    const { key, target, repeat } = event;
    if (event.altKey || event.ctrlKey || event.metaKey || isDialogOpen() || target.matches("input")) return;
    if (key in ARROWS) {
      event.preventDefault();
      neighbour(table, target, ARROWS[key])?.focus();
    } else if (key === "Escape") {
      game.inTurn(() => hand.drop());
    } else if ((key === " " || key === "Enter") && game.position?.ending && !stage.mode && !hand.holding && !target.closest("button")) {
      event.preventDefault();
      if (!repeat) byId("new").click();
    }
  });
}
