// A line for watch.js that the server fills as it is watched. The agent is asked about the known moves, and then plays on.

import { about, ask, isUnanswered } from "./api.js";

const RETRY = 500; // milliseconds, while the server is busy or gone
const SCRIPT = 120; // known moves that go with one question

export class Line {
  fault = null;
  onChange = () => {};
  #wanted = 0;
  #asking = false;
  #stopped = new AbortController();

  /**
   * `start` is the game's record, and `positions` are those of `moves`. With an `ending`, the game is a stored one.
   * `agent` is the agent's name on the server, or null if there is none to ask.
   */
  constructor(start, positions, { name, agent, seed = 0, note = null, moves = [], ending = null, from = 0 }) {
    Object.assign(this, { start, positions, name, agent, seed, note, moves: [...moves], ending, from });
    this.shown = moves.length; // the later moves have not been on the table yet
    this.thoughts = Array(from).fill(null);
  }

  get #isComplete() {
    if (this.agent === null || this.fault || this.#stopped.signal.aborted) return true;
    return Boolean(this.ending) && this.thoughts.length >= this.moves.length;
  }

  isThinkingAt = (step) => !this.#isComplete && step >= this.thoughts.length;
  stop = () => this.#stopped.abort();

  async thinkUpTo(step) {
    this.#wanted = step;
    if (this.#asking) return;
    this.#asking = true;
    while (this.isThinkingAt(this.#wanted)) {
      try {
        await this.#think();
      } catch (error) {
        if (this.#stopped.signal.aborted) return;
        if (error.status === 429 || isUnanswered(error)) await new Promise((done) => setTimeout(done, RETRY));
        else this.fault = error.message;
      }
      this.onChange();
    }
    this.#asking = false;
  }

  async #think() {
    const { agent, seed, start, moves } = this;
    const known = this.thoughts.length;
    const script = moves.slice(known, known + SCRIPT);
    const question = { ...about({ ...start, moves: moves.slice(0, known) }), agent, seed, script };
    const { thoughts, positions, ending, fault } = await ask("thoughts", question, this.#stopped.signal);
    this.thoughts.push(...thoughts);
    this.fault = fault;
    if (script.length) return;
    moves.push(...thoughts.map(({ move }) => move));
    this.positions.push(...positions);
    this.ending = ending;
  }
}
