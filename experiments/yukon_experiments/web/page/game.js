// This tab's game: its moves, its clock, and its place in the statistics.
// Other tabs may show the same game, so the saved record is the truth, and each change starts from it.

import { Refusal, about, ask, samePlay, serverAnswers } from "./api.js";
import { withoutColumn } from "./cards.js";
import { randomDeal } from "./deals.js";
import * as saved from "./saved.js";
import { bookOf, countWin } from "./statistics.js";
import { blank, saveTabGame } from "./storage.js";

const LONGEST_TICK = 2000; // milliseconds; after a longer gap the machine was asleep

export class Game {
  record = blank("game");
  position = null;
  bests = []; // the personal bests that this game set
  isAway = false; // the table shows another game
  #queue = Promise.resolve();
  #pending = 0;
  #tickedAt = performance.now();

  /** `onChange` is told the cause: "opened", "played", "undone", "renamed" or "followed". */
  constructor({ onChange, onError }) {
    Object.assign(this, { onChange, onError });
  }

  get running() {
    return Boolean(this.position) && !this.position.ending && !this.position.asks;
  }

  /** Games with the same key have the same cards, so a plan for one holds for the other. */
  get startKey() {
    return JSON.stringify(about({ ...this.record, moves: [] }));
  }

  /** Until this game's first move: the game that was left for it, or an earlier one that would then end the streak. */
  get left() {
    if (this.position && this.record.counted) return undefined;
    const book = bookOf(this.record);
    const others = saved.all().filter((other) => other.id !== this.record.id && saved.isBegun(other));
    const isRival = (other) => book && other.counted && bookOf(other) === book;
    const threat = others.find((other) => !other.won && isRival(other) && !book.endedStreak(other.id));
    const last = others.slice(0, 1).find((other) => !other.won && !isRival(other));
    return threat ?? last;
  }

  /** Tasks run one after another, each on the position that the last one left, however fast they are asked for. */
  inTurn(task) {
    document.body.ariaBusy = String(++this.#pending > 0);
    this.#queue = this.#queue.then(task).catch(this.onError);
    return this.#queue.then(() => (document.body.ariaBusy = String(--this.#pending > 0)));
  }

  /** The clock runs while the game is in view and can be played, and never again after its win. */
  tick() {
    const now = performance.now();
    const runs = this.position && !this.record.won && !document.hidden && !this.isAway && serverAnswers();
    if (runs) this.record.seconds += Math.min(now - this.#tickedAt, LONGEST_TICK) / 1000;
    this.#tickedAt = now;
  }

  saveClock() {
    const stored = saved.find(this.record.id);
    const { seconds } = this.record;
    if (stored && !stored.won && samePlay(stored, this.record) && seconds > stored.seconds) saved.amend(stored.id, { seconds });
  }

  /** Help after a win takes nothing from that win. */
  noteHelp({ id, deal, helped, won } = this.record) {
    if (helped) return;
    saved.noteHelp(deal);
    if (won) return;
    if (id === this.record.id) this.record.helped = true;
    saved.amend(id, { helped: true });
  }

  /** The record as it is saved, with the clock of whichever tab is ahead until it is won. */
  #latest() {
    this.tick();
    const stored = saved.find(this.record.id) ?? this.record;
    return stored.won ? stored : { ...stored, seconds: Math.max(stored.seconds, this.record.seconds) };
  }

  #show(record, position, bests, cause) {
    this.tick();
    Object.assign(this, { record, position, bests });
    this.onChange(cause);
  }

  #commit(before, position, cause) {
    const begins = !before.counted && before.moves.length > 0;
    const wins = !before.won && position.ending === "won";
    const helped = before.helped || (!before.won && saved.wasHelped(before.deal));
    const record = { ...before, helped, won: before.won || wins, decided: position.decided };
    if (record.board !== null) Object.assign(record, { board: position.board, turned: position.turned });
    if (begins) Object.assign(record, { counted: true, order: saved.nextOrder() });
    // The game goes first: a tab that finds it uncounted then finds the old figures too, and so counts it no further.
    saved.put(record);
    saveTabGame(record.id);
    const book = bookOf(record);
    if (begins) book?.countGame();
    if (book && cause === "played" && !before.won) this.#settleStreak(book, record, begins);
    this.#show(record, position, wins ? countWin(record) : [], cause);
  }

  /** A move in this game gives up those begun before it. One that is as good as won counts as won, and sets no best. */
  #settleStreak(book, record, begins) {
    const unfinished = () => saved.unfinished().filter((other) => other.counted && bookOf(other) === book);
    const earlier = () => unfinished().filter(({ order }) => order < record.order);
    for (const other of earlier().filter(({ id, decided }) => decided && !book.endedStreak(id))) {
      saved.amend(other.id, { won: true });
      countWin({ ...other, helped: true });
    }
    book.settleStreak(record.id, earlier().map(({ id }) => id));
    if (begins) book.forgetStreaks([record.id, ...unfinished().map(({ id }) => id)]);
  }

  /** Games of storage formats 1 and 2 do not say whether they are as good as won. */
  async noteDecided() {
    for (const record of saved.unfinished().filter(({ decided }) => decided === null)) {
      const position = await ask("position", about(record)).catch(() => null);
      if (position) saved.amend(record.id, { decided: position.decided });
    }
  }

  /** Nothing changes until the server has accepted it, nor if another tab has moved first. Gives the new position. */
  async #go(changes, cause) {
    const position = await ask("position", about({ ...this.record, ...changes }));
    const latest = this.#latest();
    if (samePlay(latest, this.record)) this.#commit({ ...latest, ...changes }, position, cause);
    else await this.follow();
    return position;
  }

  play = (move) => {
    const { moves, undone, agentFrom, won } = this.record;
    const redoes = withoutColumn(move) === withoutColumn(undone[0] ?? "");
    const changes = { undone: redoes ? undone.slice(1) : [], agentFrom: won || redoes || agentFrom < moves.length ? agentFrom : null };
    return this.#go({ moves: [...moves, move], ...changes }, "played");
  };

  /** The move that Redo would play, if there is one. */
  get redoable() {
    const [move] = this.record.undone;
    return move && this.position?.moves.some((legal) => [legal.move, withoutColumn(legal.move)].includes(move)) ? move : null;
  }

  /** Undoes all but so many moves; a negative count is from the end. The agent's moves stay its own if they are redone. */
  keep(count) {
    const { moves, undone } = this.record;
    return this.#go({ moves: moves.slice(0, count), undone: [...moves.slice(count), ...undone] }, "undone");
  }

  /** A game in which the player has not moved yet is not theirs to lose. */
  addAgentsMoves(more) {
    const { moves, agentFrom, counted, practice, won } = this.record;
    const first = won ? agentFrom : Math.min(agentFrom ?? Infinity, moves.length);
    const changes = { moves: [...moves, ...more], undone: [], agentFrom: first };
    return this.#go({ ...changes, practice: practice || !counted }, "played");
  }

  rename = (changes) => this.#go({ ...changes, undone: [] }, "renamed");
  start = (fields) => this.#open(saved.create(fields));
  restart = ({ deal, grade, board, practice, noReturn } = this.record) => this.start({ deal, grade, board, practice, noReturn });

  /** A new game, outside the statistics, with the cards of another and these moves. */
  practise({ deal, grade, board, turned, noReturn }, moves, id = saved.newId()) {
    return this.start({ id, deal, grade, board, turned, noReturn, moves, practice: true });
  }

  /** Catches up with what other tabs have played in this game. */
  async follow() {
    const latest = this.#latest();
    if (samePlay(latest, this.record)) this.record = latest;
    else this.#show(latest, await ask("position", about(latest)), [], "followed");
  }

  async #open(record) {
    const position = await ask("position", about(record));
    this.saveClock();
    const latest = saved.find(record.id) ?? record;
    if (samePlay(latest, record)) this.#commit(latest, position, "opened");
    else await this.#open(latest);
  }

  /** Goes on with a saved game. If the rules refuse its moves, it starts the deal again and gives false. */
  async resume(record) {
    try {
      await this.#open(saved.find(record.id) ?? record);
      return true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (record.helped) saved.noteHelp(record.deal);
      saved.forget(record.id);
      await this.restart(record).catch(() => this.start({ deal: randomDeal() }));
      return false;
    }
  }
}
