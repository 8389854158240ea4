// A line for watch.js that the server fills as it is watched: an agent plays on, or is asked about a stored game.

import { Busy, about, ask } from "./api.js";

const RETRY = 300; // milliseconds, while the server is busy with other questions
const SCRIPT = 120; // stored moves that go with one question

export class Line {
  fault = null;
  onChange = () => {};
  #wanted = 0;
  #asking = false;
  #stopped = new AbortController();

  /**
   * `start` has the game's cards, as a saved game does, and `positions` are those of `moves`. With an `ending` the game
   * is a stored one; else the agent plays on after the moves. `agent` is its name on the server, or null for none.
   */
  constructor(start, positions, { name, agent, seed = 0, note = null, moves = [], ending = null }) {
    const from = ending ? 0 : moves.length;
    Object.assign(this, { start, positions, name, agent, seed, note, moves: [...moves], ending, from });
    this.isStored = Boolean(ending);
    this.thoughts = Array(from).fill(null);
  }

  get #isComplete() {
    if (this.agent === null || this.fault || this.#stopped.signal.aborted) return true;
    return this.isStored ? this.thoughts.length === this.moves.length : Boolean(this.ending);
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
        if (error instanceof Busy) await new Promise((done) => setTimeout(done, RETRY));
        else this.fault = error.message;
      }
      this.onChange();
    }
    this.#asking = false;
  }

  async #think() {
    const { agent, seed, start, moves } = this;
    const known = this.thoughts.length;
    const question = { ...about({ ...start, moves: moves.slice(0, known) }), agent, seed, script: moves.slice(known, known + SCRIPT) };
    const { thoughts, positions, ending, fault } = await ask("thoughts", question, this.#stopped.signal);
    this.thoughts.push(...thoughts);
    this.fault = fault;
    if (this.isStored) return;
    moves.push(...thoughts.map(({ move }) => move));
    this.positions.push(...positions);
    this.ending = ending;
  }

  /** Lets an agent that has failed try again. */
  retry() {
    this.fault = null;
    this.onChange();
  }
}
