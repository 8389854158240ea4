// Wires the game, the table and the buttons together.

import { Advice } from "./advice.js";
import { watchWaits } from "./api.js";
import { movesText, spokenMove } from "./cards.js";
import { GRADES, WHAT_A_DEAL_IS, linkedText, parseDeal, randomDeal } from "./deals.js";
import { dialogActions, drawStatistics } from "./dialogs.js";
import { byId, onClicks } from "./dom.js";
import { Entry } from "./entry.js";
import { Game } from "./game.js";
import { Hand } from "./hand.js";
import { Help } from "./help.js";
import { listenToKeys } from "./keys.js";
import { Naming } from "./naming.js";
import { notify, offer, say, showStorage, showWait, stand, watchFocus } from "./notice.js";
import { Reviewing } from "./reviewing.js";
import * as saved from "./saved.js";
import { sound } from "./sounds.js";
import { Stage } from "./stage.js";
import { bookOf, clockText } from "./statistics.js";
import { isStored, load, loadTabGame, save } from "./storage.js";
import { Table } from "./table.js";
import { Watching } from "./watching.js";
import { cancel, work } from "./work.js";

const SAFE_PAUSE = 70; // milliseconds between two cards going home
const LONG_DEAL = 9; // digits
const UNSTORED = "The browser's storage is full or blocked, so it cannot keep this game: games and statistics last only until the page closes.";
const SETTINGS = { mute: "muted", "one-tap": "oneTap" }; // by the id of its button
const WELCOME = "Drag or tap any face-up card onto the next higher of the other colour. Bring each suit home, Ace first.";

const table = new Table(byId("table"));
const game = new Game({ onChange: show, onError: showError });
const help = new Help(game, table);
const stage = new Stage(table, changeStage);
const advice = new Advice(table, game);
const naming = new Naming(table, game, stage, new Entry(table, game, stage));
const review = new Reviewing(table, game, stage, isWaitingAt);
const watching = new Watching(table, game, stage);
const hand = new Hand(table, {
  position: () => (stage.mode ? null : game.position),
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

/** Whether a slow answer may take the table: the player has not moved on, or turned to something else. */
function isWaitingAt(position) {
  return position === game.position && !stage.mode && !hand.busy && !document.querySelector("dialog[open]");
}

function leftText({ deal, grade, moves, decided }) {
  const name = !deal ? "entered position" : moves.length || !grade ? `game of deal ${deal}` : `${grade} deal ${deal}`;
  return `Your ${name} ${isStored() ? "is kept," : "stands"} at move ${moves.length}${decided ? ", and is as good as won" : ""}.`;
}

function winRemark(record, bests) {
  if (bests.length) return ` A new record: ${bests.join(" and ")}.`;
  if (record.agentFrom !== null) return " The agent played in it, so it is counted apart.";
  return !bookOf(record) ? " Outside the statistics." : record.helped ? " With help, so no record." : "";
}

/** Says so for as long as something could not be stored, and once if older games had to go. */
function checkStorage() {
  const gone = saved.makeRoom();
  const [label, backUp] = ["Save to a file", actions["save-file"]];
  if (gone) offer(`The browser's storage is full, so ${gone === 1 ? "the oldest game" : `the ${gone} oldest games`} made room for this one.`, label, backUp);
  showStorage(!isStored() && UNSTORED, { [label]: backUp });
}

/** What stands in the notice for as long as the position does. */
function showStanding() {
  const { record, position, bests, left } = game;
  if (stage.mode) return stand(null);
  const kept = left ? leftText(left) : "";
  const wayBack = left ? { "Back to that game": () => game.inTurn(() => resume(left)) } : {};
  byId("undo").ariaDisabled = String(!record.moves.length && !left);
  byId("redo").ariaDisabled = String(!game.redoable);
  if (position.ending === "won") {
    const ways = { "New deal": actions.new, Review: review.ask };
    stand(`Won in ${clockText(record.seconds)}, with ${movesText(record.moves.length)}.${winRemark(record, bests)}`, ways);
  } else if (position.ending) {
    const ways = record.moves.length ? { Undo: actions.undo, Review: review.ask } : {};
    stand(`Stuck: no move can make progress. ${kept}`.trim(), { "New deal": actions.new, ...ways, ...wayBack });
  } else if (position.decided && !position.asks) {
    stand(`As good as won: every card can go home. ${kept}`.trim(), { "Finish it": actions.safe, ...wayBack });
  } else if (watching.partner) {
    const text = position.asks ? `${watching.partner.name} has turned a card that only you can see.` : "You have taken over.";
    stand(`${text}${bookOf(record) || position.asks ? "" : " This game is outside the statistics."}`, { [`Hand back to ${watching.partner.name}`]: watching.handOver });
  } else if (left) {
    stand(kept, wayBack);
  } else {
    stand(!saved.all().some(saved.isBegun) && !load("statistics").played && WELCOME);
  }
}

function announce(cause) {
  const { record, position } = game;
  const last = record.moves.at(-1);
  const turned = table.element.querySelector(".turned:not(.announced)");
  turned?.classList.add("announced");
  const words = {
    opened: () => (record.deal ? `Deal ${record.deal}` : "Entered position"),
    renamed: () => "Card named",
    followed: () => `Move ${record.moves.length}, played in another tab`,
    undone: () => "Undone",
    played: () => spokenMove(last) + (turned ? `; turned ${turned.ariaLabel}` : ""),
  };
  say([words[cause](), position.asks && byId("turned-title").textContent, byId("notice-text").textContent].filter(Boolean).join(". "));
  if (cause === "undone") sound("undo");
  if (cause === "played") sound(position.ending === "won" ? "win" : last.endsWith(">F") ? "home" : "move");
}

function clearMarks() {
  for (const className of ["hinted", "hinted-target"]) table.mark(className, []);
}

function drawGame(fresh) {
  const { record, position } = game;
  const kind = saved.kindOf(record) ?? (record.board && "entered");
  notify(null);
  showStanding(); // before the cards, as these decide how much room they have
  naming.show();
  table.draw(position, fresh);
  advice.show();
  hand.moved();
  clearMarks();
  if (position.asks) table.mark("hinted-target", [table.last(position.asks.column)]);
  byId("title").textContent = kind ? `Yukon · ${kind}` : "Yukon solitaire";
  byId("deal").textContent = record.deal;
  byId("open-deal").classList.toggle("long", record.deal?.length > LONG_DEAL);
  byId("moves").textContent = record.moves.length;
  byId("safe").ariaDisabled = String(!position.safe.length);
  showClock();
}

function changeStage() {
  hand.drop();
  if (!stage.mode) return game.position && drawGame(true);
  byId("title").textContent = stage.mode.title;
  advice.pause();
  clearMarks();
  notify(null);
  stand(null);
}

function show(cause) {
  for (const question of ["hint", "winnable"]) cancel(question); // they were about the position before
  checkStorage();
  if (cause === "opened") {
    hand.drop();
    advice.wanted = game.record.board !== null;
  }
  // Only what the player asked for ends a mode: not another tab's move, nor one that was on its way.
  if (stage.mode && stage.mode !== naming && cause !== "opened") return;
  if (stage.mode) stage.close();
  else drawGame(cause === "opened" || cause === "followed");
  announce(cause);
}

function showClock() {
  game.tick();
  byId("clock").textContent = clockText(game.record.seconds);
}

function showSettings() {
  for (const [id, name] of Object.entries(SETTINGS)) byId(id).ariaPressed = String(load("settings")[name]);
}

function toggle(name) {
  save("settings", { ...load("settings"), [name]: !load("settings")[name] });
  showSettings();
}

async function resume(record) {
  if (!(await game.resume(record))) notify("The stored game was damaged, so its deal starts again.");
}

/** Where an unwon game of the deal stands, it goes on. */
function openDeal(deal) {
  const record = saved.all().find((one) => one.deal === deal && !one.won && !one.practice);
  return record ? resume(record) : game.start({ deal });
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

/** With a grade, the server looks for a deal that is proved winnable. */
async function newGame(grade) {
  cancel("deal");
  if (!grade) return game.inTurn(() => game.start({ deal: randomDeal() }));
  const { position } = game;
  const { deal } = await work("deal", { grade }, `Looking for a winnable deal: ${grade}…`);
  const open = () => game.inTurn(() => game.start({ deal, grade }));
  if (isWaitingAt(position)) open();
  else offer(`Your ${grade} deal is ready.`, "Play it", open);
}

const actions = {
  undo: () => game.inTurn(undo),
  redo: () => game.inTurn(() => game.redoable && game.play(game.redoable)),
  hint: () => help.hint(),
  safe: () => game.inTurn(sendSafeCardsHome),
  new: () => newGame(game.record.grade).catch(showError),
  "new-any": () => newGame(null),
  ...Object.fromEntries(GRADES.map((grade) => [`new-${grade}`, () => newGame(grade).catch(showError)])),
  restart: () => game.inTurn(() => game.position && game.restart()),
  winnable: () => help.winnable(),
  ...Object.fromEntries(Object.entries(SETTINGS).map(([id, name]) => [id, () => toggle(name)])),
  ...dialogActions(game, {
    resume: (record) => game.inTurn(() => resume(record)),
    openDeal: (deal) => game.inTurn(() => openDeal(deal)),
    onLoaded: followOtherTabs,
  }),
};

/** A link opens its deal, and is then spent, so that a reload resumes. Under `yukon watch` a new tab watches. */
function start() {
  return game.inTurn(async () => {
    const linked = linkedText();
    const comesToWatch = document.body.dataset.listed && linked === null && !loadTabGame();
    const watched = new URLSearchParams(location.search).get("watch") ?? (comesToWatch ? "1" : null);
    const [deal, record] = [parseDeal(linked ?? ""), saved.toResume()];
    await (deal ? openDeal(deal) : record ? resume(record) : game.start({ deal: randomDeal() }));
    history.replaceState(history.state, "", location.pathname);
    if (linked !== null && !deal) notify(`That link names no deal. ${WHAT_A_DEAL_IS}`);
    await game.noteDecided();
    if (watched !== null) await watching.openListed(Math.max(0, parseInt(watched) - 1 || 0));
  });
}

function followOtherTabs() {
  showSettings();
  drawStatistics();
  game.inTurn(async () => {
    if (!game.position) return;
    await game.follow();
    checkStorage();
    showStanding();
  });
}

onClicks(actions);
listenToKeys({ table, game, hand, stage, actions });
watchFocus(table.focus);
watchWaits((waiting) => {
  showWait(waiting);
  if (waiting) hand.settle();
});
addEventListener("storage", followOtherTabs);
addEventListener("hashchange", start);
// A page that the browser had put to sleep has missed the storage events.
document.addEventListener("visibilitychange", () => (document.hidden ? game.saveClock() : followOtherTabs()));
showSettings();
setInterval(showClock, 250);
start();
