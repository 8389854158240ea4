// The player's hand: picking cards up and putting them down, by dragging, tapping or keyboard.

import { spoken } from "./cards.js";
import { COLUMNS, FOUNDATIONS } from "./table.js";

const DRAG_DISTANCE = 7; // pixels
const DOUBLE_TAP = 400; // milliseconds

export class Hand {
  #selected = null;
  #press = null; // a pointer that is down
  #lastTap = null;

  /** `game` gives moves() and takes play(move), refuse(text), say(text) and inTurn(task). */
  constructor(table, game) {
    this.table = table;
    this.game = game;
    const { element } = table;
    element.addEventListener("pointerdown", (event) => this.#down(event));
    addEventListener("pointermove", (event) => this.#drag(event));
    addEventListener("pointerup", (event) => this.#up(event));
    addEventListener("pointercancel", () => this.#press && this.drop());
    element.addEventListener("keydown", (event) => this.#arrow(event));
    element.addEventListener("focusin", ({ target }) => target.dataset.pile && table.setTabStop(target));
    // Keys and screen readers click without a pointer.
    element.addEventListener("click", ({ target, detail, pointerType }) => {
      const { card, pile } = target.closest("[data-pile]")?.dataset ?? {};
      if (!detail && !pointerType && pile) game.inTurn(() => this.#tap(card, pile, card === this.#selected));
    });
  }

  #movesOf = (card) => this.game.moves().filter((move) => move.card === card);

  #select(card) {
    this.#selected = card;
    this.table.mark("selected", card ? this.table.group(card) : []);
    this.table.mark("target", this.#movesOf(card).map(({ to }) => this.table.top(to)));
  }

  drop() {
    for (const element of this.#press?.group ?? []) {
      element.classList.remove("dragged");
      element.style.transform = "";
      element.style.zIndex %= 100;
    }
    this.#press = null;
    this.#select(null);
  }

  /** The position has changed. A press that is not yet a drag stays, as it may be the second of a double tap. */
  moved() {
    if (this.#press?.group) this.drop();
    this.#select(null);
  }

  #down(event) {
    if (event.button || !event.isPrimary || event.target.closest("#score")) return;
    this.#press = { x: event.clientX, y: event.clientY, ...event.target.closest("[data-pile]")?.dataset };
  }

  #drag({ clientX, clientY, isPrimary }) {
    const press = this.#press;
    if (!isPrimary || !press?.card || !this.table.card(press.card)) return;
    const [x, y] = [clientX - press.x, clientY - press.y];
    if (!press.group) {
      if (Math.hypot(x, y) < DRAG_DISTANCE) return;
      this.#select(press.card);
      press.group = this.table.group(press.card);
      for (const element of press.group) {
        element.classList.add("dragged");
        element.style.zIndex = (element.style.zIndex % 100) + 100;
      }
    }
    for (const element of press.group) element.style.transform = `translate(${x}px, ${y}px)`;
  }

  #up({ clientX: x, clientY: y, timeStamp, isPrimary }) {
    const press = this.#press;
    if (!press || !isPrimary) return;
    if (press.group) return this.#release(press, x, y);
    this.#press = null;
    const [before, pile] = [this.#lastTap, press.pile ?? this.table.pileAt(x, y)];
    const tap = (this.#lastTap = { timeStamp, card: press.card });
    this.game.inTurn(async () => {
      const double = tap.card && tap.card === before?.card && !before.played && timeStamp - before.timeStamp < DOUBLE_TAP;
      tap.played = await (double ? this.#sendHome(tap.card) : this.#tap(tap.card, pile, false));
    });
  }

  /** A dragged card goes to the pile under the pointer, or else to the one under its own middle. */
  #release({ card, group }, x, y) {
    const box = group[0].getBoundingClientRect();
    const piles = [this.table.pileAt(x, y), this.table.pileAt(box.left + box.width / 2, box.top + box.height / 2)];
    this.#press = null;
    this.game.inTurn(async () => {
      const move = piles.map((pile) => this.#moveTo(card, pile)).find(Boolean);
      try {
        if (move) await this.game.play(move);
      } finally {
        for (const element of group) {
          element.style.zIndex %= 100;
          const { transform } = element.style;
          element.style.transform = "";
          if (!move) element.animate({ transform: [transform, "none"] }, 150);
          element.getBoundingClientRect(); // settle in the new place before transitions come back
          element.classList.remove("dragged");
        }
        if (!this.#press?.group) this.#select(null);
      }
    });
  }

  /** Any foundation stands for the card's own. */
  #moveTo(card, pile) {
    return this.#movesOf(card).find(({ to }) => to === (FOUNDATIONS.includes(pile) ? card[1] : pile))?.move;
  }

  async #sendHome(card) {
    const move = card && this.#moveTo(card, card[1]);
    if (move) await this.game.play(move);
    return Boolean(move);
  }

  /** Gives whether a move was played. */
  async #tap(card, pile, again) {
    const held = this.#selected;
    if (again && (await this.#sendHome(card))) return true;
    const move = held && this.#moveTo(held, pile);
    if (move) {
      await this.game.play(move);
      return true;
    }
    this.#select(card && card !== held && this.table.card(card) ? card : null);
    if (this.#selected) {
      const places = this.#movesOf(card).map(({ to }) => (COLUMNS.includes(to) ? `column ${to}` : "its foundation"));
      this.game.say(`${spoken(card)} ${places.length ? `can go to ${places.join(" or ")}` : "has no move"}`);
    } else if (held && !card && pile) {
      this.game.refuse(`${spoken(held)} cannot go there`);
    }
    return false;
  }

  #arrow(event) {
    const { pile } = event.target.dataset;
    const [across, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
    if (!pile || across === undefined) return;
    event.preventDefault();
    const ring = [...COLUMNS, ...FOUNDATIONS];
    const place = ring.indexOf(pile);
    const stops = this.table.stops(pile);
    let next = across ? this.table.top(ring.at((place + across) % ring.length)) : stops[stops.indexOf(event.target) + down];
    if (!next && down < 0 && COLUMNS.includes(pile)) next = this.table.top(FOUNDATIONS[Math.max(0, place - 3)]);
    if (!next && down > 0 && FOUNDATIONS.includes(pile)) next = this.table.stops(COLUMNS[place - 4])[0];
    next?.focus();
  }
}
