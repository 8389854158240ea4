// Hints and the solver's verdict. Thinking happens outside the game's queue, so moves never wait.

import { about, ownAgent, samePlay, seesAll } from "./api.js";
import { movesText, spokenMove, withoutColumn } from "./cards.js";
import { notify } from "./notice.js";
import { work } from "./work.js";

const whoIs = (name) => (seesAll(name) ? "the solver, which sees every card" : name);

export class Help {
  #hint = null; // the last answer, with the record that it was for

  constructor(game, table) {
    Object.assign(this, { game, table });
  }

  /** Returns null if the game has moved on by the time the answer comes. */
  async #consult(question, name) {
    const { position, record } = this.game;
    const answer = await work(question, about(record), `Asking ${whoIs(name)}…`);
    return position === this.game.position ? { ...answer, record } : null;
  }

  /** A plan is kept while the player follows it. Each ends in progress, so hints cannot go in circles. */
  async #nextMove(agent) {
    const rest = () => this.#hint && this.game.restOf(this.#hint.plan, this.#hint.record);
    if (!rest()) this.#hint = await this.#consult("hint", agent);
    if (!this.#hint) return null;
    const next = rest()?.[0];
    if (next) this.game.noteHelp();
    else if (this.game.position.ending) notify(`${agent} sees no way on either.`);
    else notify(`${agent} sees no way to make progress from here.`, { "Can it still be won?": () => this.winnable() });
    return this.game.position.moves.find(({ move }) => withoutColumn(move) === next);
  }

  async #whenSettled(task) {
    await this.game.inTurn(() => {});
    if (this.game.position?.ending === "won") notify("This game is won already.");
    else if (this.game.position) await task().catch(this.game.onError);
  }

  hint() {
    return this.#whenSettled(async () => {
      const agent = ownAgent(this.game.record);
      const move = await this.#nextMove(agent);
      if (!move) return;
      this.table.mark("hinted", this.table.group(move.card));
      this.table.mark("hinted-target", [this.table.top(move.to)]);
      notify(`Hint from ${whoIs(agent)}: ${spokenMove(move.move)}`);
    });
  }

  winnable() {
    return this.#whenSettled(async () => {
      const answer = await this.#consult("winnable", "solver");
      if (!answer) return;
      const { game } = this;
      game.noteHelp();
      if (answer.verdict === "won") return notify("Yes: the solver, which sees every card, can still win this.");
      if (answer.deal === "lost") return notify("No: this deal could never be won.");
      const text = answer.verdict === "lost" ? "No, this can no longer be won." : "Unknown: the solver gave up.";
      if (answer.keep === null) return notify(text);
      const back = game.record.moves.length - answer.keep;
      const undo = () => game.inTurn(() => samePlay(answer.record, game.record) && game.keep(answer.keep));
      notify(text, { [`Undo ${movesText(back)}, to where it could`]: undo });
    });
  }
}
