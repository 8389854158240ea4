// The dialogs: the menu, opening a deal or a saved game, the statistics, and how to play.

import { movesText } from "./cards.js";
import { WHAT_A_DEAL_IS, parseDeal, traitsOf } from "./deals.js";
import { byId, make, openDialog } from "./dom.js";
import * as saved from "./saved.js";
import * as statistics from "./statistics.js";
import { loadFromFile, saveToFile } from "./transfer.js";

/** Returns the actions of the buttons that belong to the dialogs, by id. `onLoaded` is called after a file was read. */
export function dialogActions(game, { openDeal, onLoaded }) {
  function buttonFor(record) {
    const { deal, moves, seconds } = record;
    const facts = [deal ? `Deal ${deal}` : "Entered position", ...traitsOf(record), movesText(moves.length), statistics.clockText(seconds)];
    const onclick = () => {
      byId("deal-dialog").close();
      game.inTurn(() => game.resume(record));
    };
    return make("button", { type: "button", onclick }, facts.join(" · "));
  }

  function openGames() {
    for (const [id, won] of [["unfinished-games", false], ["won-games", true]]) {
      const others = saved.all().filter((other) => other.id !== game.record.id && saved.isBegun(other) && other.won === won);
      byId(id).parentElement.hidden = !others.length;
      byId(id).replaceChildren(...others.map(buttonFor));
    }
    byId("deal-number").value = byId("deal-error").textContent = "";
    openDialog("deal-dialog");
  }

  // The menu goes before its button acts, or it would take the focus back from whatever that opens.
  byId("menu").addEventListener("click", ({ target }) => target.matches("button, dialog") && byId("menu").close(), true);
  byId("deal-form").addEventListener("submit", (event) => {
    if (event.submitter?.value === "close") return;
    event.preventDefault();
    const deal = parseDeal(byId("deal-number").value);
    if (!deal) return void (byId("deal-error").textContent = WHAT_A_DEAL_IS);
    byId("deal-dialog").close();
    openDeal(deal);
  });
  byId("saved-file").addEventListener("change", ({ target }) =>
    game.inTurn(async () => {
      const [file] = target.files;
      if (file) byId("transfer-result").textContent = await loadFromFile(file);
      target.value = ""; // or the same file could not be chosen again
      onLoaded();
    }),
  );

  return {
    "open-menu": () => openDialog("menu"),
    "open-help": () => openDialog("help-dialog"),
    "open-deal": openGames,
    "open-games": openGames,
    "open-statistics"() {
      statistics.draw();
      byId("transfer-result").textContent = "";
      openDialog("statistics-dialog");
    },
    "save-file"() {
      game.saveClock();
      saveToFile();
    },
    "load-file": () => byId("saved-file").click(),
    "reset-statistics"() {
      if (confirm("Reset all statistics?")) statistics.reset();
      statistics.draw();
    },
  };
}
