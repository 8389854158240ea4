// Drawing the position. A pile is named "1" to "7" (a column) or by a suit's letter (a foundation).

import { RANKS, SUITS, rankText, spoken, suitText } from "./cards.js";

export const COLUMNS = [..."1234567"];
export const FOUNDATIONS = Object.keys(SUITS);
const NARROWEST_STRIP = 15; // pixels; a column that needs less scrolls instead

const pileName = (pile) => (pile in SUITS ? `${SUITS[pile][1]} foundation` : `column ${pile}`);

function make(tag, className, textContent = "") {
  return Object.assign(document.createElement(tag), { className, textContent });
}

function makeCard(card) {
  const element = make("button", `card${"DH".includes(card[1]) ? " red" : ""}`);
  const index = make("span", "index");
  index.append(make("span", "", rankText(card)), make("span", "", suitText(card[1])));
  element.append(index, make("span", "pip", suitText(card[1])));
  element.dataset.card = card;
  return element;
}

export class Table {
  #elements = new Map(); // by card, by empty pile, and by face-down place
  #piles = new Map(); // the elements of each pile that can take the focus, its empty place first
  #position = null;

  constructor(element) {
    this.element = element;
    new ResizeObserver(() => this.#position && this.draw(this.#position)).observe(element);
  }

  card = (name) => this.#elements.get(name);
  top = (pile) => this.#piles.get(pile).at(-1);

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
    return [...FOUNDATIONS, ...COLUMNS].find((pile) => {
      const box = this.#piles.get(pile)[0].getBoundingClientRect();
      return x >= box.left - 3 && x <= box.right + 3 && y >= box.top - 3 && (y <= box.bottom || !(pile in SUITS));
    });
  }

  mark(className, elements) {
    for (const element of this.#elements.values()) element.classList.toggle(className, elements.includes(element));
  }

  #measure() {
    const { offsetWidth, clientWidth, clientHeight } = this.element;
    const gap = Math.min(12, Math.max(3, offsetWidth / 110));
    const width = Math.floor(Math.min((clientWidth - 8 * gap) / 7, Math.max(48, clientHeight / 7.4), 120));
    const sizes = { gap, width, height: Math.round(1.4 * width), left: (clientWidth - 7 * width - 6 * gap) / 2 };
    for (const [name, size] of Object.entries(sizes)) this.element.style.setProperty(`--${name}`, `${size}px`);
    return { ...sizes, room: clientHeight - 2 * sizes.height - 4 * gap };
  }

  #put(key, create, pile, x, y, depth) {
    if (!this.#elements.has(key)) {
      this.#elements.set(key, this.element.appendChild(create()));
      this.#elements.get(key).tabIndex = -1;
    }
    const element = this.#elements.get(key);
    // A card on its way to another pile passes over the rest.
    if (element.dataset.pile && element.dataset.pile !== pile) element.animate({ zIndex: [100 + depth, 100 + depth] }, 170);
    element.dataset.pile = pile;
    Object.assign(element.style, { translate: `${x}px ${y}px`, zIndex: depth });
    return element;
  }

  #drawPile(pile, cards, x, y, strip, downStrip, fresh) {
    const place = this.#put(pile, () => make("button", "place", pile in SUITS ? suitText(pile) : ""), pile, x, y, 0);
    place.ariaLabel = `Empty ${pileName(pile)}`;
    place.ariaHidden = String(cards.length > 0);
    const elements = [place];
    const down = cards.filter((card) => !card).length;
    const backs = cards.slice(0, down).map((_, depth) => {
      const back = this.#put(`${pile}/${depth}`, () => make("div", "card down"), pile, x, y + depth * downStrip, depth + 1);
      back.removeAttribute("tabindex");
      return back;
    });
    cards.slice(down).forEach((card, above) => {
      const turned = !fresh && !this.#elements.has(card);
      const element = this.#put(card, () => makeCard(card), pile, x, y + down * downStrip + above * strip, down + above + 1);
      const covered = cards.length - down - above - 1;
      if (turned) element.classList.add("turned");
      element.style.setProperty("--strip", `${strip || 99}px`);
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
    this.#position = position;
    const { gap, width, height, left, room } = this.#measure();
    const focusedPile = document.activeElement?.dataset?.pile;
    const x = (column) => left + column * (width + gap);
    const drawn = new Set();
    FOUNDATIONS.forEach((suit, number) => {
      const cards = [...RANKS.slice(0, position.foundations[suit])].map((rank) => rank + suit);
      for (const element of this.#drawPile(suit, cards, x(3 + number), gap, 0, 0, fresh)) drawn.add(element);
    });
    position.columns.forEach((cards, number) => {
      const down = cards.filter((card) => !card).length;
      const [covered, widest] = [Math.max(1, cards.length - down - 1), Math.min(0.58 * width, 36)];
      const downStrip = down * 0.13 * width + covered * widest <= room ? 0.13 * width : 4;
      const strip = Math.max(NARROWEST_STRIP, Math.min(widest, (room - down * downStrip) / covered));
      const top = height + 3 * gap;
      for (const element of this.#drawPile(COLUMNS[number], cards, x(number), top, strip, downStrip, fresh)) drawn.add(element);
    });
    for (const [key, element] of this.#elements) {
      if (drawn.has(element)) continue;
      element.remove();
      this.#elements.delete(key);
    }
    const stops = [...COLUMNS, ...FOUNDATIONS].flatMap((pile) => this.stops(pile));
    if (focusedPile && !stops.includes(document.activeElement)) this.top(focusedPile).focus({ preventScroll: true });
    this.setTabStop(stops.find((stop) => stop === document.activeElement) ?? this.top("1"));
  }

  /** Tab enters the table at one card, and the arrow keys do the rest. */
  setTabStop(stop) {
    for (const element of this.element.querySelectorAll("button[data-pile]")) element.tabIndex = element === stop ? 0 : -1;
  }
}
