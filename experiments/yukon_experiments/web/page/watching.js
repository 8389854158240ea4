// Between watching and playing. Both work on the game's one record, so taking over only closes the panel.

import { rulesIn, viewOf } from "./address.js";
import { about, ask, ownAgent, seesAll } from "./api.js";
import { followingDeal, parseDeal, randomDeal, sameRules, traitsOf } from "./deals.js";
import { onClicks } from "./dom.js";
import { Line } from "./line.js";
import { notify } from "./notice.js";
import * as saved from "./saved.js";
import { Watch } from "./watch.js";

const liveSide = (name, seed) => ({ name, agent: name, seed: Number(seed) || 0, note: seesAll(name) ? "The solver sees the face-down cards." : null });

/** Returns the start and the sides of a view: a game in the server's list, or a deal with one or two agents. */
export async function describe(view) {
  if (view.list) return ask("watched", { index: view.list - 1 });
  const start = { deal: parseDeal(view.deal ?? "") ?? randomDeal(), board: null, ...rulesIn(view) };
  return { start, sides: [view.agent ?? ownAgent(start), view.against].filter(Boolean).map((name) => liveSide(name, view.seed)) };
}

export class Watching {
  #context = {}; // the part of the view that says who plays, for the game with this id; it outlasts a take-over

  /** `resumeOwn` brings the player's last game back, and `onStep` is called when the view changes. */
  constructor(table, game, stage, { resumeOwn, onStep }) {
    const watch = new Watch(table, stage);
    Object.assign(this, { watch, game, stage });
    watch.onStep = () => {
      this.#saveStep();
      onStep();
    };
    watch.onLeave = () => game.inTurn(() => !stage.mode && game.record.watched && resumeOwn());
    const next = () => game.inTurn(() => stage.mode === watch && this.#next());
    onClicks({ agent: this.handOver, "close-watch": stage.close, "next-deal": next, "take-over": this.#takeOver });
  }

  /** Its `partner` is the agent that gets the game when it is handed back. */
  get view() {
    const context = this.#context.game === this.game.record.id ? this.#context : {};
    return this.stage.mode === this.watch ? { ...context, mode: "watch", side: this.watch.side, move: this.watch.step } : context;
  }

  setContext({ list, agent, against, seed, partner }) {
    this.#context = { game: this.game.record.id, list, agent, against, seed, partner };
  }

  /** With a `partner`, that agent plays in the player's game `own`. Otherwise the view gets a new record, which is only watched. */
  async open(view, playing, own) {
    const { title, start, sides } = await describe(view);
    let [record, side, step] = [own, Number(view.side > 0 && sides.length > 1), parseInt(view.move) || 0];
    if (own) {
      const partner = sides.find(({ name, agent }) => agent && name === view.partner) ?? liveSide(ownAgent(own));
      const moves = own.handedAt === null ? own.moves : saved.lineOf(own);
      sides.splice(0, 2, { ...liveSide(partner.agent, partner.seed), name: partner.name, moves, from: Math.min(own.handedAt ?? Infinity, moves.length) });
      [side, step] = [0, own.moves.length];
    } else {
      // An agent that plays by the clock would not play the same moves again, so a reload keeps those that were shown.
      const earlier = saved.find(view.game);
      const isSame = earlier?.watched === sides[side].name && earlier.deal === start.deal && earlier.board === start.board && sameRules(earlier, start);
      if (isSame && !sides[side].ending) sides[side].moves = saved.lineOf(earlier);
      record = saved.create({ ...start, practice: true, watched: sides[side].name });
    }
    const lineOf = async (one) => new Line(record, (await ask("positions", about({ ...record, moves: one.moves ?? [] }))).positions, one);
    const lines = await Promise.all(sides.map(lineOf));
    if (record.id !== this.game.record.id) await this.game.open(record);
    this.game.noteHelp();
    this.setContext({ ...view, partner: own && lines[0].name });
    const name = title ?? (record.deal ? `Deal ${record.deal}` : "Entered position");
    this.watch.open({ title: [name, ...traitsOf({ ...record, practice: false })].join(" · "), lines }, { playing, side, step });
  }

  /** Lets the agent play on in the player's game. */
  handOver = () =>
    this.game.inTurn(() => {
      const { game } = this;
      if (!game.position || this.stage.mode) return;
      if (!game.running) return notify(game.position.asks ? "Name the turned card first." : "This game is over.");
      game.amend({ handedAt: null });
      return this.open(this.view, true, game.record);
    });

  #next() {
    const [{ view }, { record }] = [this, this.game];
    const following = view.list ? { list: Number(view.list) + 1 } : viewOf({ ...record, deal: followingDeal(record.deal) });
    return this.open({ ...view, game: null, side: 0, move: 0, ...following }, true);
  }

  /** Goes to the move at which another tab has left the game, or closes the panel if that is not in the line. */
  follow() {
    const { moves } = this.game.record;
    if (saved.startsWith(this.watch.line.moves, moves)) this.watch.jump(moves.length);
    else this.stage.close();
  }

  #saveStep() {
    const { game } = this;
    const { line, step } = this.watch;
    line.shown = Math.max(line.shown, step);
    if (game.record.watched || step !== game.record.moves.length) game.showLine(line, step);
    if (line.positions[step].asks) this.stage.close();
  }

  #takeOver = () => {
    const { line } = this.watch;
    this.game.amend({ watched: null });
    this.#context.partner = line.agent ? line.name : ownAgent(line.start);
    this.stage.close();
  };
}
