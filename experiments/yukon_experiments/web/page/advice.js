// The best plans with their chances. While the panel is open it follows the game.

import { about, ask } from "./api.js";
import { percent, shortPlan, spokenMove, withoutColumn } from "./cards.js";
import { byId, ignoreSecondTaps, make, onClicks } from "./dom.js";

const SHOWN = 3; // plans
const ADVISER = document.body.dataset.adviser;

export class Advice {
  #known = null; // { start, moves, candidates }: the last answer, and the game that it was for
  #asking = null;
  wanted = false;

  constructor(table, game) {
    Object.assign(this, { table, game });
    ignoreSecondTaps(byId("plans"));
    onClicks({ "open-advice": () => this.#want(true), "close-advice": () => this.#want(false) });
  }

  pause = () => this.#asking?.abort();

  #want(wanted) {
    this.wanted = wanted;
    if (this.game.position) this.show();
  }

  /** What is left of the plans that the player is following. Each ends in progress, so advice cannot go in circles. */
  #remaining() {
    const known = this.#known;
    const played = this.game.record.moves.map(withoutColumn);
    if (known?.start !== this.game.startKey || played.length < known.moves.length) return null;
    const rest = known.candidates
      .map((plan) => ({ ...plan, moves: [...known.moves, ...plan.moves] }))
      .filter(({ moves }) => moves.length > played.length && played.every((move, n) => move === moves[n]))
      .map((plan) => ({ ...plan, moves: plan.moves.slice(played.length) }));
    return rest.length ? rest : null;
  }

  async show() {
    const { game } = this;
    this.pause();
    byId("advice").hidden = !this.wanted || !game.running;
    this.#point(null);
    if (byId("advice").hidden) return;
    if (!this.#remaining()) {
      this.#draw("Thinking…", []);
      const { signal } = (this.#asking = new AbortController());
      const asked = { start: game.startKey, moves: game.record.moves.map(withoutColumn) };
      try {
        await game.inTurn(() => {}); // moves that are on their way would make the question stale
        this.#known = { ...asked, ...(await ask("advice", about(game.record), signal)) };
      } catch ({ message }) {
        if (!signal.aborted) this.#draw(message, [make("button", { onclick: () => this.show() }, "Try again")]);
        return;
      }
    }
    const plans = this.#remaining()?.slice(0, SHOWN) ?? [];
    if (plans.length) game.noteHelp();
    this.#draw(plans.length ? `The plans of ${ADVISER}, with their chances of winning. Tap one to play it.` : "No plan makes progress.", plans.map(this.#button));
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
