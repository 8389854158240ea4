// Drawing a review, in the game's page, in a file and in a notebook. Each step shows the table before a move.
// The sentences come with the review, so that they are those of the terminal too.

import { spelled } from "./cards.js";
import { byId, make, onClicks } from "./dom.js";
import { drawGraph } from "./graph.js";

export class Review {
  title = "Review";
  panel = "review";
  shown = null; // as /api/review gives it
  step = 0; // moves played
  onStep = () => {};

  constructor(table, stage) {
    Object.assign(this, { table, stage });
    byId("step").addEventListener("input", ({ target }) => this.#go(target.valueAsNumber));
    onClicks({
      "step-back": () => this.#go(this.step - 1),
      "step-on": () => this.#go(this.step + 1),
      "next-mistake": () => this.#go(this.#mistakes.find((step) => step > this.step) ?? this.#mistakes[0]),
    });
  }

  get #mistakes() {
    const { moves, fatal } = this.shown;
    return moves.flatMap(({ kind }, step) => (kind === "mistake" || step + 1 === fatal ? [step] : []));
  }

  /** Without a `step`, it opens at the move that lost the game, or else at the worst one. */
  open(review, step) {
    const { moves, fatal, findings, moments } = (this.shown = review);
    const button = ({ number, kind, text }) => make("button", { className: kind, onclick: () => this.#go(number - 1) }, spelled(text));
    byId("verdict").replaceChildren(...findings.map((text) => make("p", {}, spelled(text))));
    byId("moments").replaceChildren(...moments.map(button));
    byId("step").max = moves.length;
    byId("next-mistake").disabled = !this.#mistakes.length;
    this.stage.open(this);
    const losses = moves.map(({ kind, cost, luck }) => (kind === "mistake" ? 1 + cost : cost - luck));
    this.#go(step >= 0 ? step : fatal ? fatal - 1 : losses.indexOf(Math.max(...losses)), true);
  }

  #go(wanted, fresh = false) {
    const { start_chance, moves, fatal, positions, remarks } = this.shown;
    const step = Math.min(Math.max(wanted, 0), moves.length);
    const said = remarks[step];
    byId("remarks").replaceChildren(...said.map(({ kind, text }) => make("p", { className: kind }, spelled(text))));
    byId("remarks").parentElement.scrollTop = 0; // or they would be out of sight after a tap on a moment below
    Object.assign(byId("step"), { value: step, ariaValueText: spelled(said[0].text) });
    drawGraph(byId("graph"), {
      length: moves.length,
      curves: { chance: [start_chance, ...moves.map((move) => move.win_chance)] },
      uprights: { fatal: fatal && fatal - 1, now: step },
      kinds: moves.map(({ kind }) => kind),
    });
    this.table.draw(positions[step], fresh || step !== this.step + 1);
    const plans = Object.fromEntries(said.map(({ kind, plan }) => [kind, plan]));
    if (plans.advised) plans.fatal = plans.fatal?.slice(0, 1); // two whole plans would hide the cards
    this.table.point(plans);
    this.step = step;
    this.onStep();
  }
}
