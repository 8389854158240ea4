// Wires the game, the table, the buttons and the address together.

import * as address from "./address.js";
import { Advice } from "./advice.js";
import { isRefusal, isUnanswered, serverAnswers, watchServer } from "./api.js";
import { movesText, spelled, spokenMove } from "./cards.js";
import { FULL_RANKS, GRADES, MINI_RANKS, WHAT_A_DEAL_IS, parseDeal, randomDeal, rulesOf, sameRules, traitsOf } from "./deals.js";
import { dialogActions } from "./dialogs.js";
import { byId, guardSecondTaps, isDialogOpen, onClicks } from "./dom.js";
import { Entry } from "./entry.js";
import { Game } from "./game.js";
import { Hand } from "./hand.js";
import { Help } from "./help.js";
import { listenToKeys } from "./keys.js";
import { Naming } from "./naming.js";
import { notify, offer, say, showStorage, showWait, stand } from "./notice.js";
import { Reviewing } from "./reviewing.js";
import * as saved from "./saved.js";
import { sound } from "./sounds.js";
import { Stage } from "./stage.js";
import * as statistics from "./statistics.js";
import { flush, load, save } from "./storage.js";
import { Table } from "./table.js";
import { upgradeStorage } from "./transfer.js";
import { Watching, describe } from "./watching.js";
import { cancel, work } from "./work.js";

const SAFE_PAUSE = 70; // milliseconds between two cards going home
const LONG_DEAL = 9; // digits
const UNSTORED = "The browser's storage is full or blocked, so it cannot keep this game after the page closes.";
const SETTINGS = { mute: "muted", "one-tap": "oneTap" }; // by the id of its button
const WELCOME = "Drag or tap any face-up card onto the next higher of the other colour. Bring each suit home, Ace first.";

guardSecondTaps(); // before any other listener
const table = new Table(byId("table"));
const isPaused = () => document.hidden || isDialogOpen() || Boolean(stage.mode);
const game = new Game({ onChange: show, onError: showError, onIdle: showAddress, isPaused });
const help = new Help(game, table);
const stage = new Stage(table, changeStage);
const advice = new Advice(table, game);
const naming = new Naming(table, game, stage, new Entry(table, game, stage));
const review = new Reviewing(table, game, stage, { isWaitingAt, onStep: showAddress });
const watching = new Watching(table, game, stage, { resumeOwn, onStep: showAddress });
const hand = new Hand(table, {
  position: () => (stage.mode ? null : game.position),
  inTurn: (task) => game.inTurn(task),
  play: game.play,
  say,
  // The server has the rules, and so the reason.
  refuse: (move) => game.play(move).catch((error) => {
    showError(isRefusal(error) ? new Error(`${spelled(error.message.replace(/^move \d+: /, ""))}.`) : error);
    sound("refuse");
  }),
});
let arriving = false; // the view comes from the address, so it makes no new entry in the history

/** A server that does not answer has a notice of its own, which goes when it is back. */
function showError(error) {
  if (error.name !== "AbortError" && !isUnanswered(error)) notify(error.message, game.position ? {} : { "Try again": followAddress });
}

/** Whether a slow answer may take the table: the player has not moved on, or turned to something else. */
function isWaitingAt(position) {
  return position === game.position && !stage.mode && !hand.busy && !isDialogOpen();
}

function leftText({ deal, grade, moves, decided }) {
  const name = !deal ? "entered position" : moves.length || !grade ? `game of deal ${deal}` : `${grade} deal ${deal}`;
  return `Your ${name} ${flush() ? "is kept," : "stands"} at move ${moves.length}${decided ? ", and is as good as won" : ""}.`;
}

function winRemark(record, bests) {
  if (bests.length) return ` A new record: ${bests.join(" and ")}.`;
  if (!statistics.kindOf(record)) return " Outside the statistics.";
  return record.agentFrom !== null ? " The agent played in it, so it is counted apart." : record.helped ? " With help, so no record." : "";
}

/** No game that the player has begun is deleted unless they ask for it, and they can save it to a file first. */
function checkStorage() {
  if (!flush()) saved.makeRoom(saved.spare().filter((other) => !saved.isBegun(other)));
  const deleteOld = () => {
    notify(`Old games deleted: ${saved.makeRoom(saved.spare())}. They still count in the statistics.`);
    checkStorage();
  };
  const isFull = !flush();
  showStorage(isFull && UNSTORED, { "Save to a file": actions["save-file"], ...(isFull && saved.spare().length && { "Delete old games": deleteOld }) });
}

/** Shows what stands in the notice for as long as the position does. */
function showStanding() {
  const { record, position, bests, left } = game;
  if (stage.mode) return stand(null);
  const { partner } = watching.view;
  const kept = left ? leftText(left) : "";
  const wayBack = left ? { "Back to that game": () => game.inTurn(() => game.resume(left)) } : {};
  byId("undo").ariaDisabled = String(!record.moves.length && !left);
  byId("redo").ariaDisabled = String(!game.redoable);
  if (position.ending === "won") {
    const ways = { "New deal": actions.new, Review: review.ask };
    stand(`Won in ${statistics.clockText(record.seconds)}, with ${movesText(record.moves.length)}.${winRemark(record, bests)}`, ways);
  } else if (position.ending) {
    const ways = record.moves.length ? { Undo: actions.undo, Review: review.ask } : {};
    stand(`Stuck: no move can make progress. ${kept}`.trim(), { "New deal": actions.new, ...ways, ...wayBack });
  } else if (position.decided) {
    stand(`As good as won: every card can go home. ${kept}`.trim(), { "Finish it": actions.safe, ...wayBack });
  } else if (partner) {
    const outside = statistics.kindOf(record) ? "" : " This game is outside the statistics.";
    stand(position.asks ? "A card has turned that only you can see." : `You have taken over.${outside}`, { [`Hand back to ${partner}`]: watching.handOver });
  } else if (left) {
    stand(kept, wayBack);
  } else {
    stand(!saved.all().some(saved.isBegun) && WELCOME);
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

const clearMarks = () => ["hinted", "hinted-target"].forEach((className) => table.mark(className, []));

function drawGame(fresh) {
  const { record, position } = game;
  const traits = record.board && !record.practice ? ["entered"] : traitsOf(record).slice(0, 2);
  notify(null);
  showStanding(); // before the cards, as these decide how much room they have
  naming.show();
  table.draw(position, fresh);
  advice.show();
  hand.moved();
  clearMarks();
  if (position.asks) table.mark("hinted-target", [table.last(position.asks.column)]);
  byId("title").textContent = traits.length ? ["Yukon", ...traits].slice(-2).join(" · ") : "Yukon solitaire";
  byId("deal").textContent = record.deal;
  byId("open-deal").classList.toggle("long", record.deal?.length > LONG_DEAL);
  byId("moves").textContent = record.moves.length;
  byId("safe").ariaDisabled = String(!position.safe.length);
  showClock();
}

/** Hints and verdicts are about one position on the table. */
const cancelHelp = () => ["hint", "winnable"].forEach(cancel);

function changeStage() {
  hand.drop();
  cancelHelp();
  if (!stage.mode) {
    if (game.position) drawGame(true);
    return showAddress();
  }
  byId("title").textContent = stage.mode.title;
  advice.pause();
  clearMarks();
  notify(null);
  stand(null);
}

function show(cause) {
  cancelHelp();
  checkStorage();
  if (cause === "watched") return;
  if (cause === "opened") {
    hand.drop();
    advice.wanted = game.record.board !== null;
  } else if (stage.mode && stage.mode !== naming) {
    // Only what the player asked for ends a mode: not another tab's move, nor one that was on its way.
    return stage.mode === watching.watch && watching.follow();
  }
  if (stage.mode) stage.close();
  else drawGame(cause === "opened" || cause === "followed");
  announce(cause);
}

function showClock() {
  game.tick();
  byId("clock").textContent = statistics.clockText(game.record.seconds);
}

function showSettings() {
  for (const [id, name] of Object.entries(SETTINGS)) byId(id).ariaPressed = String(load("settings")[name]);
}

function toggle(name) {
  save("settings", { ...load("settings"), [name]: !load("settings")[name] });
  showSettings();
}

/** Where an unwon game of the deal stands, it goes on. */
function openDeal(deal, rules) {
  const games = saved.all().filter((one) => one.deal === deal && sameRules(one, rules) && !one.won && !one.practice);
  const record = games.find(saved.isBegun) ?? games[0];
  return record ? game.resume(record) : game.start({ deal, ...rules });
}

/** Opens the player's last game, or a new one. If the view names rules, the game has those. */
function resumeOwn(view = {}) {
  const rules = address.rulesIn(view);
  const record = saved.all().find((one) => !one.watched && (!(view.ranks || view.return) || sameRules(one, rules)));
  return record ? game.resume(record) : game.start({ deal: randomDeal(), ...rules });
}

/** Before the first move, what is undone is the leaving of the last game. */
function undo() {
  if (game.record.moves.length) return game.keep(-1);
  return game.left && game.resume(game.left);
}

async function sendSafeCardsHome() {
  if (!game.position?.safe.length) return say("No card is safe to send home");
  while (game.position.safe.length && !stage.mode) {
    await game.play(game.position.safe[0]);
    await game.follow(); // in case another tab moved first
    await new Promise((done) => setTimeout(done, SAFE_PAUSE));
  }
}

/** With a grade, the server looks for a full deal that is proved winnable. */
async function newGame({ grade, ...rules }) {
  cancel("deal");
  if (!grade) return game.inTurn(() => game.start({ deal: randomDeal(), ...address.rulesIn({}), ...rules }));
  const { position } = game;
  const { deal } = await work("deal", { grade }, `Looking for a winnable deal: ${grade}…`).catch((error) => showError(error) ?? {});
  const open = () => game.inTurn(() => game.start({ deal, grade }));
  if (deal && isWaitingAt(position)) open();
  else if (deal) offer(`Your ${grade} deal is ready.`, { "Play it": open });
}

const actions = {
  undo: () => game.inTurn(undo),
  redo: () => game.inTurn(() => game.redoable && game.play(game.redoable)),
  hint: () => help.hint(),
  safe: () => game.inTurn(sendSafeCardsHome),
  new: () => newGame({ grade: game.record.grade, ...rulesOf(game.record) }),
  ...Object.fromEntries(GRADES.map((grade) => [`new-${grade}`, () => newGame({ grade })])),
  ...Object.fromEntries([FULL_RANKS, ...MINI_RANKS].map((ranks) => [`new-${ranks}`, () => newGame({ ranks })])),
  restart: () => game.inTurn(() => game.position && game.restart()),
  winnable: () => help.winnable(),
  ...Object.fromEntries(Object.entries(SETTINGS).map(([id, name]) => [id, () => toggle(name)])),
  ...dialogActions(game, { openDeal: (deal) => game.inTurn(() => openDeal(deal, rulesOf(game.record))), onLoaded: followOtherTabs }),
};

function showAddress() {
  if (game.pending || !game.position) return;
  address.write({ ...address.viewOf(game.record), game: game.record.id, ...watching.view, ...review.view }, arriving);
  arriving = false;
}

/** Shows a view. Its game may be missing from this browser, as in a shared link: then its deal opens. */
async function openView(view) {
  const [deal, rules, record] = [parseDeal(view.deal ?? ""), address.rulesIn(view), saved.find(view.game)];
  const own = record && !record.watched && record.deal === deal && sameRules(record, rules) ? record : null;
  stage.close();
  if (view.mode === "watch") return watching.open(view, !view.game && !view.move, view.partner && own);
  if (own) {
    await game.resume(own);
  } else if (view.list && !deal) {
    const { start, sides } = await describe(view);
    await game.start({ ...start, moves: sides[0]?.moves ?? [], practice: true });
  } else {
    await (deal ? openDeal(deal, rules) : resumeOwn(view));
  }
  if (own) watching.setContext(view);
  showStanding();
  if (view.deal !== undefined && !deal) notify(`That link names no deal. ${WHAT_A_DEAL_IS}`);
  if (own && view.mode === "review") review.ask(view);
}

function followAddress() {
  const view = address.read();
  game.inTurn(async () => {
    arriving = true;
    await openView(view).catch(async (error) => {
      if (!game.position && !isUnanswered(error)) await resumeOwn();
      throw error;
    });
  });
}

function followOtherTabs() {
  showSettings();
  if (byId("statistics-dialog").open) statistics.draw();
  game.inTurn(async () => {
    if (!game.position) return;
    await game.follow();
    checkStorage();
    showStanding();
  });
}

onClicks(actions);
listenToKeys({ table, game, hand, stage });
watchServer((text, isBack) => {
  showWait(text);
  if (!serverAnswers()) hand.settle();
  if (isBack && !game.position) followAddress();
  else if (isBack && !stage.mode) advice.show();
});
addEventListener("storage", followOtherTabs);
addEventListener("popstate", followAddress);
// A page that the browser had put to sleep has missed the storage events.
document.addEventListener("visibilitychange", () => (document.hidden ? game.saveClock() : followOtherTabs()));
upgradeStorage();
showSettings();
setInterval(showClock, 250);
followAddress();
