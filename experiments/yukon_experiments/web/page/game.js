// This tab's game. It has one record, whoever makes the moves, and that is saved whenever the table changes.
// Other tabs may show the same game, so each change starts from the saved record.

import { about, ask, isRefusal, samePlay, serverAnswers } from "./api.js";
import { withoutColumn } from "./cards.js";
import { randomDeal, rulesOf } from "./deals.js";
import * as saved from "./saved.js";
import { atStake, noteResult } from "./statistics.js";
import { blank } from "./storage.js";

const MAX_TICK = 2000; // milliseconds; after a longer gap the machine was asleep

export class Game {
  record = blank("game");
  position = null;
  bests = []; // the personal bests that this game has set
  pending = 0; // tasks in the queue
  #queue = Promise.resolve();
  #tickedAt = performance.now();

  /** `onChange` is told the cause: "opened", "played", "undone", "watched", "renamed" or "followed". */
  constructor({ onChange, onError, onIdle, isPaused }) {
    Object.assign(this, { onChange, onError, onIdle, isPaused });
  }

  get running() {
    return Boolean(this.position) && !this.position.ending && !this.position.asks;
  }

  /** Returns what is left of a plan that was made when the record was `asked`, or null unless the player is following it. */
  restOf(plan, asked) {
    const [played, whole] = [this.record.moves, [...asked.moves, ...plan]].map((moves) => moves.map(withoutColumn));
    const follows = samePlay({ ...this.record, moves: asked.moves }, asked) && played.length >= asked.moves.length && saved.startsWith(whole, played);
    return follows && whole.length > played.length ? whole.slice(played.length) : null;
  }

  /** Until this game's first move: the unwon game that was left for it, or else one that would then end the streak. */
  get left() {
    if (this.record.counted) return undefined;
    return [this.record.previous, atStake(this.record)].map(saved.find).find((other) => other && !other.won);
  }

  /** Queues a task. Each runs on the position that the last one left, however fast they are asked for. */
  inTurn(task) {
    document.body.ariaBusy = String(++this.pending > 0);
    this.#queue = this.#queue.then(task).catch(this.onError);
    return this.#queue.then(() => {
      document.body.ariaBusy = String(--this.pending > 0);
      this.onIdle();
    });
  }

  /** The clock runs from the first move to the win, while the game is in view and can be played. */
  tick() {
    const now = performance.now();
    const runs = this.record.counted && !this.record.won && !this.isPaused() && serverAnswers();
    if (runs) this.record.seconds += Math.min(now - this.#tickedAt, MAX_TICK) / 1000;
    this.#tickedAt = now;
  }

  saveClock() {
    const [stored, { seconds }] = [saved.find(this.record.id), this.record];
    if (stored && !stored.won && samePlay(stored, this.record) && seconds > stored.seconds) saved.amend(stored.id, { seconds });
  }

  /** Changes fields of the record that do not affect the position. */
  amend(fields) {
    Object.assign(this.record, fields);
    saved.amend(this.record.id, fields);
  }

  /** Help after a win takes nothing from that win. */
  noteHelp() {
    saved.noteHelp(this.record);
    if (!this.record.won) this.amend({ helped: true });
  }

  /** Returns the record as it is saved, with the clock of whichever tab is ahead. */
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
    const wasWon = before.won && !before.watched;
    const record = {
      ...before,
      ...(position.board && { board: position.board, named: position.named, turned: [], ranks: position.ranks }),
      touched: saved.now(),
      counted: before.counted || before.moves.length > 0,
      helped: before.helped || (!wasWon && saved.wasHelped(before)),
      won: wasWon || position.ending === "won",
      decided: Boolean(position.decided),
    };
    saved.shelve(record);
    this.#show(record, position, wasWon ? [] : noteResult(record, cause !== "opened" || !before.counted), cause);
  }

  /** Changes the record to lead to a known position, unless another tab has moved since it was `before`. */
  #apply(before, changes, position, cause) {
    const latest = this.#latest();
    if (!samePlay(latest, before)) return void this.inTurn(() => this.follow());
    this.#commit({ ...latest, ...changes }, position, cause);
  }

  /** Nothing changes until the server has accepted it. Returns the new position. */
  async #go(changes, cause) {
    const before = this.record;
    const position = await ask("position", about({ ...before, ...changes }));
    this.#apply(before, { ...changes, watched: null }, position, cause);
    return position;
  }

  /** An agent's moves stay its own if they are undone and redone. */
  play = (move) => {
    const { moves, undone, agentFrom, won } = this.record;
    const redoes = withoutColumn(move) === withoutColumn(undone[0] ?? "");
    const branch = { undone: [], handedAt: null, agentFrom: won || agentFrom < moves.length ? agentFrom : null };
    return this.#go({ moves: [...moves, move], ...(redoes ? { undone: undone.slice(1) } : branch) }, "played");
  };

  /** The move that Redo would play, if there is one. */
  get redoable() {
    const [move] = this.record.undone;
    return move && this.position?.moves.some((legal) => [legal.move, withoutColumn(legal.move)].includes(move)) ? move : null;
  }

  /** Undoes all but so many moves. A negative count is from the end. */
  keep(count) {
    const { moves, undone } = this.record;
    return this.#go({ moves: moves.slice(0, count), undone: [...moves.slice(count), ...undone] }, "undone");
  }

  /** Saves a step of an agent's line, without waiting for the server. A game without a move of the player's is practice. */
  showLine({ name, moves, shown, from, positions }, step) {
    const { agentFrom, counted, practice, watched, won } = this.record;
    const changes = { moves: moves.slice(0, step), undone: moves.slice(step, shown), handedAt: from, watched: watched && name };
    if (step > from && !won) Object.assign(changes, { agentFrom: Math.min(agentFrom ?? from, from), practice: practice || !counted });
    this.#apply(this.record, changes, positions[step], "watched");
  }

  rename = (changes) => this.#go(changes, "renamed");
  start = (fields) => this.open(saved.create(fields));

  /** Starts a new game with the cards and rules of a record, and with any further `fields`. */
  restart(record = this.record, fields = {}) {
    const { deal, grade, board, named, turned, practice } = record;
    return this.start({ deal, grade, board, named, turned, practice, ...rulesOf(record), ...fields });
  }

  /** Catches up with what other tabs have played in this game. */
  async follow() {
    const latest = this.#latest();
    if (samePlay(latest, this.record)) this.record = latest;
    else this.#show(latest, await ask("position", about(latest)), [], "followed");
  }

  async open(record) {
    const position = await ask("position", about(record));
    this.saveClock();
    const latest = saved.find(record.id) ?? record;
    if (!samePlay(latest, record)) return this.open(latest);
    const left = [this.record, ...saved.all()].find((other) => other.id !== record.id && saved.isBegun(other));
    this.#commit({ ...latest, previous: (!this.position && latest.previous) || left?.id }, position, "opened");
  }

  /** Goes on with a saved game. If the rules refuse its moves, it starts the deal again and throws an error that says so. */
  async resume(record) {
    try {
      await this.open(record);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      saved.forget(record);
      await this.restart(record).catch(() => this.start({ deal: randomDeal() }));
      throw new Error("The stored game was damaged, so its deal starts again.");
    }
  }
}
