// Going over a game. Each step shows the table before a move, with that move and any better one.

import { about, samePlay } from "./api.js";
import { percent, shortCard, shortPlan } from "./cards.js";
import { byId, make, onClicks } from "./dom.js";
import { drawGraph } from "./graph.js";
import { notify, offer } from "./notice.js";
import { work } from "./work.js";

const NOTABLE_COST = 0.02; // below this, a rival's lead is mostly noise
const LOOKED = "The solver, which sees every card,";
const VERDICTS = {
  won: () => "You won.",
  "still winnable": () => `${LOOKED} can still win this.`,
  "never winnable": () => `${LOOKED} proves that this could never be won.`,
  "thrown away": (fatal) => `${LOOKED} proves that move ${fatal} lost it.`,
  undecided: () => `${LOOKED} cannot tell where this was lost.`,
};

const points = (chance) => `${Math.round(100 * Math.abs(chance))} points`;

/** Each is a class, which gives the colour of the arrow or mark that it explains, and a text. */
function remarks({ start_chance, moves, fatal, rescue }, step) {
  const before = percent(moves[step - 1]?.win_chance ?? start_chance);
  if (step === moves.length) return [["", `After the last move, the chance of winning is ${before}.`]];
  const { move, win_chance, cost, luck, better, kind, turned } = moves[step];
  const said = [["played", `Move ${step + 1}: ${shortPlan([move])}. Chance ${before} → ${percent(win_chance)}.`]];
  if (kind === "mistake") said.push(["advised", `A mistake: ${shortPlan(better)} was better by ${points(cost)}.`]);
  else if (cost >= NOTABLE_COST) said.push(["advised", `${shortPlan(better)} may be better by ${points(cost)}.`]);
  if (turned && Math.abs(luck) >= NOTABLE_COST) {
    const [name, text] = luck > 0 ? ["lucky", "good luck, worth"] : ["unlucky", "bad luck, which cost"];
    said.push([name, `It turned ${shortCard(turned)}: ${text} ${points(luck)}.`]);
  }
  if (step + 1 === fatal) {
    const excuse = cost < NOTABLE_COST ? ", though it was sound on what you saw" : "";
    said.push(["rescue", `It lost the game${excuse}. The solver's win begins ${shortPlan(rescue)}.`]);
  }
  return said;
}

export class Review {
  title = "Review";
  panel = "review";
  keys = { ArrowLeft: () => this.#go(this.#step - 1), ArrowRight: () => this.#go(this.#step + 1) };
  #shown = null; // the server's answer, with the record that it is about
  #last = null; // the newest such answer, which need not be asked for again
  #step = 0; // moves played

  constructor(table, game, stage, isWaitingAt) {
    Object.assign(this, { table, game, stage, isWaitingAt });
    byId("step").addEventListener("input", ({ target }) => this.#go(target.valueAsNumber));
    onClicks({
      "open-review": this.ask,
      "close-review": stage.close,
      "step-back": this.keys.ArrowLeft,
      "step-on": this.keys.ArrowRight,
      "next-mistake": () => this.#go(this.#mistakes.find((step) => step > this.#step) ?? this.#mistakes[0]),
      "play-from-here": () => game.inTurn(() => this.#playFromHere()),
    });
  }

  get #mistakes() {
    const { moves, fatal } = this.#shown;
    return moves.flatMap(({ kind }, step) => (kind === "mistake" || step + 1 === fatal ? [step] : []));
  }

  /** The review opens by itself only if the player is still waiting for it. */
  ask = async () => {
    const { game } = this;
    await game.inTurn(() => {});
    const { record, position } = game;
    if (!record.moves.length) return notify("There is no move to review yet.");
    try {
      const known = this.#last && samePlay(record, this.#last.record);
      const review = { ...(known ? this.#last : await work("review", about(record), "Reviewing the game…")), record };
      this.#last = review;
      if (this.isWaitingAt(position)) this.#open(review);
      else offer("The review is ready.", "Show it", () => this.#open(review));
    } catch (error) {
      game.onError(error);
    }
  };

  #open(review) {
    const { moves, fatal, verdict, record } = (this.#shown = review);
    this.game.noteHelp(record);
    const mistakes = moves.filter(({ kind }) => kind === "mistake").length;
    const count = `${mistakes || "No"} clear mistake${mistakes === 1 ? "" : "s"} on what you could see.`;
    byId("verdict").textContent = `${VERDICTS[verdict]?.(fatal) ?? ""} ${count}`;
    byId("step").max = moves.length;
    byId("next-mistake").disabled = !this.#mistakes.length;
    this.stage.open(this);
    const losses = moves.map(({ kind, cost, luck }) => (kind === "mistake" ? 1 + cost : cost - luck));
    this.#go(fatal ? fatal - 1 : losses.indexOf(Math.max(...losses)), true);
    byId("step").focus({ focusVisible: false });
  }

  #go(wanted, fresh = false) {
    const review = this.#shown;
    const step = Math.min(Math.max(wanted, 0), review.moves.length);
    const said = remarks(review, step);
    const has = (kind) => said.some(([className]) => className === kind);
    const { move, better } = review.moves[step] ?? {};
    byId("remarks").replaceChildren(...said.map(([className, text]) => make("p", { className }, text)));
    Object.assign(byId("step"), { value: step, ariaValueText: said[0][1] });
    byId("play-from-here").disabled = !review.positions[step].columns.flat().length;
    drawGraph(byId("graph"), review, step);
    this.table.draw(review.positions[step], fresh || step !== this.#step + 1);
    this.table.point({ played: move && [move], advised: has("advised") && better, rescue: has("rescue") && !has("advised") && review.rescue });
    this.#step = step;
  }

  /** A game of its own, so the reviewed one stays as it was. */
  async #playFromHere() {
    if (this.stage.mode !== this) return;
    const { deal, grade, board, turned, moves } = this.#shown.record;
    await this.game.start({ deal, grade, board, turned, moves: moves.slice(0, this.#step), practice: true });
    notify("Playing again from here, outside the statistics. The game as it was is kept under Deal.");
  }
}
