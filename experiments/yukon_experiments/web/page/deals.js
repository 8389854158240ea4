// Deal numbers and variants. The numbers are kept as text, since they outgrow JavaScript's numbers.

const LAST_DEAL = 10n ** 20n;
const LAST_MS_DEAL = 32_000; // beyond it, PySolFC's "ms" deals differ from its plain ones
const RANDOM_DEALS = 999_999;

export const GRADES = ["easy", "medium", "hard"]; // of deals that are proved winnable
export const FULL_RANKS = 13;
export const MINI_RANKS = [4, 5, 6];
export const WHAT_A_DEAL_IS = "A deal is a whole number from 1 to 10²⁰, or ms1 to ms32000.";

export const isDeal = (text) => typeof text === "string" && /^[1-9]\d{0,20}$/.test(text) && BigInt(text) <= LAST_DEAL;
export const randomDeal = () => String(1 + Math.floor(Math.random() * RANDOM_DEALS));
export const followingDeal = (deal) => (deal && BigInt(deal) < LAST_DEAL ? String(BigInt(deal) + 1n) : randomDeal());

export const rulesOf = ({ ranks, noReturn }) => ({ ranks, noReturn });
export const sameRules = (one, other) => one.ranks === other.ranks && one.noReturn === other.noReturn;

/** Returns the words that set a game apart from an ordinary one, such as "hard" or "4 ranks". */
export const traitsOf = ({ ranks, noReturn, practice, grade }) =>
  [ranks !== FULL_RANKS && `${ranks} ranks`, noReturn && "no return", practice ? "practice" : grade].filter(Boolean);

/** Reads a number as typed, or as PySolFC shows it: "#ms580", "12345-67890". Returns null if it is not a deal. */
export function parseDeal(text) {
  const [, ms, deal] = text.replace(/[\s,]|\b-\b/g, "").match(/^#?(ms)?0*(\d+)$/i) ?? [];
  return isDeal(deal) && !(ms && Number(deal) > LAST_MS_DEAL) ? deal : null;
}
