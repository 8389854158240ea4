// Why a card cannot go where the player put it. The server has the rules; this only finds words for its verdict.

import { RANKS, SUITS, isRed, spoken, spokenRank } from "./cards.js";

function whyNotHome({ columns, foundations }, card) {
  if (!columns.some((column) => column.includes(card))) return "it is there already";
  const next = RANKS[foundations[card[1]]] + card[1];
  return next === card ? "other cards lie on it" : `${spoken(next)} must go first`;
}

function whyNotOnto(column, card, target) {
  if (column.includes(card)) return "they are in the same column";
  if (card[0] === "K") return "a King goes only to an empty column";
  const rank = RANKS[RANKS.indexOf(card[0]) + 1];
  if (target[0] === rank && isRed(target) !== isRed(card)) return "that card is covered";
  return `it needs a ${isRed(card) ? "black" : "red"} ${spokenRank(rank)}`;
}

/** `touched` is the card of the pile that the player chose, if any. */
export function whyRefused(position, card, pile, touched) {
  if (pile in SUITS) return `${spoken(card)} cannot go home: ${whyNotHome(position, card)}.`;
  const column = position.columns[pile - 1];
  const target = touched ?? column.at(-1);
  if (target) return `${spoken(card)} cannot go onto ${spoken(target)}: ${whyNotOnto(column, card, target)}.`;
  const reason = card[0] === "K" ? "it has a column to itself already" : "only a King goes to an empty column";
  return `${spoken(card)} cannot go there: ${reason}.`;
}
