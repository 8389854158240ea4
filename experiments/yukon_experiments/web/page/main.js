// Wires the game, the table and the buttons together.

import { spokenMove } from "./cards.js";
import { Game } from "./game.js";
import { Hand } from "./hand.js";
import { Help } from "./help.js";
import { notify, say } from "./notice.js";
import { sound } from "./sounds.js";
import * as statistics from "./statistics.js";
import { isDeal, load, save } from "./storage.js";
import { Table } from "./table.js";

const RANDOM_DEALS = 999_999;
const SAFE_PAUSE = 70; // milliseconds between two cards going home
const KEYS = { u: "undo", h: "hint", a: "safe", n: "new", m: "mute" };

const byId = (id) => document.getElementById(id);
const table = new Table(byId("table"));
const game = new Game({ onChange: show, onError: ({ message }) => notify(message, game.position ? {} : { "Try again": start }) });
const help = new Help(game, table, byId("agent"));
const hand = new Hand(table, {
  moves: () => game.position?.moves ?? [],
  inTurn: (task) => game.position && byPlayer(task),
  play: game.play,
  say,
  refuse(text) {
    say(text);
    sound("refuse");
  },
});
let movesShown = 0;

/** Whatever the player does takes the game back from the agent. */
function byPlayer(task) {
  help.stopAgent();
  return game.inTurn(task);
}

function showEnding() {
  const { record, position, bests } = game;
  if (position.ending === "won") {
    const time = statistics.clockText(record.seconds);
    const remark = bests.length ? ` A new record: ${bests.join(" and ")}.` : record.helped ? " With help, so no record." : "";
    notify(`Won in ${time}, with ${record.moves.length} moves.${remark}`, { "New deal": actions.new });
  } else if (position.ending) {
    const ways = record.moves.length ? { Undo: actions.undo, "Where did it go wrong?": actions.winnable } : {};
    notify("Stuck: no move can make progress.", { "New deal": actions.new, ...ways });
  } else {
    notify(null);
  }
}

function show(fresh) {
  const { record, position } = game;
  const last = record.moves.at(-1);
  table.draw(position, fresh);
  hand.moved();
  table.mark("hinted", []);
  table.mark("hinted-target", []);
  byId("deal").textContent = record.deal;
  byId("moves").textContent = record.moves.length;
  byId("undo").ariaDisabled = String(!last);
  byId("safe").ariaDisabled = String(!position.safe.length);
  showClock();
  if (fresh) {
    say(`Deal ${record.deal}`);
  } else if (record.moves.length < movesShown) {
    say("Undone");
    sound("undo");
  } else {
    const turned = table.element.querySelector(".turned:not(.announced)");
    turned?.classList.add("announced");
    say(spokenMove(last) + (turned ? `; turned ${turned.ariaLabel}` : ""));
    sound(position.ending === "won" ? "win" : last.endsWith(">F") ? "home" : "move");
  }
  movesShown = record.moves.length;
  showEnding();
}

function showClock() {
  game.tick();
  byId("clock").textContent = statistics.clockText(game.record.seconds);
}

const randomDeal = () => String(1 + Math.floor(Math.random() * RANDOM_DEALS));

async function sendSafeCardsHome() {
  if (!game.position?.safe.length) return say("No card is safe to send home");
  while (game.position.safe.length) {
    await game.play(game.position.safe[0]);
    await new Promise((done) => setTimeout(done, SAFE_PAUSE));
  }
}

const actions = {
  undo: () => byPlayer(() => game.record.moves.length && game.keep(-1)),
  hint: () => help.hint(),
  safe: () => byPlayer(sendSafeCardsHome),
  new: () => byPlayer(() => game.deal(randomDeal())),
  restart: () => byPlayer(() => game.position && game.deal(game.record.deal)),
  winnable: () => help.winnable(),
  agent: () => help.toggleAgent(),
  mute() {
    save("settings", { muted: !load("settings").muted });
    byId("mute").ariaPressed = String(load("settings").muted);
  },
  "open-help": () => byId("help-dialog").showModal(),
  "open-deal"() {
    byId("deal-number").value = byId("deal-error").textContent = "";
    byId("deal-link").value = `${location.origin}/?deal=${game.record.deal}`;
    byId("deal-dialog").showModal();
  },
  "open-statistics"() {
    statistics.draw(byId("statistics"));
    byId("statistics-dialog").showModal();
  },
  "reset-statistics"() {
    if (confirm("Reset all statistics?")) statistics.reset();
    statistics.draw(byId("statistics"));
  },
};
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);

const NO_DEAL = "A deal is a whole number from 1 to 10²⁰.";
const cleanDeal = (typed) => typed.replace(/^\s*#?0*|[\s,]/g, "");

byId("deal-link").addEventListener("focus", ({ target }) => target.select());
byId("deal-form").addEventListener("submit", (event) => {
  if (event.submitter?.value === "close") return;
  event.preventDefault();
  const deal = cleanDeal(byId("deal-number").value);
  if (!isDeal(deal)) return void (byId("deal-error").textContent = NO_DEAL);
  byId("deal-dialog").close();
  byPlayer(() => game.deal(deal));
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  const action = KEYS[event.key.toLowerCase()];
  const onControl = event.target.matches("button:not([data-pile]):focus-visible");
  if (action) {
    if (!event.repeat || action === "undo") actions[action]();
  } else if (event.key === "Escape") {
    game.inTurn(() => hand.drop());
  } else if (event.key === " " || event.key === "Enter") {
    if (game.running || onControl) return;
    event.preventDefault();
    if (!event.repeat) actions.new();
  } else if (event.key.startsWith("Arrow") && !event.target.dataset.pile) {
    table.element.querySelector('[data-pile][tabindex="0"]')?.focus();
  }
});
// A button that was clicked gives the focus up, or Space would press it again instead of dealing.
addEventListener("click", ({ target, detail }) => detail && target.closest("nav button")?.blur());

/** A link's deal replaces the stored game, unless it is that game. The link is then spent, so a reload resumes. */
function start() {
  return game.inTurn(async () => {
    const linked = new URLSearchParams(location.search).get("deal");
    const wanted = isDeal(cleanDeal(linked ?? "")) ? cleanDeal(linked) : null;
    const stored = game.record.deal;
    const resumed = (!wanted || (wanted === stored && !game.record.won)) && (await game.resume());
    if (!resumed) await game.deal(wanted ?? stored ?? randomDeal());
    history.replaceState(null, "", location.pathname);
    if (linked !== null && !wanted) notify(`That link names no deal. ${NO_DEAL}`);
    else if (!resumed && !wanted && stored) notify("The stored game was damaged, so its deal starts again.");
  });
}

byId("mute").ariaPressed = String(load("settings").muted);
setInterval(showClock, 250);
document.addEventListener("visibilitychange", () => document.hidden && game.save());
start();
