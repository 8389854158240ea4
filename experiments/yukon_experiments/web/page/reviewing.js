// Asking the server for a review of this tab's game, and playing again from one of its moves.

import { about, samePlay } from "./api.js";
import { byId, onClicks } from "./dom.js";
import { notify, offer } from "./notice.js";
import { Review } from "./review.js";
import { work } from "./work.js";

export class Reviewing {
  #last = null; // the newest answer, with the record that it is about; it need not be asked for again
  #awaited = null; // the view of a review that the address asks for, until it is ready

  constructor(table, game, stage, { isWaitingAt, onStep }) {
    const review = new Review(table, stage);
    Object.assign(this, { review, game, stage, isWaitingAt });
    review.onStep = () => {
      byId("play-from-here").disabled = !review.shown.positions[review.step].columns.flat().length;
      onStep();
    };
    onClicks({
      "open-review": this.ask,
      "close-review": stage.close,
      "play-from-here": () => game.inTurn(() => this.#playFromHere()),
    });
  }

  get view() {
    if (this.stage.mode === this.review) return { mode: "review", move: String(this.review.step) };
    return this.#awaited?.game === this.game.record.id ? this.#awaited : {};
  }

  /** The review opens by itself only if the player is still waiting for it. */
  ask = async (view) => {
    const { game } = this;
    this.#awaited = view?.mode ? { game: game.record.id, mode: "review", move: view.move } : null;
    await game.inTurn(() => {});
    const { record, position } = game;
    try {
      if (!record.moves.length) return notify("There is no move to review yet.");
      const known = this.#last && samePlay(record, this.#last.record);
      const answer = { ...(known ? this.#last : await work("review", about(record), "Reviewing the game…")), record };
      const open = () => game.inTurn(() => this.#open(answer, parseInt(view?.move)));
      this.#last = answer;
      if (this.isWaitingAt(position)) open();
      else offer("The review is ready.", { "Show it": open });
    } catch (error) {
      game.onError(error);
    } finally {
      this.#awaited = null;
    }
  };

  async #open(answer, step) {
    if (answer.record.id !== this.game.record.id) await this.game.resume(answer.record);
    this.game.noteHelp();
    this.review.open(answer, step);
    byId("step").focus({ focusVisible: false });
  }

  /** It starts a game of its own, so the reviewed one stays as it was. */
  async #playFromHere() {
    const { shown, step } = this.review;
    if (this.stage.mode !== this.review) return;
    await this.game.restart(shown.record, { moves: shown.record.moves.slice(0, step), practice: true });
    notify("Playing again from here, outside the statistics. The game as it was is under Deal.");
  }
}
