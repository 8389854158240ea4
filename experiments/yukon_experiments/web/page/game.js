// The game in progress: its moves, its clock, and its place in the statistics.

import { Refusal, ask } from "./api.js";
import * as statistics from "./statistics.js";
import { blank, load, save } from "./storage.js";

export class Game {
  record = load("game");
  position = null;
  bests = []; // the personal bests that this game set
  #queue = Promise.resolve();
  #pending = 0;
  #tickedAt = performance.now();

  constructor({ onChange, onError }) {
    Object.assign(this, { onChange, onError });
  }

  get running() {
    return Boolean(this.position) && !this.position.ending;
  }

  /** Tasks run one after another, each on the position that the last one left, however fast they are asked for. */
  inTurn(task) {
    document.body.ariaBusy = String(++this.#pending > 0);
    this.#queue = this.#queue.then(task).catch(this.onError);
    return this.#queue.then(() => (document.body.ariaBusy = String(--this.#pending > 0)));
  }

  /** The clock runs from the deal to the win, while the page is in view. */
  tick() {
    const now = performance.now();
    if (this.position && !this.record.won && !document.hidden) this.record.seconds += Math.min(now - this.#tickedAt, 2000) / 1000;
    this.#tickedAt = now;
  }

  save() {
    if (this.position) save("game", this.record);
  }

  noteHelp() {
    this.record.helped = true;
    this.save();
  }

  /** Nothing changes until the server has accepted the moves. */
  async #go(moves, fresh = null) {
    this.position = await ask("position", { deal: (fresh ?? this.record).deal, moves });
    if (fresh) {
      if (fresh !== this.record && this.record.counted && !this.record.won) statistics.endStreak();
      this.record = fresh;
    }
    const { record } = this;
    record.moves = moves;
    if (moves.length && !record.counted) statistics.countGame();
    record.counted ||= moves.length > 0;
    this.bests = this.position.ending === "won" && !record.won ? statistics.countWin(record) : [];
    record.won ||= this.position.ending === "won";
    this.save();
    this.onChange(Boolean(fresh));
  }

  play = (move) => this.#go([...this.record.moves, move]);
  keep = (count) => this.#go(this.record.moves.slice(0, count));

  /** What help revealed about a deal is still known when it is dealt again. */
  deal(deal) {
    return this.#go([], { ...blank("game"), deal, helped: deal === this.record.deal && this.record.helped });
  }

  /** Gives false if there is no stored game, or the rules refuse it. */
  async resume() {
    if (!this.record.deal) return false;
    try {
      await this.#go(this.record.moves, this.record);
      return true;
    } catch (error) {
      if (error instanceof Refusal) return false;
      throw error;
    }
  }
}
