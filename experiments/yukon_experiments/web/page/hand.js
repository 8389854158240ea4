// The player's hand: picking cards up and putting them down, by dragging, tapping or keyboard.

import { spoken, withoutColumn } from "./cards.js";
import { DOUBLE_TAP } from "./dom.js";
import { load } from "./storage.js";
import { COLUMNS, FOUNDATIONS } from "./table.js";

const [DRAG_DISTANCE, SAME_SPOT] = [7, 10]; // pixels
const HABIT = 5000; // milliseconds after a move by one tap, in which a tap on its destination only ends that move

export class Hand {
  #selected = null;
  #press = null; // a pointer that is down
  #lastTap = null;
  #oneTap = null; // the last move by one tap: its card, its destination and its time
  #released = new Set(); // cards that were let go, and wait for the server's word

  /** `game` has position(), play(move), refuse(move), say(text) and inTurn(task). */
  constructor(table, game) {
    Object.assign(this, { table, game });
    const { element } = table;
    table.onDraw = () => this.#press?.group && this.#carry();
    element.addEventListener("pointerdown", (event) => this.#down(event));
    // A pointer gives no card the focus, or Space and Enter would go on acting on one that the player is done with.
    element.addEventListener("mousedown", (event) => event.preventDefault());
    addEventListener("pointermove", (event) => this.#drag(event));
    addEventListener("pointerup", (event) => this.#up(event));
    addEventListener("pointercancel", () => this.#press && this.drop());
    element.addEventListener("focusin", ({ target }) => target.dataset.pile && table.setTabStop(target));
    // Keys and screen readers click without a pointer.
    element.addEventListener("click", ({ target, detail, pointerType }) => {
      const { card, pile } = target.closest("[data-pile]")?.dataset ?? {};
      if (!detail && !pointerType && pile && game.position()) game.inTurn(() => this.#enter(card, pile));
    });
  }

  get holding() {
    return Boolean(this.#selected);
  }

  #movesOf = (card) => this.game.position()?.moves.filter((move) => move.card === card) ?? [];

  /** Any foundation stands for the card's own. */
  #moveTo(card, pile) {
    return this.#movesOf(card).find(({ to }) => to === (FOUNDATIONS.includes(pile) ? card[1] : pile))?.move;
  }

  #moveHome = (card) => card && this.#moveTo(card, card[1]);

  /** All empty columns are one place. A card that is home comes back only when it is told where to. */
  #onlyMove(card) {
    const moves = this.#movesOf(card);
    const places = new Set(moves.map(({ move }) => withoutColumn(move)));
    return load("settings").oneTap && places.size === 1 && COLUMNS.includes(this.table.card(card).dataset.pile) ? moves[0] : null;
  }

  #select(card) {
    this.#selected = card;
    this.table.mark("selected", card ? this.table.group(card) : []);
    this.table.mark("target", this.#movesOf(card).map(({ to }) => this.table.top(to)));
  }

  /** `touched` is the card of the pile that the player chose, if any. */
  #refuse(card, pile, touched) {
    return this.game.refuse(`${card}>${FOUNDATIONS.includes(pile) ? "F" : (touched ?? this.table.top(pile).dataset.card ?? `E${pile}`)}`);
  }

  #putBack(elements, glide = false) {
    for (const element of elements) {
      const { transform } = element.style;
      element.style.transform = "";
      if (glide && transform) element.animate({ transform: [transform, "none"] }, 150);
      element.getBoundingClientRect(); // settle in the new place before transitions come back
      element.classList.remove("dragged");
      this.#released.delete(element);
    }
  }

  drop() {
    this.#putBack(this.#press?.group ?? []);
    this.#press = null;
    this.#select(null);
  }

  get busy() {
    return Boolean(this.#press);
  }

  /** Released cards do not hang in the air while the server is slow. */
  settle = () => this.#putBack([...this.#released], true);

  /** The position has changed. A press stays: no move takes a card out of the player's hand. */
  moved() {
    if (!this.#press?.group) this.#select(null);
  }

  #down({ button, isPrimary, target, clientX: x, clientY: y, timeStamp }) {
    if (button || !isPrimary || !this.game.position()) return;
    if (this.#press) this.drop();
    document.activeElement?.blur();
    const { card, pile } = target.closest("[data-pile]")?.dataset ?? {};
    const first = this.#lastTap;
    // The spot counts as well as the card, since the first tap may bring a notice that shifts the column.
    const again = first?.card && (card === first.card || Math.hypot(x - first.x, y - first.y) < SAME_SPOT);
    const double = Boolean(again) && timeStamp - first.timeStamp < DOUBLE_TAP;
    first?.decide(double);
    this.#lastTap = null;
    this.#press = { x, y, card, pile, from: card && this.table.spot(card), first: double ? first : null };
  }

  #drag({ clientX, clientY, isPrimary }) {
    const press = this.#press;
    if (!isPrimary || !press?.card) return;
    press.shift = { x: clientX - press.x, y: clientY - press.y };
    if (press.group || Math.hypot(press.shift.x, press.shift.y) >= DRAG_DISTANCE) this.#carry();
  }

  /** Keeps the dragged cards under the pointer, wherever the table has come to put them. */
  #carry() {
    const press = this.#press;
    if (!this.table.card(press.card)) return this.drop();
    const [group, spot] = [this.table.group(press.card), this.table.spot(press.card)];
    this.#putBack(press.group?.filter((element) => !group.includes(element)) ?? []);
    this.#select(press.card);
    press.group = group;
    const [x, y] = ["x", "y"].map((axis) => press.shift[axis] + press.from[axis] - spot[axis]);
    for (const element of group) {
      this.#released.delete(element);
      element.classList.add("dragged");
      element.style.transform = `translate(${x}px, ${y}px)`;
    }
  }

  #up({ clientX: x, clientY: y, timeStamp, isPrimary }) {
    const press = this.#press;
    if (!press || !isPrimary) return;
    this.#press = null;
    if (press.group) return this.#release(press, x, y);
    const tap = { x, y, timeStamp, card: press.card, pile: press.pile ?? this.table.pileAt(x, y) };
    tap.doubled = new Promise((decide) => {
      tap.decide = decide;
      setTimeout(decide, DOUBLE_TAP, false);
    });
    this.#lastTap = tap;
    this.game.inTurn(() => this.#tap(tap, press.first));
  }

  /** A dragged card goes to the pile under the pointer, or else to the one under its own middle. */
  #release({ card, group }, x, y) {
    const box = group[0].getBoundingClientRect();
    const piles = [this.table.pileAt(x, y), this.table.pileAt(box.left + box.width / 2, box.top + box.height / 2)];
    for (const element of group) this.#released.add(element);
    this.game.inTurn(async () => {
      const move = piles.map((pile) => this.#moveTo(card, pile)).find(Boolean);
      const aim = piles.find(Boolean);
      try {
        if (move) await this.game.play(move);
        else if (aim && this.game.position() && this.table.card(card) && aim !== this.table.card(card).dataset.pile) await this.#refuse(card, aim);
      } finally {
        this.#putBack(group.filter((element) => this.#released.has(element)), !move);
        this.moved();
      }
    });
  }

  /** The moved cards now cover the destination, so a tap on the middle of where it was counts as well. */
  #isDestination({ card, pile, y }, { card: moved, to, target, box }) {
    return pile === to && (card === moved || card === target.dataset.card || (y > box.top && y < box.top + 0.55 * box.height));
  }

  /** `first` is the tap before, if the two make a double tap. */
  async #tap(tap, first) {
    if (!this.game.position()) return; // a mode has taken the table meanwhile
    const { card, pile } = tap;
    if (first?.wasOneTap) return;
    const last = this.#oneTap;
    this.#oneTap = null;
    if (last && tap.timeStamp - last.timeStamp < HABIT && this.#isDestination(tap, last)) return;
    let move;
    const held = this.#selected;
    const only = (card === held || !this.#movesOf(held).length) && this.#onlyMove(card);
    if (only) {
      const target = this.table.top(only.to);
      [move, tap.wasOneTap] = [only.move, true];
      this.#oneTap = { ...only, target, box: target.getBoundingClientRect(), timeStamp: tap.timeStamp };
    } else if (first && !first.played) {
      move = this.#moveHome(first.card);
      if (!move && this.table.card(first.card)) await this.#refuse(first.card, first.card[1]);
    } else {
      move = held && this.#moveTo(held, pile);
      // A tap on a card that can go home may be half of a double tap, so the held card waits to see.
      if (move && this.#moveHome(card) && (await tap.doubled)) return this.#select(card);
      if (!move) await this.#choose(card, pile);
    }
    tap.played = Boolean(move);
    if (move) await this.game.play(move);
  }

  /** Enter or Space. A second one on the same card sends it home. */
  async #enter(card, pile) {
    if (!this.game.position()) return;
    const held = this.#selected;
    const move = held && (card === held ? this.#moveHome(card) : this.#moveTo(held, pile));
    if (move) await this.game.play(move);
    else await this.#choose(card, pile);
  }

  /** A tap that plays no move picks its card up, or puts the held one back. */
  #choose(card, pile) {
    const held = this.#selected;
    const chosen = card && card !== held && this.table.card(card) ? card : null;
    this.#select(chosen);
    if (held && pile && (chosen || pile !== this.table.card(held).dataset.pile)) return this.#refuse(held, pile, chosen);
    const places = this.#movesOf(chosen).map(({ to }) => (COLUMNS.includes(to) ? `column ${to}` : "its foundation"));
    if (chosen) this.game.say(`${spoken(card)} ${places.length ? `can go to ${places.join(" or ")}` : "has no move"}`);
  }
}
