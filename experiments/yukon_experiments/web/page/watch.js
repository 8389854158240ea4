// Watching one agent's game, or two agents on one deal, in the game's page and in a notebook.
//
// A line is one agent's game: its `name`, its `moves`, the `positions` at the start and after each move, the agent's
// `thoughts` before each, the step `from` which the moves are its own, a `note`, and at last its `ending` or `fault`.
// A line that is still being played also has what line.js gives it.

import { movesText, withoutColumn } from "./cards.js";
import { byId, make, onClicks } from "./dom.js";
import { drawGraph } from "./graph.js";
import { opinion } from "./opinions.js";

const MOVE_TIME = 800; // milliseconds, at the usual speed
const [SLOWEST, FASTEST] = [0.25, 16];
const USUAL_LENGTH = 100; // moves; the graph's width until the end is known
const COLOURS = ["first", "second", "third"]; // of one agent's best plans, or of two agents

export class Watch {
  title = "Watching";
  panel = "watch";
  lines = [];
  onStep = () => {};
  onLeave = () => {};
  side = 0; // whose game is on the table
  #wanted = 0; // the step, which the other side may have if this one has ended sooner
  #seeksFork = false;
  #playing = false;
  #speed = 1;
  #timer;
  #drawn = {};

  constructor(table, stage) {
    Object.assign(this, { table, stage });
    byId("watch-step").addEventListener("input", ({ target }) => this.jump(target.valueAsNumber));
    onClicks({
      "watch-play": () => this.#pressPlay(),
      "watch-back": () => this.jump(this.step - 1),
      "watch-on": () => this.jump(this.step + 1),
      "watch-start": () => this.jump(0),
      "watch-end": () => this.jump(Infinity),
      fork: () => this.jump(this.#fork),
      faster: () => this.#setSpeed(this.#speed * 2),
      slower: () => this.#setSpeed(this.#speed / 2),
      "side-0": () => this.#choose(0),
      "side-1": () => this.#choose(1),
    });
  }

  get line() {
    return this.lines[this.side];
  }

  /** The number of moves that have been played on the table. */
  get step() {
    return Math.min(this.#wanted, this.line.moves.length);
  }

  /** The step at which two agents first play differently, or null. */
  get #fork() {
    const [one, other] = this.lines;
    const step = other ? one.moves.findIndex((move, n) => withoutColumn(move) !== withoutColumn(other.moves[n] ?? move)) : -1;
    if (step >= 0 || !other) return step < 0 ? null : step;
    const [shorter, longer] = [one, other].sort((a, b) => a.moves.length - b.moves.length);
    return (shorter.ending || shorter.fault) && shorter.moves.length < longer.moves.length ? shorter.moves.length : null;
  }

  /** One agent starts playing if `playing`. Two wait where they first part, unless a later `step` is given. */
  open({ title, lines }, { playing = false, side = 0, step = 0 } = {}) {
    this.lines = lines;
    [this.side, this.#wanted, this.#seeksFork, this.#drawn] = [side, Math.max(0, step), lines.length > 1 && !step, {}];
    for (const line of lines) line.onChange = () => this.#draw();
    byId("watch-title").textContent = title;
    byId("sides").hidden = lines.length < 2;
    byId("watch").classList.toggle("pair", lines.length > 1);
    this.stage.open(this);
    this.#play(playing && lines.length === 1);
  }

  leave() {
    clearTimeout(this.#timer);
    for (const line of this.lines) line.stop?.();
    this.onLeave();
  }

  tap = () => this.#play(false);

  #play(playing) {
    clearTimeout(this.#timer);
    this.#playing = playing;
    if (playing) this.#timer = setTimeout(() => this.#advance(), MOVE_TIME / this.#speed);
    this.#draw();
  }

  /** Play starts a finished game again, and asks an agent that has failed again. */
  #pressPlay() {
    if (this.line.ending && this.step === this.line.moves.length) this.#wanted = this.line.from;
    if (!this.#playing && this.line.stop) for (const line of this.lines) line.fault = null;
    this.#seeksFork = false;
    this.#play(!this.#playing);
  }

  #advance() {
    if (!this.line.isThinkingAt?.(this.step)) this.#wanted = Math.min(this.step + 1, this.line.moves.length);
    this.#play(true);
  }

  jump(step) {
    [this.#wanted, this.#seeksFork] = [Math.max(0, Math.min(step, this.line.moves.length)), false];
    this.#play(false);
  }

  #setSpeed(speed) {
    this.#speed = Math.min(Math.max(speed, SLOWEST), FASTEST);
    this.#play(this.#playing);
  }

  #choose(side) {
    this.side = Math.min(side, this.lines.length - 1);
    this.#draw();
  }

  #draw() {
    if (this.stage.mode !== this) return;
    const fork = this.#fork;
    if (this.#seeksFork && fork !== null) [this.#wanted, this.#seeksFork] = [fork, false];
    const { line, lines, step } = this;
    if (step === line.moves.length && (line.ending || line.fault)) [this.#playing, this.#timer] = [false, clearTimeout(this.#timer)];
    for (const one of lines) one.thinkUpTo?.(lines.length > 1 ? Infinity : this.#wanted + 2);
    this.#drawControls(fork);
    this.#drawGraph(fork);
    this.#drawOpinions(fork === null || step <= fork ? lines.filter(({ moves }) => step <= moves.length) : [line]);
    this.onStep();
  }

  #drawControls(fork) {
    const { line, lines, step } = this;
    byId("watch-play").textContent = this.#playing ? "Pause" : line.stop && lines.some(({ fault }) => fault) ? "Ask again" : "Play";
    byId("speed").textContent = `${this.#speed}×`;
    byId("watch-moves").textContent = `after ${movesText(step)}`;
    byId("fork").disabled = fork === null;
    const alike = fork === null && lines.every(({ ending }) => ending);
    byId("fork").textContent = alike ? "They never part" : fork === null ? "Alike so far" : `They part at move ${fork + 1}`;
    lines.forEach(({ name, ending, fault, moves }, side) => {
      const result = ending ? `${ending.split(":")[0]}, ${movesText(moves.length)}` : fault ? "Failed" : "Playing…";
      const [nameLabel, resultLabel] = byId(`side-${side}`).children;
      nameLabel.replaceChildren(...name.split(/(?=[@,/])/).flatMap((part) => [part, make("wbr")])); // it wraps between options
      resultLabel.textContent = result;
      Object.assign(byId(`side-${side}`), { ariaPressed: String(side === this.side), ariaKeyShortcuts: side === this.side ? "" : "S" });
    });
    byId("watch-note").textContent = line.note ?? "";
    byId("watch-fault").textContent = lines.map(({ fault }) => fault).filter(Boolean).join("\n");
  }

  #drawGraph(fork) {
    const { lines, step } = this;
    const length = Math.max(...lines.map(({ moves, ending }) => Math.max(moves.length, ending ? 0 : USUAL_LENGTH)));
    const chances = lines.map(({ positions, thoughts }) => positions.map(({ value }, n) => value ?? thoughts[n]?.win_chance ?? null));
    const curves = Object.fromEntries(chances.map((curve, side) => [COLOURS[side], curve]));
    const names = lines.filter((_, side) => chances[side].some((chance) => chance !== null)).map(({ name }) => name);
    const estimated = names.length ? `Chance of winning, as ${names.join(" and ")} saw it` : "No estimate of winning";
    byId("watch-caption").textContent = lines[0].positions[0].value >= 0 ? "Exact chance of winning, with optimal play" : estimated;
    Object.assign(byId("watch-step"), { max: length, value: step, ariaValueText: `After ${movesText(step)}` });
    drawGraph(byId("watch-graph"), { length, curves, uprights: { fork, now: step } });
  }

  /** `speakers` are the lines that stand in this position. Nothing is made anew that stays, as it may have the focus. */
  #drawOpinions(speakers) {
    const { line, lines, step, table } = this;
    const last = this.#drawn;
    const state = JSON.stringify(speakers.map((one) => [one.name, one.thoughts[step], one.moves[step], one.ending, one.fault]));
    const position = line.positions[step];
    if (position === last.position && state === last.state) return;
    if (position !== last.position) table.draw(position, step !== last.step + 1);
    this.#drawn = { position, state, step };

    const arrows = {};
    const point = (moves, className) => table.point({ ...arrows, [className]: moves });
    const opinions = speakers.map((speaker) => {
      const classOf = (rank) => (lines.length > 1 ? COLOURS[lines.indexOf(speaker)] : (COLOURS[rank] ?? "played"));
      const plans = speaker.thoughts[step]?.candidates.map(({ moves }) => moves) ?? [];
      const played = speaker.moves.slice(step, step + 1);
      const playsBest = plans.length && plans[0][0] === withoutColumn(played[0]);
      if (lines.length > 1 || !plans.length) arrows[classOf(0)] = playsBest ? plans[0] : played;
      else plans.slice(0, COLOURS.length).forEach((moves, rank) => (arrows[classOf(rank)] = rank ? moves.slice(0, 1) : moves));
      return opinion(speaker, step, classOf, point);
    });
    byId("opinions").replaceChildren(...opinions);
    table.point(arrows);
  }
}
