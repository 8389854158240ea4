// Drawing the position. A pile is named "1" to "7" (a column) or by a suit's letter (a foundation).

import { arrow } from "./arrows.js";
import { RANKS, SUITS, isRed, rankText, spoken, suitText } from "./cards.js";
import { byId, make } from "./dom.js";
import { measure } from "./layout.js";

export const COLUMNS = [..."1234567"];
export const FOUNDATIONS = Object.keys(SUITS);

const STILL = matchMedia("(prefers-reduced-motion: reduce)"); // cards then jump to their places
const LANDING = 24; // pixels by which a card lies below the one that it is put on
const MAX_ARROWS = 4; // of one plan

export const pileName = (pile) => (pile in SUITS ? `${SUITS[pile][1]} foundation` : `column ${pile}`);

function makeCard(card) {
  const index = make("span", { className: "index" }, make("span", {}, rankText(card)), make("span", {}, suitText(card[1])));
  const pip = make("span", { className: "pip" }, suitText(card[1]));
  const element = make("button", { className: `card${isRed(card) ? " red" : ""}` }, index, pip);
  element.dataset.card = card;
  return element;
}

export class Table {
  #elements = new Map(); // by card, by empty pile, and by face-down place
  #piles = new Map(); // the elements of each pile that can take the focus, its empty place first
  #position = null;
  #pointed = {}; // the plans that arrows show, by class
  piles = []; // the columns, of which Mini Yukon has three, and then the foundations
  onDraw = () => {};

  constructor(element) {
    this.element = element;
    new ResizeObserver(() => this.#position && this.#lay()).observe(element);
  }

  card = (name) => this.#elements.get(name);
  top = (pile) => this.#piles.get(pile).at(-1);

  /** What lies uppermost in a pile, even a face-down card. */
  last(pile) {
    const cards = this.#position.columns[pile - 1];
    return cards?.at(-1) === null ? this.#elements.get(`${pile}/${cards.length - 1}`) : this.top(pile);
  }

  /** Where a card, or an empty pile, rests on the table, in pixels. */
  spot(name) {
    const [x, y = 0] = this.card(name).style.translate.split(" ").map(parseFloat);
    return { x, y };
  }

  /** What the keyboard can reach in a pile: its cards that can be picked up, or else its empty place. */
  stops(pile) {
    const elements = this.#piles.get(pile);
    return elements.slice(pile in SUITS || elements.length === 1 ? -1 : 1);
  }

  /** A card with all that lies on it. */
  group(name) {
    const pile = this.#piles.get(this.card(name).dataset.pile);
    return pile.slice(pile.indexOf(this.card(name)));
  }

  /** The pile at a point of the screen. A column reaches to the table's lower edge. */
  pileAt(x, y) {
    return this.piles.findLast((pile) => {
      const box = this.#piles.get(pile)[0].getBoundingClientRect();
      return x >= box.left - 3 && x <= box.right + 3 && y >= box.top - 3 && (y <= box.bottom || !(pile in SUITS));
    });
  }

  mark(className, elements) {
    for (const element of this.#elements.values()) element.classList.toggle(className, elements.includes(element));
  }

  /** Draws the first moves of plans as arrows, until the next position. `plans` has one, or nothing, for each class. */
  point(plans) {
    this.#pointed = plans;
    const arrows = Object.entries(plans).flatMap(([className, moves], plan) => {
      const landed = {}; // a later move may go onto a card that an earlier one has moved
      const ends = (moves || []).slice(0, MAX_ARROWS).map((move) => {
        const [[card, target], [from, to]] = [move.split(">"), this.#ends(move)];
        const end = landed[target] ?? to;
        if (end) landed[card] = { x: end.x, y: end.y + LANDING };
        return [from, end];
      });
      return ends.flatMap(([from, to], n) => (to ? [arrow(from, to, className, plan, ends.length > 1 && n + 1)] : []));
    });
    byId("arrows").replaceChildren(...arrows);
  }

  /** A column that an earlier move of the plan must empty gives no end. */
  #ends(move) {
    const [card, target] = move.split(">");
    const space = target[1] ?? COLUMNS[this.#position.columns.findIndex((cards) => !cards.length)];
    return [card, target[0] === "E" ? space : target === "F" ? card[1] : target].filter(this.card).map((name) => {
      const [{ x, y }, { offsetWidth, offsetHeight, style }] = [this.spot(name), this.card(name)];
      const showing = Math.min(parseFloat(style.getPropertyValue("--strip")) || Infinity, offsetHeight);
      return { x: x + offsetWidth / 2, y: y + showing / 2 };
    });
  }

  #put(key, create, pile, x, y, depth) {
    if (!this.#elements.has(key)) {
      this.#elements.set(key, this.element.appendChild(create()));
      this.#elements.get(key).tabIndex = -1;
    }
    const element = this.#elements.get(key);
    // A card on its way to another pile passes over the rest.
    if (element.dataset.pile && element.dataset.pile !== pile && !STILL.matches) element.animate({ zIndex: [100 + depth, 100 + depth] }, 170);
    element.dataset.pile = pile;
    element.style.translate = `${x}px ${y}px`;
    element.style.setProperty("--depth", depth);
    return element;
  }

  #drawPile(pile, cards, { x, y, strip = 0, downStrip = 0 }, fresh) {
    const place = this.#put(pile, () => make("button", { className: "place" }, pile in SUITS ? suitText(pile) : ""), pile, x, y, 0);
    place.ariaLabel = `Empty ${pileName(pile)}`;
    place.ariaHidden = String(cards.length > 0);
    const elements = [place];
    const down = cards.filter((card) => !card).length;
    const backs = cards.slice(0, down).map((_, depth) => {
      const back = this.#put(`${pile}/${depth}`, () => make("div", { className: "card down" }), pile, x, y + depth * downStrip, depth + 1);
      back.removeAttribute("tabindex");
      return back;
    });
    cards.slice(down).forEach((card, above) => {
      const turned = !fresh && !this.#elements.has(card);
      const element = this.#put(card, () => makeCard(card), pile, x, y + down * downStrip + above * strip, down + above + 1);
      const covered = cards.length - down - above - 1;
      if (turned) element.classList.add("turned");
      element.classList.toggle("covered", covered > 0 && !(pile in SUITS));
      element.style.setProperty("--strip", `${(covered && strip) || 99}px`);
      element.ariaHidden = String(pile in SUITS && covered > 0);
      element.ariaLabel = `${spoken(card)}, ${pileName(pile)}`;
      if (covered) element.ariaLabel += `, under ${covered}`;
      if (down && !above) element.ariaLabel += `, on ${down} face down`;
      elements.push(element);
    });
    this.#piles.set(pile, elements);
    return [...elements, ...backs];
  }

  draw(position, fresh = false) {
    [this.#position, this.#pointed] = [position, {}];
    this.piles = [...COLUMNS.slice(0, position.columns.length), ...FOUNDATIONS];
    this.#lay(fresh);
  }

  #lay(fresh = false) {
    const position = this.#position;
    const layout = measure(this.element, position.columns.length);
    const focusedPile = document.activeElement?.dataset?.pile;
    const drawn = new Set();
    FOUNDATIONS.forEach((suit, number) => {
      const cards = [...RANKS.slice(0, position.foundations[suit])].map((rank) => rank + suit);
      for (const element of this.#drawPile(suit, cards, layout.foundation(number), fresh)) drawn.add(element);
    });
    position.columns.forEach((cards, number) => {
      for (const element of this.#drawPile(COLUMNS[number], cards, layout.column(number, cards), fresh)) drawn.add(element);
    });
    for (const [key, element] of this.#elements) {
      if (drawn.has(element)) continue;
      element.remove();
      this.#elements.delete(key);
    }
    const stops = this.piles.flatMap((pile) => this.stops(pile));
    if (this.piles.includes(focusedPile) && !stops.includes(document.activeElement)) this.top(focusedPile).focus({ preventScroll: true });
    this.setTabStop(stops.find((stop) => stop === document.activeElement) ?? this.top("1"));
    this.point(this.#pointed);
    this.onDraw();
  }

  /** Tab enters the table at one card, and the arrow keys do the rest. */
  setTabStop(stop) {
    for (const element of this.element.querySelectorAll("button[data-pile]")) element.tabIndex = element === stop ? 0 : -1;
  }
}
