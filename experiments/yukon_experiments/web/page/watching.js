// Between watching and playing: the games of `yukon watch`, an agent in the player's game, taking over and handing back.

import { about, ask, samePlay } from "./api.js";
import { followingDeal } from "./deals.js";
import { byId, onClicks } from "./dom.js";
import { Line } from "./line.js";
import { notify } from "./notice.js";
import * as saved from "./saved.js";
import { Watch } from "./watch.js";

const { agent, looks } = document.body.dataset;
const PAGES_AGENT = { name: agent, agent, note: looks ? "The solver sees the face-down cards." : null };

async function lineOf(start, side) {
  const { positions } = await ask("positions", about({ ...start, moves: side.moves ?? [] }));
  return new Line(start, positions, side);
}

export class Watching {
  #index = null; // of the game on the table among those of `yukon watch`, if it is one
  #lastIndex = 0;
  #lent = null; // the player's game, as it stood when it was lent to the agent on the table
  #takenOver = null; // { id, line }: the game in which the player took over, and from whom

  constructor(table, game, stage) {
    const watch = new Watch(table, stage);
    Object.assign(this, { watch, game, stage });
    const whileWatching = (task) => () => game.inTurn(() => stage.mode === watch && task());
    const [next, takeOver] = [whileWatching(() => this.#next()), whileWatching(() => this.#takeOver())];
    Object.assign(watch.keys, { n: next, t: takeOver });
    watch.onStep = () => this.#stepped();
    watch.onLeave = () => this.#left();
    onClicks({
      agent: this.handOver,
      "open-watch": () => game.inTurn(() => this.openListed(this.#lastIndex)),
      "close-watch": stage.close,
      "next-deal": next,
      "take-over": takeOver,
      "watch-retry": () => watch.lines.forEach((line) => line.retry()),
    });
  }

  /** Who gets this game if it is handed back, or null if the player has not taken over in it. */
  get partner() {
    return this.#takenOver?.id === this.game.record.id ? this.#side(this.#takenOver.line) : null;
  }

  #side = ({ name, agent, seed, note, isStored }) => (agent === null ? PAGES_AGENT : { name, agent, seed, note: isStored ? null : note });

  #open(title, lines, index, lent) {
    [this.#index, this.#lent] = [index, lent];
    this.game.isAway = !lent;
    saved.noteHelp(lines[0].start.deal);
    history.replaceState(history.state, "", index === null ? location.pathname : `?watch=${index + 1}`);
    this.watch.open({ title, lines }, true);
  }

  async openListed(index) {
    const { title, deal, board, foundation_return, sides } = await ask("watched", { index });
    const start = saved.create({ deal, board, noReturn: !foundation_return });
    this.#lastIndex = index;
    this.#open(title, await Promise.all(sides.map((side) => lineOf(start, side))), index, null);
  }

  /** The agent plays on in the player's game. */
  handOver = () =>
    this.game.inTurn(async () => {
      const { record, position } = this.game;
      if (!position || this.stage.mode) return;
      if (!this.game.running) return notify(position.asks ? "Name the turned card first." : "This game is over.");
      const line = await lineOf(record, { ...(this.partner ?? PAGES_AGENT), moves: record.moves });
      this.game.noteHelp();
      this.#open(record.deal ? `Deal ${record.deal}` : "Entered position", [line], null, record);
    });

  async #next() {
    if (this.#index !== null) return this.openListed(this.#index + 1);
    const { line, step } = this.watch;
    await this.#keep(line, step);
    const start = saved.create({ deal: followingDeal(line.start.deal) });
    this.#open(`Deal ${start.deal}`, [await lineOf(start, this.#side(line))], null, null);
  }

  /** The agent's moves up to `step` become part of the game that was lent to it, unless that has moved on. */
  async #keep(line, step) {
    const [{ game }, lent] = [this, this.#lent];
    if (line !== this.watch.line || lent?.id !== game.record.id || !samePlay(lent, game.record)) return;
    if (step <= lent.moves.length) return;
    await game.addAgentsMoves(line.moves.slice(lent.moves.length, step));
    this.#lent = game.record;
  }

  #stepped() {
    const { line, lines, step } = this.watch;
    const position = line.positions[step];
    byId("watch-retry").hidden = !lines.some(({ fault }) => fault);
    byId("take-over").disabled = !this.#lent && !position.columns.flat().length;
    if (position.asks) this.#closeAt(line);
    else if (this.#lent && line.ending && step === line.moves.length) this.game.inTurn(() => this.#keep(line, step));
  }

  #closeAt(line) {
    this.#takenOver = { id: this.#lent.id, line };
    this.stage.close();
  }

  #left() {
    const { line, step } = this.watch;
    this.game.isAway = false;
    history.replaceState(history.state, "", location.pathname);
    this.game.inTurn(() => this.#keep(line, step));
  }

  /** A game that was only watched goes on as a new one, outside the statistics. */
  async #takeOver() {
    const { game } = this;
    const { line, step } = this.watch;
    if (this.#lent && samePlay(this.#lent, game.record)) {
      if (step < game.record.moves.length) await game.keep(step);
      return this.#closeAt(line);
    }
    [this.#lent, this.#takenOver] = [null, { id: saved.newId(), line }];
    await game.practise(line.start, line.moves.slice(0, step), this.#takenOver.id);
  }
}
