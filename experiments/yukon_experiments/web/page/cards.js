// How cards are written and spoken. A card is its name, such as "TD".

export const RANKS = "A23456789TJQK";
export const SUITS = { C: ["♣", "clubs"], D: ["♦", "diamonds"], H: ["♥", "hearts"], S: ["♠", "spades"] };
const SPOKEN_RANKS = { A: "Ace", T: "10", J: "Jack", Q: "Queen", K: "King" };

export const isRed = (card) => "DH".includes(card[1]);
export const rankText = (card) => card[0].replace("T", "10");
export const suitText = (suit) => `${SUITS[suit][0]}\ufe0e`; // as text, not as an emoji
export const spoken = (card) => `${SPOKEN_RANKS[card[0]] ?? card[0]} of ${SUITS[card[1]][1]}`;

export function spokenMove(move) {
  const [card, target] = move.split(">");
  if (target === "F") return `${spoken(card)} home`;
  return `${spoken(card)} ${target[0] === "E" ? "to an empty column" : `onto ${spoken(target)}`}`;
}

export const movesText = (count) => `${count} move${count === 1 ? "" : "s"}`;
/** Rounding makes nothing certain, and nothing impossible. */
export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : share >= 0.995 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`);
export const withoutColumn = (move) => move.replace(/>E\d$/, ">E");
const shortCard = (card) => rankText(card) + suitText(card[1]);

function shortMove(move) {
  const [card, target] = withoutColumn(move).split(">");
  return `${shortCard(card)}\u00a0${{ F: "home", E: "to\u00a0a\u00a0space" }[target] ?? `on\u00a0${shortCard(target)}`}`;
}

export const shortPlan = (moves) => moves.map(shortMove).join(", ");

/** Returns a sentence from the server with its moves and cards as the page writes them. */
export function spelled(text) {
  const withCommas = text.replace(/(>\w+) (?=\w\w>)/g, "$1, ");
  return withCommas.replace(/\b[A2-9TJQK][CDHS](>\w+)?\b/g, (name, target) => (target ? shortMove(name) : shortCard(name)));
}
