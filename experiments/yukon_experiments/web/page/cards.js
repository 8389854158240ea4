// How cards are written and spoken. A card is its name, such as "TD".

export const RANKS = "A23456789TJQK";
export const SUITS = { C: ["♣", "clubs"], D: ["♦", "diamonds"], H: ["♥", "hearts"], S: ["♠", "spades"] };
const SPOKEN_RANKS = { A: "Ace", T: "10", J: "Jack", Q: "Queen", K: "King" };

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
