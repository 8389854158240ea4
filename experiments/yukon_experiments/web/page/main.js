// Wires the game, the table and the buttons together.

import { watchWaits } from "./api.js";
import { movesText, spokenMove } from "./cards.js";
import { WHAT_A_DEAL_IS, linkedText, parseDeal, randomDeal } from "./deals.js";
import { dialogActions, drawStatistics } from "./dialogs.js";
import { Game } from "./game.js";
import { Hand } from "./hand.js";
import { Help } from "./help.js";
import { listenToKeys } from "./keys.js";
import { notify, say, showWait, stand } from "./notice.js";
import * as saved from "./saved.js";
import { sound } from "./sounds.js";
import { clockText } from "./statistics.js";
import { load, save } from "./storage.js";
import { Table } from "./table.js";
import { onTouch } from "./touches.js";

const SAFE_PAUSE = 70; // milliseconds between two cards going home
const LONG_DEAL = 9; // digits
const WELCOME = "Drag or tap any face-up card onto the next higher of the other colour. Bring each suit home, Ace first.";

const byId = (id) => document.getElementById(id);
const table = new Table(byId("table"));
const game = new Game({ onChange: show, onError: showError });
const help = new Help(game, table, byId("agent"));
const hand = new Hand(table, {
  position: () => game.position,
  inTurn: (task) => game.inTurn(task),
  play: game.play,
  say,
  refuse(text) {
    notify(text);
    sound("refuse");
  },
});

function showError({ name, message }) {
  if (name !== "AbortError") notify(message, game.position ? {} : { "Try again": start });
}

/** What stands in the notice for as long as the position does. */
function showStanding() {
  const { record, position, bests, left } = game;
  const kept = left ? `Your game of deal ${left.deal} is kept, at move ${left.moves.length}.` : "";
  const wayBack = left ? { "Back to that game": () => game.inTurn(() => resume(left)) } : {};
  byId("undo").ariaDisabled = String(!record.moves.length && !left);
  if (position.ending === "won") {
    const remark = bests.length ? ` A new record: ${bests.join(" and ")}.` : record.helped ? " With help, so no record." : "";
    stand(`Won in ${clockText(record.seconds)}, with ${movesText(record.moves.length)}.${remark}`, { "New deal": actions.new });
  } else if (position.ending) {
    const ways = record.moves.length ? { Undo: actions.undo, "Where did it go wrong?": actions.winnable } : {};
    stand(`Stuck: no move can make progress. ${kept}`.trim(), { "New deal": actions.new, ...ways, ...wayBack });
  } else if (left) {
    stand(kept, wayBack);
  } else {
    stand(!record.counted && !load("statistics").played && WELCOME);
  }
}

function announce(cause) {
  const { record, position } = game;
  const last = record.moves.at(-1);
  const turned = table.element.querySelector(".turned:not(.announced)");
  turned?.classList.add("announced");
  const words = {
    opened: () => `Deal ${record.deal}`,
    followed: () => `Move ${record.moves.length}, played in another tab`,
    undone: () => "Undone",
    played: () => spokenMove(last) + (turned ? `; turned ${turned.ariaLabel}` : ""),
  };
  say([words[cause](), byId("notice-text").textContent].filter(Boolean).join(". "));
  if (cause === "undone") sound("undo");
  if (cause === "played") sound(position.ending === "won" ? "win" : last.endsWith(">F") ? "home" : "move");
}

function show(cause) {
  const { record, position } = game;
  if (cause === "opened") hand.drop();
  notify(null);
  showStanding(); // before the cards, as it decides how much room they have
  table.draw(position, cause === "opened" || cause === "followed");
  hand.moved();
  table.mark("hinted", []);
  table.mark("hinted-target", []);
  byId("deal").textContent = record.deal;
  byId("open-deal").classList.toggle("long", record.deal.length > LONG_DEAL);
  byId("moves").textContent = record.moves.length;
  byId("safe").ariaDisabled = String(!position.safe.length);
  showClock();
  announce(cause);
}

function showClock() {
  game.tick();
  byId("clock").textContent = clockText(game.record.seconds);
}

const showMute = () => (byId("mute").ariaPressed = String(load("settings").muted));

async function resume(record) {
  if (!(await game.resume(record))) notify("The stored game was damaged, so its deal starts again.");
}

/** Before the first move, what is undone is the leaving of the last game. */
function undo() {
  if (game.record.moves.length) return game.keep(-1);
  return game.position && game.left && resume(game.left);
}

async function sendSafeCardsHome() {
  if (!game.position?.safe.length) return say("No card is safe to send home");
  while (game.position.safe.length) {
    await game.play(game.position.safe[0]);
    await new Promise((done) => setTimeout(done, SAFE_PAUSE));
  }
}

const actions = {
  undo: () => game.inTurn(undo),
  hint: () => help.hint(),
  safe: () => game.inTurn(sendSafeCardsHome),
  new: () => game.inTurn(() => game.deal(randomDeal())),
  restart: () => game.inTurn(() => game.position && game.deal(game.record.deal)),
  winnable: () => help.winnable(),
  agent: () => help.toggleAgent(),
  mute() {
    save("settings", { muted: !load("settings").muted });
    showMute();
  },
  ...dialogActions(game, (record) => game.inTurn(() => resume(record))),
};

/** A link opens its deal, where an unwon game of it stands if there is one. It is then spent, so a reload resumes. */
function start() {
  return game.inTurn(async () => {
    const linked = linkedText();
    const deal = parseDeal(linked ?? "");
    const record = deal ? saved.all().find((one) => one.deal === deal && !one.won) : saved.toResume();
    await (record ? resume(record) : game.deal(deal ?? randomDeal()));
    history.replaceState(history.state, "", location.pathname);
    if (linked !== null && !deal) notify(`That link names no deal. ${WHAT_A_DEAL_IS}`);
  });
}

function followOtherTabs() {
  showMute();
  drawStatistics();
  game.inTurn(async () => {
    if (!game.position) return;
    await game.follow();
    showStanding();
  });
}

for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
listenToKeys({ table, game, hand, actions });
onTouch(() => help.stopAgent());
watchWaits((waiting) => {
  showWait(waiting);
  if (waiting) hand.settle();
});
addEventListener("storage", followOtherTabs);
addEventListener("hashchange", () => {
  help.stopAgent();
  start();
});
// A page that the browser had put to sleep has missed the storage events.
document.addEventListener("visibilitychange", () => (document.hidden ? game.saveClock() : followOtherTabs()));
showMute();
setInterval(showClock, 250);
start();
