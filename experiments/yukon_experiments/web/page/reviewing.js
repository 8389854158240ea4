// Asking the server for a review of this tab's game, and playing again from one of its moves.

import { about, samePlay } from "./api.js";
import { byId, onClicks } from "./dom.js";
import { notify, offer } from "./notice.js";
import { Review } from "./review.js";
import { work } from "./work.js";

export class Reviewing {
  #last = null; // the newest answer, with the record that it is about; it need not be asked for again

  constructor(table, game, stage, isWaitingAt) {
    const review = new Review(table, stage);
    Object.assign(this, { review, game, stage, isWaitingAt });
    review.onStep = () => (byId("play-from-here").disabled = !review.shown.positions[review.step].columns.flat().length);
    onClicks({
      "open-review": this.ask,
      "close-review": stage.close,
      "play-from-here": () => game.inTurn(() => this.#playFromHere()),
    });
  }

  /** The review opens by itself only if the player is still waiting for it. */
  ask = async () => {
    const { game } = this;
    await game.inTurn(() => {});
    const { record, position } = game;
    if (!record.moves.length) return notify("There is no move to review yet.");
    try {
      const known = this.#last && samePlay(record, this.#last.record);
      const answer = { ...(known ? this.#last : await work("review", about(record), "Reviewing the game…")), record };
      this.#last = answer;
      if (this.isWaitingAt(position)) this.#open(answer);
      else offer("The review is ready.", "Show it", () => this.#open(answer));
    } catch (error) {
      game.onError(error);
    }
  };

  #open(answer) {
    this.game.noteHelp(answer.record);
    this.review.open(answer);
    byId("step").focus({ focusVisible: false });
  }

  /** A game of its own, so the reviewed one stays as it was. */
  async #playFromHere() {
    const { shown, step } = this.review;
    if (this.stage.mode !== this.review) return;
    await this.game.practise(shown.record, shown.record.moves.slice(0, step));
    notify("Playing again from here, outside the statistics. The game as it was is under Deal.");
  }
}
