// How cards are written and spoken. A card is its name, such as "TD".

export const RANKS = "A23456789TJQK";
export const SUITS = { C: ["♣", "clubs"], D: ["♦", "diamonds"], H: ["♥", "hearts"], S: ["♠", "spades"] };
const SPOKEN_RANKS = { A: "Ace", T: "10", J: "Jack", Q: "Queen", K: "King" };
export const LONGEST_SHOWN = 4; // moves of a plan

export const isRed = (card) => "DH".includes(card[1]);
export const rankText = (card) => card[0].replace("T", "10");
export const suitText = (suit) => `${SUITS[suit][0]}\ufe0e`; // as text, not as an emoji
export const spokenRank = (rank) => SPOKEN_RANKS[rank] ?? rank;
export const spoken = (card) => `${spokenRank(card[0])} of ${SUITS[card[1]][1]}`;

export function spokenMove(move) {
  const [card, target] = move.split(">");
  if (target === "F") return `${spoken(card)} home`;
  return `${spoken(card)} ${target[0] === "E" ? "to an empty column" : `onto ${spoken(target)}`}`;
}

export const movesText = (count) => `${count} move${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;
export const withoutColumn = (move) => move.replace(/>E\d$/, ">E");
export const shortCard = (card) => rankText(card) + suitText(card[1]);

function shortMove(move) {
  const [card, target] = withoutColumn(move).split(">");
  return `${shortCard(card)}\u00a0${{ F: "home", E: "to\u00a0a\u00a0space" }[target] ?? `on\u00a0${shortCard(target)}`}`;
}

export function shortPlan(moves) {
  const more = moves.length - LONGEST_SHOWN;
  return moves.slice(0, LONGEST_SHOWN).map(shortMove).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
