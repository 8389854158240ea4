// The best plans with their chances. While the panel is open it follows the game.

import { about, ask } from "./api.js";
import { percent, shortPlan, spokenMove } from "./cards.js";
import { byId, make, onClicks } from "./dom.js";
import { notify } from "./notice.js";

const SHOWN = 3; // plans

export class Advice {
  #known = null; // the last answer, with the record that it was for
  #asking = null;
  wanted = false;

  constructor(table, game) {
    Object.assign(this, { table, game });
    onClicks({ "open-advice": () => this.#want(true), "close-advice": () => this.#want(false) });
  }

  pause = () => this.#asking?.abort();

  #want(wanted) {
    this.wanted = wanted;
    if (this.game.position) this.show();
    if (wanted && this.game.position?.ending) notify("This game is over, so there is no plan left to play.");
  }

  /** What is left of the plans that the player is following. Each ends in progress, so advice cannot go in circles. */
  #remaining() {
    const plans = this.#known?.candidates.map((plan) => ({ ...plan, moves: this.game.restOf(plan.moves, this.#known.record) }));
    return plans?.filter(({ moves }) => moves).slice(0, SHOWN) ?? [];
  }

  async show() {
    const { game } = this;
    this.pause();
    byId("advice").hidden = !this.wanted || !game.running;
    this.#point(null);
    if (byId("advice").hidden) return;
    if (!this.#remaining().length) {
      this.#draw("Thinking…", []);
      const { signal } = (this.#asking = new AbortController());
      const { record } = game;
      try {
        await game.inTurn(() => {}); // moves that are on their way would make the question stale
        this.#known = { record, ...(await ask("advice", about(record), signal)) };
      } catch ({ message }) {
        if (!signal.aborted) this.#draw(message, [make("button", { onclick: () => this.show() }, "Try again")]);
        return;
      }
    }
    const plans = this.#remaining();
    if (plans.length) game.noteHelp();
    this.#draw(plans.length ? `The plans of ${this.#known.adviser}, with their ${this.#known.exact ? "exact " : ""}chances of winning. Tap one to play it.` : "No plan makes progress.", plans.map(this.#button));
    this.#point(plans[0]);
  }

  #draw(title, buttons) {
    byId("advice-title").textContent = title;
    byId("plans").replaceChildren(...buttons);
  }

  #point = (plan) => this.table.point({ advised: plan?.moves });

  #button = (plan) => {
    const { game } = this;
    const { position } = game;
    const play = async () => {
      for (let [expected, n] = [position, 0]; game.position === expected && n < plan.moves.length; n++) {
        expected = await game.play(plan.moves[n]);
      }
    };
    const [chance, point] = [percent(plan.win_chance), () => this.#point(plan)];
    const ariaLabel = `${chance}: ${plan.moves.map(spokenMove).join(", ")}`;
    const properties = { ariaLabel, onclick: () => game.inTurn(play), onpointerenter: point, onfocus: point };
    return make("button", properties, make("b", {}, chance), make("span", {}, shortPlan(plan.moves)));
  };
}
