// The dialogs: opening a deal or a saved game, the statistics, and how to play.

import { movesText } from "./cards.js";
import { WHAT_A_DEAL_IS, linkTo, parseDeal } from "./deals.js";
import * as saved from "./saved.js";
import * as statistics from "./statistics.js";

const byId = (id) => document.getElementById(id);

function open(id) {
  byId(id).showModal();
  byId(id).scrollTop = 0;
}

export const drawStatistics = () => statistics.draw(byId("statistics"));

/** Gives the actions of the buttons that belong to the dialogs, by id. */
export function dialogActions(game, resume) {
  function buttonFor(record) {
    const textContent = `Deal ${record.deal} · ${movesText(record.moves.length)} · ${statistics.clockText(record.seconds)}`;
    const onclick = () => {
      byId("deal-dialog").close();
      resume(record);
    };
    return Object.assign(document.createElement("button"), { type: "button", textContent, onclick });
  }

  byId("deal-link").addEventListener("focus", ({ target }) => target.select());
  byId("deal-form").addEventListener("submit", (event) => {
    if (event.submitter?.value === "close") return;
    event.preventDefault();
    const deal = parseDeal(byId("deal-number").value);
    if (!deal) return void (byId("deal-error").textContent = WHAT_A_DEAL_IS);
    byId("deal-dialog").close();
    game.inTurn(() => game.deal(deal));
  });

  return {
    "open-help": () => open("help-dialog"),
    "open-deal"() {
      const others = saved.unfinished().filter(({ id }) => id !== game.record.id);
      byId("unfinished").hidden = !others.length;
      byId("unfinished-games").replaceChildren(...others.map(buttonFor));
      byId("deal-number").value = byId("deal-error").textContent = "";
      byId("deal-link").value = game.position ? linkTo(game.record.deal) : "";
      open("deal-dialog");
    },
    "open-statistics"() {
      drawStatistics();
      open("statistics-dialog");
    },
    "reset-statistics"() {
      if (confirm("Reset all statistics?")) statistics.reset();
      drawStatistics();
    },
  };
}
