// A keypad of the 52 cards, a suit to a row.

import { RANKS, SUITS, isRed, rankText, spoken, suitText } from "./cards.js";
import { make } from "./dom.js";

/** Fills the element, and gives a function that sets which cards can be chosen. */
export function makePad(element, choose) {
  const key = (card) => {
    const properties = { className: isRed(card) ? "red" : "", value: card, ariaLabel: spoken(card), onclick: () => choose(card) };
    return make("button", properties, make("span", {}, rankText(card)), make("span", {}, suitText(card[1])));
  };
  element.append(...Object.keys(SUITS).map((suit) => make("div", {}, ...[...RANKS].map((rank) => key(rank + suit)))));
  return (isOffered) => {
    for (const button of element.querySelectorAll("button")) button.disabled = !isOffered(button.value);
  };
}
