// This tab's game: its moves, its clock, and its place in the statistics.
// Other tabs may show the same game, so the saved record is the truth, and each change starts from it.

import { Refusal, about, ask, samePlay } from "./api.js";
import { randomDeal } from "./deals.js";
import * as saved from "./saved.js";
import { bookOf } from "./statistics.js";
import { blank, saveTabGame } from "./storage.js";

const LONGEST_TICK = 2000; // milliseconds; after a longer gap the machine was asleep

export class Game {
  record = blank("game");
  position = null;
  bests = []; // the personal bests that this game set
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
    return others.find((other, n) => !other.won && (book && bookOf(other) === book ? !book.endedStreak(other.id) : !n));
  }

  /** Tasks run one after another, each on the position that the last one left, however fast they are asked for. */
  inTurn(task) {
    document.body.ariaBusy = String(++this.#pending > 0);
    this.#queue = this.#queue.then(task).catch(this.onError);
    return this.#queue.then(() => (document.body.ariaBusy = String(--this.#pending > 0)));
  }

  /** The clock runs while the page is in view and a card is not home. */
  tick() {
    const now = performance.now();
    const runs = this.position && this.position.ending !== "won" && !document.hidden;
    if (runs) this.record.seconds += Math.min(now - this.#tickedAt, LONGEST_TICK) / 1000;
    this.#tickedAt = now;
  }

  saveClock() {
    const stored = saved.find(this.record.id);
    const { seconds } = this.record;
    if (stored && samePlay(stored, this.record) && seconds > stored.seconds) saved.amend(stored.id, { seconds });
  }

  /** Help after a win takes nothing from that win. */
  noteHelp({ id, deal, helped, won } = this.record) {
    if (helped) return;
    saved.noteHelp(deal);
    if (won) return;
    if (id === this.record.id) this.record.helped = true;
    saved.amend(id, { helped: true });
  }

  /** The record as it is saved, with the clock of whichever tab is ahead. */
  #latest() {
    this.tick();
    const stored = saved.find(this.record.id) ?? this.record;
    return { ...stored, seconds: Math.max(stored.seconds, this.record.seconds) };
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
    const record = { ...before, helped, won: before.won || wins };
    if (record.board !== null) Object.assign(record, { board: position.board, turned: position.turned });
    if (begins) Object.assign(record, { counted: true, order: saved.nextOrder() });
    // The game goes first: a tab that finds it uncounted then finds the old figures too, and so counts it no further.
    saved.put(record);
    saveTabGame(record.id);
    const book = bookOf(record);
    const unfinished = saved.unfinished().filter((other) => bookOf(other) === book);
    if (begins) book?.countGame();
    if (record.counted && !before.won) {
      book?.settleStreak(record.id, unfinished.filter(({ order }) => order < record.order).map(({ id }) => id));
    }
    if (begins) book?.forgetStreaks(unfinished.map(({ id }) => id));
    this.#show(record, position, wins && book ? book.countWin(record) : [], cause);
  }

  /** Nothing changes until the server has accepted it, nor if another tab has moved first. Gives the new position. */
  async #go(changes, cause, signal) {
    const position = await ask("position", about({ ...this.record, ...changes }), signal);
    const latest = this.#latest();
    if (samePlay(latest, this.record)) this.#commit({ ...latest, ...changes }, position, cause);
    else await this.follow();
    return position;
  }

  play = (move, signal) => this.#go({ moves: [...this.record.moves, move] }, "played", signal);
  keep = (count) => this.#go({ moves: this.record.moves.slice(0, count) }, "undone");
  rename = (changes) => this.#go(changes, "renamed");
  start = (fields) => this.#open(saved.create(fields));
  restart = ({ deal, grade, board, practice } = this.record) => this.start({ deal, grade, board, practice });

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
