// Hints and the solver's verdict. Thinking happens outside the game's queue, so moves never wait.

import { about } from "./api.js";
import { movesText, spokenMove, withoutColumn } from "./cards.js";
import { notify } from "./notice.js";
import { work } from "./work.js";

const { agent, looks } = document.body.dataset;
const WHO = looks ? "the solver, which sees every card" : agent;
const WAITS = { hint: `Asking ${WHO}…`, winnable: "Asking the solver, which sees every card…" };

export class Help {
  #plan = null; // { start, from, moves }: the game as it will stand at the end of the agent's current plan

  constructor(game, table) {
    Object.assign(this, { game, table });
  }

  /** Gives null if the game has moved on by the time the answer comes. */
  async #consult(question) {
    const { position, record } = this.game;
    const answer = await work(question, about(record), WAITS[question]);
    return position === this.game.position ? answer : null;
  }

  /** A plan is kept while the player follows it. Each ends in progress, so hints cannot go in circles. */
  async #nextMove() {
    const start = this.game.startKey;
    const played = this.game.record.moves.map(withoutColumn);
    const plan = this.#plan;
    const following = plan?.start === start && played.length >= plan.from && played.every((move, n) => move === plan.moves[n]);
    if (!following || played.length === plan.moves.length) {
      const answer = await this.#consult("hint");
      if (!answer) return null;
      this.#plan = { start, from: played.length, moves: [...played, ...answer.plan] };
    }
    const next = this.#plan.moves[played.length];
    if (next) this.game.noteHelp();
    else if (this.game.position.ending) notify(`${agent} sees no way on either.`);
    else notify(`${agent} sees no way to make progress from here.`, { "Can it still be won?": () => this.winnable() });
    return this.game.position.moves.find(({ move }) => withoutColumn(move) === next);
  }

  async #whenSettled(task) {
    await this.game.inTurn(() => {});
    if (this.game.position && this.game.position.ending !== "won") await task().catch(this.game.onError);
  }

  hint() {
    return this.#whenSettled(async () => {
      const move = await this.#nextMove();
      if (!move) return;
      this.table.mark("hinted", this.table.group(move.card));
      this.table.mark("hinted-target", [this.table.top(move.to)]);
      notify(`Hint from ${WHO}: ${spokenMove(move.move)}`);
    });
  }

  winnable() {
    return this.#whenSettled(async () => {
      const answer = await this.#consult("winnable");
      if (!answer) return;
      const { game } = this;
      game.noteHelp();
      if (answer.verdict === "won") return notify("Yes: the solver, which sees every card, can still win this.");
      if (answer.deal === "lost") return notify("No: this deal could never be won.");
      const text = answer.verdict === "lost" ? "No, this can no longer be won." : "Unknown: the solver gave up.";
      if (answer.keep === null) return notify(text);
      const back = game.record.moves.length - answer.keep;
      const undo = () => game.inTurn(() => game.keep(answer.keep));
      notify(text, { [`Undo ${movesText(back)}, to where it could`]: undo });
    });
  }
}
